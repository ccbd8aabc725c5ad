#include "geometry/locator.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "dualgraph/error.hpp"
#include "geometry/rounded_maps.hpp"

namespace dualgraph {
namespace {

/// A forward pass. `decide(layer, index)` gives a neuron's bit, or nothing to give up.
template <class Maps, class Decide>
bool pass_forward(const Network& network, Maps& maps, std::span<Word> pattern,
                  const Decide& decide) {
  std::ranges::fill(pattern, 0);
  std::size_t node = 1;
  for (const Layer& layer : network.layers()) {
    for (; node < layer.node; ++node) {
      maps.evaluate(node, pattern);
    }
    for (std::size_t index = 0; index < layer.width; ++index) {
      const std::optional<bool> active = decide(layer, index);
      if (!active) {
        return false;
      }
      set_active(pattern, layer.first_neuron + index, *active);
    }
  }
  return true;
}

}  // namespace

class RegionLocator::Implementation {
 public:
  Implementation(const Network& network, const Domain& domain, std::span<const double> centre)
      : network_(network), domain_(domain), rounded_(network, 1), exact_(network, 1) {
    if (domain != Domain::unbounded(domain.inputs())) {
      centre_.assign(centre.begin(), centre.end());
    }
    for (std::size_t input = 0; input < domain.inputs(); ++input) {
      if (!domain.is_fixed(input)) {
        varying_.push_back(input);
      }
    }
    rounded_.rows(0) = RoundedRows(domain.inputs(), 1);
  }

  void locate(std::span<const double> point, std::span<Word> pattern) {
    // Each attempt takes in more powers of e, and most points need none.
    if (!locate_rounded(point, pattern) && !locate_exactly(point, 0, pattern)) {
      locate_exactly(point, varying_.size(), pattern);
    }
  }

 private:
  bool locate_rounded(std::span<const double> point, std::span<Word> pattern) {
    RoundedRows& inputs = rounded_.rows(0);
    for (std::size_t input = 0; input < point.size(); ++input) {
      inputs.data(input)[0] = point[input];
      // With no input exactly zero, a neuron that comes out so is zero around the point too.
      inputs.data(input)[inputs.stride()] = error_floor;
    }
    return pass_forward(network_, rounded_, pattern, [&](const Layer& layer, std::size_t index) {
      const Rounded value = rounded_.rows(layer.source).row(index)[0];
      return value.is_proved_nonzero() || value.is_exact_zero() ? std::optional(value.value > 0)
                                                                : std::nullopt;
    });
  }

  /// Each input as a polynomial in e, with the first `axes` unit vectors.
  [[nodiscard]] ExactRows perturbed(std::span<const double> point, std::size_t axes) const {
    if (!std::ranges::all_of(centre_, [](double value) { return std::isfinite(value); })) {
      throw InputError(
          "a point lies on a boundary, but the domain is too thin to have a centre to move it to");
    }
    std::vector<Rational> leading;
    for (std::size_t input = 0; input < point.size(); ++input) {
      leading.emplace_back(point[input]);
      leading.emplace_back(centre_.empty() || domain_.is_fixed(input)
                               ? Rational(0)
                               : Rational(centre_[input] - Rational(point[input])));
    }
    const Fractions exact = Fractions::of(leading);
    ExactRows rows{{std::vector<Integer>(point.size() * (2 + axes)), exact.denominator}, 2 + axes};
    for (std::size_t input = 0; input < point.size(); ++input) {
      std::ranges::copy(std::span(exact.numerators).subspan(2 * input, 2), rows.row(input).begin());
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
      rows.row(varying_[axis])[2 + axis] = 1;
    }
    return rows;
  }

  bool locate_exactly(std::span<const double> point, std::size_t axes, std::span<Word> pattern) {
    for (std::size_t node = 1; node < network_.nodes().size(); ++node) {
      exact_.rows(node).columns = 2 + axes;
    }
    exact_.rows(0) = perturbed(point, axes);
    return pass_forward(network_, exact_, pattern,
                        [&](const Layer& layer, std::size_t index) -> std::optional<bool> {
                          for (const Integer& coefficient : exact_.rows(layer.source).row(index)) {
                            if (sgn(coefficient) != 0) {
                              return sgn(coefficient) > 0;
                            }
                          }
                          return axes == varying_.size() ? std::optional(false) : std::nullopt;
                        });
  }

  const Network& network_;
  const Domain& domain_;
  std::vector<double> centre_;  ///< empty for all of R^d
  std::vector<std::size_t> varying_;
  RoundedMaps rounded_;
  ExactMaps exact_;
};

RegionLocator::RegionLocator(const Network& network, const Domain& domain,
                             std::span<const double> centre) {
  check_has_regions(network);
  implementation_ = std::make_unique<Implementation>(network, domain, centre);
}

RegionLocator::~RegionLocator() = default;

void RegionLocator::locate(std::span<const double> point, std::span<Word> pattern) {
  implementation_->locate(point, pattern);
}

}  // namespace dualgraph
