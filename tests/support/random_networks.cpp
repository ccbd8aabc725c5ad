#include "support/random_networks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace dualgraph::testing {
namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed), style_(below(5)) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  double generic() { return std::ldexp(static_cast<double>(engine_() >> 11), -52) - 1; }

  double weight() {
    switch (style_) {
      case 0:
        return between(-1, 1);
      case 1:
        return between(-4, 4) / 4.0;
      case 2:
        return between(-5, 5) / 10.0;
      case 3:
        return one_in(2) ? 0 : generic();
      default:
        return generic();
    }
  }

  std::vector<double> weights(std::size_t count) {
    std::vector<double> values(count);
    std::ranges::generate(values, [this] { return weight(); });
    return values;
  }

 private:
  std::mt19937_64 engine_;
  std::size_t style_;
};

void scale(std::vector<double>& row, double factor) {
  for (double& entry : row) {
    entry *= factor;
  }
}

/// May make the last row degenerate, in itself or against an earlier one.
void spoil_last_row(Rows& rows, Dice& dice) {
  std::vector<double>& row = rows.back();
  const std::vector<double> other = rows[dice.below(rows.size())];
  switch (dice.below(14)) {
    case 0:
      scale(row, 0);
      row.back() = dice.between(-1, 1);
      break;
    case 1:
      row = other;
      scale(row, dice.between(-3, 3));
      break;
    case 2:
      std::copy(other.begin(), other.end() - 1, row.begin());
      break;
    case 3:
    case 4:
      row = other;
      row[dice.below(row.size())] += std::ldexp(1.0, -dice.between(20, 60));
      break;
    case 5:
      scale(row, std::pow(10.0, dice.between(-12, 12)));
      break;
    default:
      break;
  }
}

/// Feeds two nearly equal neurons into the next layer with large opposite weights.
void add_cancellation(Rows& below, Rows& above, Dice& dice) {
  below.back() = below.front();
  below.back().front() += dice.one_in(2) ? 0 : std::ldexp(1.0, -dice.between(20, 50));
  for (std::vector<double>& row : above) {
    const double large = std::ldexp(dice.weight(), dice.between(20, 50));
    row.front() += large;
    row[below.size() - 1] -= large;
  }
}

Domain random_domain(std::size_t inputs, Dice& dice) {
  constexpr double none = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<double, double>> intervals{{-none, none}, {-1, 1},    {0, 1},
                                                         {-0.3, 0.7},   {-8, 8},    {0, none},
                                                         {-none, 0.5},  {0.5, 0.5}, {0, 0}};
  const std::size_t kind = dice.below(7);
  Domain domain;
  for (std::size_t input = 0; input < inputs; ++input) {
    const auto [lower, upper] = intervals[kind < 5 ? kind : dice.below(intervals.size())];
    domain.lower.push_back(lower);
    domain.upper.push_back(upper);
  }
  // These all leave room around a point that is inside every interval or on its end.
  for (int cuts = dice.one_in(4) ? dice.between(1, 3) : 0; cuts > 0; --cuts) {
    HalfSpace half{dice.weights(inputs), dice.one_in(2) ? 0.25 : 1.0};
    for (std::size_t input = 0; input < inputs; ++input) {
      half.offset += half.normal[input] * std::min(0.5, domain.upper[input]);
    }
    domain.half_spaces.push_back(half);
  }
  return domain;
}

}  // namespace

RandomCase degenerate_case(std::uint64_t seed) {
  Dice dice(seed);
  const std::size_t inputs = dice.one_in(5) ? dice.between(5, 9) : dice.between(1, 4);
  RandomCase result{std::vector<Rows>(dice.between(1, inputs > 4 ? 2 : 4)),
                    random_domain(inputs, dice)};
  const bool has_biases = !dice.one_in(4);
  const bool is_spoilt = !dice.one_in(4);
  std::size_t width = inputs;
  for (Rows& rows : result.layers) {
    for (int neuron = dice.between(1, inputs > 4 ? 4 : 6); neuron > 0; --neuron) {
      rows.push_back(dice.weights(width + 1));
      rows.back().back() *= has_biases ? 1 : 0;
      if (is_spoilt) {
        spoil_last_row(rows, dice);
      }
    }
    width = rows.size();
  }
  if (result.layers.size() > 1 && dice.one_in(5)) {
    add_cancellation(result.layers[0], result.layers[1], dice);
  }
  return result;
}

Network branching_network(std::uint64_t seed, std::size_t inputs) {
  Dice dice(seed);
  Network network({inputs});
  for (int step = dice.between(2, 5); step > 0; --step) {
    const std::size_t width = dice.between(1, 3);
    Affine affine{{}, dice.weights(width), {}};
    for (int term = dice.between(1, 2); term > 0; --term) {
      const std::size_t source = term == 1 && !dice.one_in(4) ? network.nodes().size() - 1
                                                              : dice.below(network.nodes().size());
      const std::size_t columns = network.nodes()[source].size();
      if (columns == width && dice.one_in(2)) {
        affine.terms.push_back({source, SparseMap::diagonal(dice.weights(width))});
      } else {
        affine.terms.push_back({source, DenseMap{width, columns, dice.weights(width * columns)}});
      }
    }
    affine.divisors.assign(dice.one_in(3) ? width : 0, dice.one_in(2) ? 3 : -0.7);
    network.add({"affine", {width}, affine});
    if (step == 1 || !dice.one_in(4)) {
      network.add_rectifier("rectifier", dice.one_in(2) ? 0 : dice.weight());
    }
  }
  return network;
}

}  // namespace dualgraph::testing
