// Points go through the network in blocks of a fixed size, the last one padded. A node's values are
// a column-major matrix with a row per point, so that every point meets the same operations in the
// same order, and a convolution's patches (im2col) are copied in long runs.
#include "network/forward.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/overloaded.hpp"
#include "core/sign_vector.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// A multiple of the height of each of Eigen's product kernels, so that no row is left over.
constexpr std::size_t block_points = 24;

using Block = Eigen::Matrix<double, block_points, Eigen::Dynamic>;
using Strided = Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>;

/// `weights` has a row of `depth` values for each column of `sum`, and `values` has `depth`
/// columns.
void add_weighted(const double* values, const double* weights, std::size_t depth, Strided sum) {
  using View = Eigen::Map<const Eigen::MatrixXd>;
  sum.noalias() += View(values, sum.rows(), depth) * View(weights, depth, sum.cols());
}

/// What the kernel sees of one group's channels along one row of the output.
void copy_patches(const Convolution& map, const Block& input, std::size_t group, std::size_t row,
                  Block& patches) {
  const std::size_t group_size = map.input_channels / map.groups;
  std::size_t next = 0;
  for (std::size_t channel = group * group_size; channel < (group + 1) * group_size; ++channel) {
    for (std::size_t tap = 0; tap < map.kernel[0] * map.kernel[1]; ++tap) {
      // A position in the leading padding wraps around to a huge number.
      const std::size_t y =
          row * map.stride[0] + tap / map.kernel[1] * map.dilation[0] - map.padding_before[0];
      std::size_t x = tap % map.kernel[1] * map.dilation[1] - map.padding_before[1];
      for (std::size_t column = 0; column < map.output[1]; ++column, x += map.stride[1]) {
        if (y < map.input[0] && x < map.input[1]) {
          patches.col(next++) = input.col((channel * map.input[0] + y) * map.input[1] + x);
        } else {
          patches.col(next++).setZero();
        }
      }
    }
  }
}

void add_image(const Convolution& map, const Block& input, Block& sum) {
  const std::size_t depth = map.input_channels / map.groups * map.kernel[0] * map.kernel[1];
  const std::size_t channels = map.output_channels / map.groups;
  const std::size_t area = map.output[0] * map.output[1];
  Block patches(block_points, depth * map.output[1]);
  for (std::size_t group = 0; group < map.groups; ++group) {
    for (std::size_t row = 0; row < map.output[0]; ++row) {
      copy_patches(map, input, group, row, patches);
      add_weighted(patches.data(), &map.weights[group * channels * depth], depth,
                   Strided(&sum(0, group * channels * area + row * map.output[1]),
                           block_points * map.output[1], channels,
                           Eigen::OuterStride<>(block_points * area)));
    }
  }
}

void add_image(const DenseMap& map, const Block& input, Block& sum) {
  add_weighted(input.data(), map.weights.data(), map.columns,
               Strided(sum.data(), block_points, map.rows, Eigen::OuterStride<>(block_points)));
}

void add_image(const SparseMap& map, const Block& input, Block& sum) {
  for (std::size_t row = 0; row + 1 < map.row_starts.size(); ++row) {
    for_each_in_row(map, row, [&](std::size_t column, std::size_t weight) {
      sum.col(row) += map.weights[weight] * input.col(column);
    });
  }
}

class ForwardPass {
 public:
  ForwardPass(const Network& network, Winner winner)
      : network_(network), winner_(winner), signs_(bytes_for(network.bits()) * block_points) {
    assign_storage();
  }

  /// At most a block of rows.
  void append(RowRange rows, const PointSource& source, Evaluation& result) {
    load(rows, source);
    std::ranges::fill(signs_, 0);
    next_neuron_ = 0;
    for (std::size_t node = 1; node < network_.nodes().size(); ++node) {
      std::visit(Overloaded{[](const Input&) {},
                            [&](const auto& operation) { compute(operation, values_of(node)); }},
                 network_.nodes()[node].operation);
    }
    for (std::size_t point = 0; point < rows.count; ++point) {
      append_row(point, rows.first + point, result);
    }
  }

