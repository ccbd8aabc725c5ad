#include "support/random_networks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <set>

#include "core/random.hpp"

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

/// Gives the inputs units of very different sizes, and a box that is far too wide for most of them.
void use_raw_units(RandomCase& problem, Dice& dice) {
  const std::vector<std::pair<double, double>> intervals{
      {-1e9, 1e9}, {-1e6, 1e6}, {-0.001, 1e9}, {-1e15, 1}, {-1, 1}};
  const std::size_t kind = dice.below(4);
  problem.domain.half_spaces.clear();
  for (std::size_t input = 0; input < problem.domain.inputs(); ++input) {
    const auto [lower, upper] = intervals[kind < 2 ? kind : dice.below(intervals.size())];
    problem.domain.lower[input] = lower;
    problem.domain.upper[input] = upper;
    const double unit = std::pow(10.0, dice.between(-6, 3));
    for (std::vector<double>& row : problem.layers.front()) {
      row[input] *= unit;
    }
  }
}

/// Stacks narrow layers. It follows a few points of the box through them, to aim the neurons at
/// what is left of the domain and to avoid layers that map it all to one point.
class DeepLayers {
 public:
  DeepLayers(const Domain& domain, Dice& dice)
      : dice_(dice), has_biases_(!dice.one_in(5)), is_spoilt_(dice.one_in(2)), points_(8) {
    for (std::vector<double>& point : points_) {
      for (std::size_t input = 0; input < domain.inputs(); ++input) {
        point.push_back(
            std::clamp(dice.between(-8, 8) / 8.0, domain.lower[input], domain.upper[input]));
      }
    }
  }

  [[nodiscard]] const std::vector<Rows>& layers() const { return layers_; }

  /// Its neurons are likely to make new regions.
  void add_cutting_layer() {
    const std::size_t neurons = dice_.between(2, 4);
    std::vector<Rows> candidates(3);
    std::ranges::generate(candidates, [&] { return cutting_layer(neurons); });
    add(std::ranges::max(candidates, {}, [&](const Rows& rows) {
      const Rows outputs = outputs_of(rows);
      return std::set(outputs.begin(), outputs.end()).size();
    }));
  }

  /// Its weights are not negative, so it adds depth and rounding but no regions.
  void add_carrying_layer() {
    Rows rows = identity();
    for (std::vector<double>& row : rows) {
      row[dice_.below(width())] += std::abs(dice_.weight());
      row.back() = lift();
    }
    add(rows);
  }

  /// Two layers that cancel. A running error bound sees only the sizes of their weights, so it
  /// grows by about 2^`bits` while the values stay as they were.
  void add_shear_and_inverse(int bits) {
    const std::size_t target = dice_.below(width());
    const std::size_t source = (target + 1 + dice_.below(width() - 1)) % width();
    Rows rows = identity();
    rows[target][source] = std::ldexp(1 + std::abs(dice_.weight()), bits);
    add(rows);
    rows[target][source] *= -1;
    rows[target].back() = lift();
    add(rows);
  }

 private:
  [[nodiscard]] std::size_t width() const { return points_.front().size(); }
  double lift() { return has_biases_ && dice_.one_in(2) ? std::abs(dice_.weight()) : 0; }

  static double value_at(const std::vector<double>& row, const std::vector<double>& point) {
    return std::inner_product(point.begin(), point.end(), row.begin(), row.back());
  }

  [[nodiscard]] Rows identity() const {
    Rows rows(width(), std::vector<double>(width() + 1));
    for (std::size_t neuron = 0; neuron < width(); ++neuron) {
      rows[neuron][neuron] = 1;
    }
    return rows;
  }

  /// Each bias puts its neuron between two of the points or, but for rounding, through one.
  Rows cutting_layer(std::size_t neurons) {
    Rows rows;
    while (rows.size() < neurons) {
      std::vector<double>& row = rows.emplace_back(dice_.weights(width()));
      row.push_back(0);
      if (has_biases_) {
        const double first = value_at(row, points_[dice_.below(points_.size())]);
        const double second = value_at(row, points_[dice_.below(points_.size())]);
        row.back() = -(first + second) / 2;
      }
      if (is_spoilt_) {
        spoil_last_row(rows, dice_);
      }
    }
    return rows;
  }

  [[nodiscard]] Rows outputs_of(const Rows& rows) const {
    Rows outputs;
    for (const std::vector<double>& point : points_) {
      std::vector<double>& output = outputs.emplace_back();
      for (const std::vector<double>& row : rows) {
        output.push_back(std::max(0.0, value_at(row, point)));
      }
    }
    return outputs;
  }

  void add(const Rows& rows) {
    points_ = outputs_of(rows);
    layers_.push_back(rows);
  }

  Dice& dice_;
  bool has_biases_;
  bool is_spoilt_;
  Rows points_;  ///< as the last layer puts them out
  std::vector<Rows> layers_;
};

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

RandomCase deep_case(std::uint64_t seed) {
  Dice dice(seed);
  const std::size_t inputs = dice.one_in(10) ? dice.between(4, 7) : dice.between(1, 3);
  const Domain domain = random_domain(inputs, dice);
  const std::size_t depth = dice.between(8, inputs > 2 ? 60 / inputs : 44);
  // Regions multiply with each input, so at most this many inner layers cut.
  std::size_t cuts = 4 / inputs;
  const int shear_bits = dice.one_in(2) ? dice.between(1, 16) : 0;
  DeepLayers stack(domain, dice);
  stack.add_cutting_layer();
  while (stack.layers().size() + 1 < depth) {
    if (dice.below(depth - stack.layers().size()) < cuts) {
      stack.add_cutting_layer();
      --cuts;
    } else if (shear_bits > 0 && !dice.one_in(4)) {
      stack.add_shear_and_inverse(shear_bits);
    } else {
      stack.add_carrying_layer();
    }
  }
  stack.add_cutting_layer();
  RandomCase result{stack.layers(), domain};
  if (dice.one_in(6)) {
    use_raw_units(result, dice);
  }
  return result;
}

RandomCase with_own_inputs(RandomCase problem) {
  // With more, the run in rationals takes too long.
  constexpr std::size_t most_neurons = 3;
  Rows& first = problem.layers.front();
  if (first.size() > most_neurons) {
    first.resize(most_neurons);
    if (problem.layers.size() > 1) {
      for (std::vector<double>& row : problem.layers[1]) {
        row.erase(row.begin() + most_neurons, row.end() - 1);
      }
    }
  }
  const std::size_t inputs = problem.domain.inputs();
  for (std::size_t neuron = 0; neuron < first.size(); ++neuron) {
    std::vector<double>& row = first[neuron];
    const double size = std::abs(std::ranges::max(row, {}, [](double x) { return std::abs(x); }));
    row.insert(row.end() - 1, first.size(), 0);
    row[inputs + neuron] = size == 0 ? 1 : std::ldexp(4, std::ilogb(size));
  }
  problem.domain = Domain::cube(inputs + first.size(), -1, 1);
  return problem;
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

Network generic_network(const std::vector<std::size_t>& widths, std::uint64_t seed) {
  Random random(seed);
  std::vector<Rows> layers;
  for (std::size_t layer = 1; layer < widths.size(); ++layer) {
    for (auto& row :
         layers.emplace_back(widths[layer], std::vector<double>(widths[layer - 1] + 1))) {
      std::ranges::generate(row, [&] { return random.between(-1, 1); });
    }
  }
  return relu_network(layers);
}

}  // namespace dualgraph::testing
