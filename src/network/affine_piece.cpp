#include "network/affine_piece.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "core/overloaded.hpp"

namespace dualgraph {
namespace {

using NodeValues = std::vector<std::vector<double>>;

std::size_t winner_of(const MaxPool& pool, std::size_t window, std::span<const double> source) {
  return *std::max_element(
      &pool.members[pool.window_starts[window]],
      pool.members.data() + pool.window_starts[window + 1],
      [&](std::size_t one, std::size_t other) { return source[one] < source[other]; });
}

class Lineariser {
 public:
  Lineariser(const Network& network, SignView pattern)
      : network_(network), pattern_(pattern), adjoints_(network.nodes().size()) {}

  /// Up to the last max pooling.
  void pass_forward(std::span<const double> point) {
    std::size_t last_pool = 0;
    for (std::size_t node = 0; node < network_.nodes().size(); ++node) {
      last_pool =
          std::holds_alternative<MaxPool>(network_.nodes()[node].operation) ? node : last_pool;
    }
    values_.emplace_back(point.begin(), point.end());
    for (std::size_t node = 1; node < last_pool; ++node) {
      values_.push_back(values_of(node));
    }
  }

  AffinePiece pass_backward() {
    const auto outputs = static_cast<Eigen::Index>(network_.outputs());
    for (std::size_t node = 0; node < adjoints_.size(); ++node) {
      adjoints_[node].setZero(outputs, network_.nodes()[node].size());
    }
    adjoints_.back().setIdentity();
    bias_.setZero(outputs);
    for (std::size_t node = adjoints_.size(); node-- > 1;) {
      std::visit(Overloaded{[](const Input&) {},
                            [&](const auto& operation) { pull_back(operation, node); }},
                 network_.nodes()[node].operation);
    }
    const Eigen::MatrixXd by_rows = adjoints_.front().transpose();
    return {
        {network_.outputs(), network_.inputs(), {by_rows.data(), by_rows.data() + by_rows.size()}},
        {bias_.begin(), bias_.end()}};
  }

 private:
  [[nodiscard]] std::vector<double> factors_of(const Rectifier& rectifier, std::size_t node) const {
    const Layer& layer = *std::ranges::find(network_.layers(), node, &Layer::node);
    std::vector<double> factors = rectifier.slopes;
    for (std::size_t unit = 0; unit < factors.size(); ++unit) {
      factors[unit] = is_active(pattern_, layer.first_neuron + unit) ? 1 : factors[unit];
    }
    return factors;
  }

  [[nodiscard]] std::vector<double> values_of(std::size_t node) const {
    const Node::Operation& operation = network_.nodes()[node].operation;
    std::vector<double> values(network_.nodes()[node].size());
    if (const auto* affine = std::get_if<Affine>(&operation)) {
      values = affine->bias;
      for (const auto& [source, map] : affine->terms) {
        for_each_entry(map, [&, weights = weights_of(map), from = std::span(values_[source])](
                                std::size_t row, std::size_t column, std::size_t index) {
          values[row] += weights[index] * from[column];
        });
      }
      std::ranges::transform(values, affine->divisors, values.begin(), std::divides{});
    } else if (const auto* rectifier = std::get_if<Rectifier>(&operation)) {
      std::ranges::transform(values_[rectifier->source], factors_of(*rectifier, node),
                             values.begin(), std::multiplies{});
    } else {
      const auto& pool = std::get<MaxPool>(operation);
      for (std::size_t window = 0; window < values.size(); ++window) {
        values[window] = values_[pool.source][winner_of(pool, window, values_[pool.source])];
      }
    }
    return values;
  }

  void pull_back(const Affine& affine, std::size_t node) {
    Eigen::MatrixXd& adjoint = adjoints_[node];
    for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
      adjoint.col(row) /= affine.divisors[row];
    }
    bias_ += adjoint * Eigen::Map<const Eigen::VectorXd>(affine.bias.data(), adjoint.cols());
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

  void pull_back(const Rectifier& rectifier, std::size_t node) {
    for (Eigen::Index unit = 0; const double factor : factors_of(rectifier, node)) {
      adjoints_[rectifier.source].col(unit) += factor * adjoints_[node].col(unit);
      ++unit;
    }
  }

  void pull_back(const MaxPool& pool, std::size_t node) {
    for (Eigen::Index window = 0; window < adjoints_[node].cols(); ++window) {
      adjoints_[pool.source].col(winner_of(pool, window, values_[pool.source])) +=
          adjoints_[node].col(window);
    }
  }

  const Network& network_;
  SignView pattern_;
  NodeValues values_;
  /// By node: how each output, a row, changes with each of its values.
  std::vector<Eigen::MatrixXd> adjoints_;
  Eigen::VectorXd bias_;
};

}  // namespace

double AffinePiece::jacobian_norm() const {
  return Eigen::Map<const Eigen::VectorXd>(weights.weights.data(), weights.weights.size())
      .stableNorm();
}

AffinePiece affine_piece(const Network& network, SignView pattern, std::span<const double> point) {
  Lineariser lineariser(network, pattern);
  lineariser.pass_forward(point);
  return lineariser.pass_backward();
}

}  // namespace dualgraph
