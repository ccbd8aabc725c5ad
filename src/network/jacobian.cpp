#include "network/jacobian.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cassert>

#include "core/overloaded.hpp"

namespace dualgraph {
namespace {

DenseMap from_transposed(const Eigen::MatrixXd& matrix) {
  return {static_cast<std::size_t>(matrix.cols()),
          static_cast<std::size_t>(matrix.rows()),
          {matrix.data(), matrix.data() + matrix.size()}};
}

class Lineariser {
 public:
  Lineariser(const Network& network, SignView pattern)
      : network_(network), pattern_(pattern), adjoints_(network.nodes().size()) {}

  DenseMap pass_forward() {
    const auto inputs = static_cast<Eigen::Index>(network_.inputs());
    slopes_.emplace_back().setIdentity(inputs, inputs);
    for (std::size_t node = 1; node < network_.nodes().size(); ++node) {
      slopes_.push_back(slopes_of(node));
    }
    return from_transposed(slopes_.back());
  }

  DenseMap pass_backward() {
    const auto outputs = static_cast<Eigen::Index>(network_.outputs());
    for (std::size_t node = 0; node < adjoints_.size(); ++node) {
      adjoints_[node].setZero(outputs, network_.nodes()[node].size());
    }
    adjoints_.back().setIdentity();
    for (std::size_t node = adjoints_.size(); node-- > 1;) {
      std::visit(Overloaded{[](const Input&) {},
                            [&](const auto& operation) { pull_back(operation, node); }},
                 network_.nodes()[node].operation);
    }
    return from_transposed(adjoints_.front().transpose());
  }

 private:
  [[nodiscard]] Eigen::MatrixXd slopes_of(std::size_t node) const {
    const Node& next = network_.nodes()[node];
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(slopes_[0].rows(), next.size());
    const auto* affine = std::get_if<Affine>(&next.operation);
    if (affine == nullptr) {
      const Layer& layer = layer_at(network_, node);
      for (Eigen::Index unit = 0; unit < slopes.cols(); ++unit) {
        const auto [source, factor] = passed_on(network_, layer, unit, pattern_);
        slopes.col(unit) = factor * slopes_[layer.source].col(source);
      }
      return slopes;
    }
    for (const auto& [source, map] : affine->terms) {
      for_each_entry(map, [&, weights = weights_of(map), &from = slopes_[source]](
                              std::size_t row, std::size_t column, std::size_t index) {
        slopes.col(row) += weights[index] * from.col(column);
      });
    }
    for (std::size_t row = 0; row < affine->divisors.size(); ++row) {
      slopes.col(row) /= affine->divisors[row];
    }
    return slopes;
  }

  void pull_back(const Affine& affine, std::size_t node) {
    Eigen::MatrixXd& adjoint = adjoints_[node];
    for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
      adjoint.col(row) /= affine.divisors[row];
    }
    for (const Term& term : affine.terms) {
      std::visit([&](const auto& map) { add_transposed(map, adjoint, adjoints_[term.source]); },
                 term.map);
    }
  }

  static void add_transposed(const DenseMap& map, const Eigen::MatrixXd& adjoint,
                             Eigen::MatrixXd& sum) {
    sum.noalias() +=
        adjoint * Eigen::Map<const Eigen::MatrixXd>(map.weights.data(), sum.cols(), adjoint.cols())
                      .transpose();
  }

  template <class Map>
  static void add_transposed(const Map& map, const Eigen::MatrixXd& adjoint, Eigen::MatrixXd& sum) {
    for (Eigen::Index row = 0; row < adjoint.cols(); ++row) {
      if ((adjoint.col(row).array() != 0).any()) {
        for_each_in_row(map, row, [&](std::size_t column, std::size_t index) {
          sum.col(column) += map.weights[index] * adjoint.col(row);
        });
      }
    }
  }

  /// A rectifier or an extremum.
  void pull_back(const auto& /*hidden*/, std::size_t node) {
    const Layer& layer = layer_at(network_, node);
    for (Eigen::Index unit = 0; unit < adjoints_[node].cols(); ++unit) {
      const auto [source, factor] = passed_on(network_, layer, unit, pattern_);
      adjoints_[layer.source].col(source) += factor * adjoints_[node].col(unit);
    }
  }

  const Network& network_;
  SignView pattern_;
  /// By node: how each of its values changes with each input, a row.
  std::vector<Eigen::MatrixXd> slopes_;
  /// By node: how each output, a row, changes with each of its values.
  std::vector<Eigen::MatrixXd> adjoints_;
};

}  // namespace

double frobenius_norm(const DenseMap& map) {
  return Eigen::Map<const Eigen::VectorXd>(map.weights.data(), map.weights.size()).stableNorm();
}

DenseMap jacobian(const Network& network, SignView pattern) {
  assert(pattern.size() * word_bits >= network.bits());
  // The backward pass has the faster products.
  constexpr std::size_t few_outputs = 64;
  Lineariser lineariser(network, pattern);
  return network.outputs() > std::max(network.inputs(), few_outputs) ? lineariser.pass_forward()
                                                                     : lineariser.pass_backward();
}

}  // namespace dualgraph