 private:
  /// A node takes over the block of an earlier one of its size that nothing needs any more.
  void assign_storage() {
    const std::span<const Node> nodes = network_.nodes();
    std::vector<std::size_t> last_use(nodes.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      for (const std::size_t source : nodes[node].sources()) {
        last_use[source] = node;
      }
    }
    std::vector<std::size_t> owners;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      const auto vacant = std::ranges::find_if(owners, [&](std::size_t owner) {
        return last_use[owner] < node && nodes[owner].size() == nodes[node].size();
      });
      block_of_.push_back(vacant - owners.begin());
      if (vacant == owners.end()) {
        owners.push_back(node);
        blocks_.emplace_back(block_points, nodes[node].size());
      } else {
        *vacant = node;
      }
    }
  }

  Block& values_of(std::size_t node) { return blocks_[block_of_[node]]; }

  void load(RowRange rows, const PointSource& source) {
    Block& input = values_of(0);
    input.setZero();
    std::vector<double> coordinates(network_.inputs());
    for (std::size_t point = 0; point < rows.count; ++point) {
      source(rows.first + point, coordinates);
      for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
        input(point, axis) = coordinates[axis];
      }
    }
  }

  void compute(const Affine& affine, Block& values) {
    for (std::size_t unit = 0; unit < affine.bias.size(); ++unit) {
      values.col(unit).setConstant(affine.bias[unit]);
    }
    for (const Term& term : affine.terms) {
      std::visit([&](const auto& map) { add_image(map, values_of(term.source), values); },
                 term.map);
    }
    for (std::size_t unit = 0; unit < affine.divisors.size(); ++unit) {
      values.col(unit) /= affine.divisors[unit];
    }
  }

  void compute(const Rectifier& rectifier, Block& values) {
    const Block& input = values_of(rectifier.source);
    for (std::size_t unit = 0; unit < rectifier.slopes.size(); ++unit) {
      const auto before = input.col(unit);
      values.col(unit) = before.cwiseMax(0.0) + rectifier.slopes[unit] * before.cwiseMin(0.0);
      const double* value = before.data();
      set_signs([&](std::size_t point) { return value[point] > 0; });
    }
  }

  void compute(const Extremum& extremum, Block& values) {
    const Block& input = values_of(extremum.source);
    const double sign = extremum.kind == Extremum::Kind::min ? -1 : 1;
    const std::vector<std::size_t>& starts = extremum.window_starts;
    for (std::size_t unit = 0; unit + 1 < starts.size(); ++unit) {
      double* best = &values(0, unit);
      std::array<std::size_t, block_points> winners{};
      values.col(unit) = input.col(extremum.members[starts[unit]]);
      for (std::size_t member = 1; starts[unit] + member < starts[unit + 1]; ++member) {
        const double* value = &input(0, extremum.members[starts[unit] + member]);
        for (std::size_t point = 0; point < block_points; ++point) {
          // A NaN, which an overflow left, is passed on to be found in the outputs.
          const bool wins = sign * value[point] > sign * best[point] || std::isnan(value[point]);
          best[point] = wins ? value[point] : best[point];
          winners[point] = wins ? member : winners[point];
        }
      }
      for (std::size_t member = 1; starts[unit] + member < starts[unit + 1]; ++member) {
        set_signs([&](std::size_t point) { return winners[point] >= member; });
      }
    }
  }

  /// Those of the next neuron.
  void set_signs(const auto& is_active_at) {
    std::uint8_t* bytes = &signs_[next_neuron_ / 8 * block_points];
    const std::size_t shift = 7 - next_neuron_++ % 8;
    for (std::size_t point = 0; point < block_points; ++point) {
      bytes[point] |= static_cast<unsigned>(is_active_at(point)) << shift;
    }
  }

  void append_row(std::size_t point, std::uint64_t row, Evaluation& result) {
    const Block& outputs = values_of(network_.nodes().size() - 1);
    for (std::size_t unit = 0; unit < network_.outputs(); ++unit) {
      if (!std::isfinite(result.outputs.emplace_back(outputs(point, unit)))) {
        throw InputError(fmt::format("the network's output overflows at point {}", row));
      }
    }
    result.predicted.push_back(
        predicted_class(std::span(result.outputs).last(network_.outputs()), winner_));
    for (std::size_t byte = point; byte < signs_.size(); byte += block_points) {
      result.patterns.push_back(signs_[byte]);
    }
  }

  const Network& network_;
  Winner winner_;
  std::vector<Block> blocks_;
  std::vector<std::size_t> block_of_;  ///< by node
  std::vector<std::uint8_t> signs_;    ///< [byte of the pattern, point]
  std::size_t next_neuron_ = 0;
};

}  // namespace

Evaluation evaluate(const Network& network, RowRange rows, const PointSource& source,
                    Winner winner) {
  Evaluation result;
  result.patterns.reserve(rows.count * bytes_for(network.bits()));
  ForwardPass pass(network, winner);
  for (std::uint64_t done = 0; done < rows.count; done += block_points) {
    pass.append({rows.first + done, std::min(rows.count - done, block_points)}, source, result);
  }
  return result;
}

Evaluation evaluate(const Network& network, std::span<const double> points) {
  return evaluate(network, {0, points.size() / network.inputs()},
                  [&](std::uint64_t row, std::span<double> point) {
                    std::ranges::copy(points.subspan(row * point.size(), point.size()),
                                      point.begin());
                  });
}

std::vector<std::uint8_t> without_pooling(const Network& network,
                                          std::span<const std::uint8_t> patterns) {
  if (!has_max_pool(network)) {
    return {patterns.begin(), patterns.end()};
  }
  std::vector<std::uint8_t> kept;
  SignVector pattern(words_for(network.bits()));
  SignVector signs(words_for(network.neurons()));
  for (const std::size_t width = bytes_for(network.bits()); !patterns.empty();
       patterns = patterns.subspan(width)) {
    unpack(patterns.first(width), pattern);
    std::size_t next = 0;
    for (const Layer& layer : network.layers()) {
      const std::size_t count = is_max_pool(network.nodes()[layer.node]) ? 0 : layer.width;
      for (std::size_t index = 0; index < count; ++index) {
        set_active(signs, next++, is_active(pattern, layer.first_neuron + index));
      }
    }
    append_packed(signs, network.neurons(), kept);
  }
  return kept;
}

}  // namespace dualgraph
