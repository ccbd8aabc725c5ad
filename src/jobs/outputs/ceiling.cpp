#include "jobs/outputs/ceiling.hpp"

#include <algorithm>
#include <optional>

#include "core/exact.hpp"
#include "lp/standard_form.hpp"
#include "network/network.hpp"

namespace dualgraph {
namespace {

/// Bounds a multiple of a node's value by following its sources back.
class Ceilings {
 public:
  using Ceiling = std::optional<Rational>;

  explicit Ceilings(const Network& network) : network_(network) {}

  Ceiling of(std::size_t node, std::size_t index, const Rational& factor) {
    if (factor == 0 || steps_left_ == 0) {
      return factor == 0 ? Ceiling(0) : std::nullopt;
    }
    --steps_left_;
    return std::visit([&](const auto& operation) { return of(operation, index, factor); },
                      network_.nodes()[node].operation);
  }

 private:
  static Ceiling of(const Input& /*input*/, std::size_t /*index*/, const Rational& /*factor*/) {
    return std::nullopt;
  }

  Ceiling of(const Affine& affine, std::size_t index, Rational factor) {
    factor /= affine.divisors.empty() ? 1 : affine.divisors[index];
    Ceiling sum = factor * affine.bias[index];
    for (const Term& term : affine.terms) {
      const auto add = [&](std::size_t column, std::size_t weight) {
        const Ceiling part =
            sum ? of(term.source, column, factor * weights_of(term.map)[weight]) : std::nullopt;
        sum = part ? Ceiling(*sum + *part) : std::nullopt;
      };
      std::visit([&](const auto& map) { for_each_in_row(map, index, add); }, term.map);
    }
    return sum;
  }

  // A rectifier is the larger of two multiples of its argument, or else the smaller.
  Ceiling of(const Rectifier& rectifier, std::size_t index, const Rational& factor) {
    const double slope = rectifier.slopes[index];
    return joined(of(rectifier.source, index, factor * slope), of(rectifier.source, index, factor),
                  (slope <= 1) == (factor > 0));
  }

  Ceiling of(const Extremum& extremum, std::size_t index, const Rational& factor) {
    std::size_t place = extremum.window_starts[index];
    Ceiling ceiling = of(extremum.source, extremum.members[place], factor);
    while (++place < extremum.window_starts[index + 1]) {
      ceiling = joined(ceiling, of(extremum.source, extremum.members[place], factor),
                       (extremum.kind != Extremum::Kind::min) == (factor > 0));
    }
    return ceiling;
  }

  static Ceiling joined(const Ceiling& left, const Ceiling& right, bool takes_larger) {
    if (left && right) {
      return takes_larger ? std::max(*left, *right) : std::min(*left, *right);
    }
    if (takes_larger) {
      return std::nullopt;
    }
    return left ? left : right;
  }

  const Network& network_;
  std::size_t steps_left_ = 4096;
};

}  // namespace

double ceiling_of(const Network& network, std::size_t output, double factor) {
  const auto ceiling = Ceilings(network).of(network.nodes().size() - 1, output, factor);
  return ceiling ? rounded_up(*ceiling) : lp::infinity;
}

}  // namespace dualgraph
