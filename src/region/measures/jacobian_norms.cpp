#include "region/measures/jacobian_norms.hpp"

#include <algorithm>
#include <cmath>

#include "network/jacobian.hpp"

namespace dualgraph {
namespace {

void make_positive(std::span<double> factors, double least) {
  for (double& factor : factors) {
    factor = factor == 0 ? 0 : std::max(std::abs(factor), least);
  }
}

/// No product along a path comes near underflow here, so what underflow takes from the network's
/// own products is small beside their rounding.
Network magnitudes_of(const Network& network) {
  const double least = std::exp2(-400 / static_cast<double>(network.nodes().size()));
  Network magnitudes(network.nodes().front().shape);
  for (Node node : network.nodes().subspan(1)) {
    if (auto* affine = std::get_if<Affine>(&node.operation)) {
      for (Term& term : affine->terms) {
        std::visit([&](auto& map) { make_positive(map.weights, least); }, term.map);
      }
      for (double& divisor : affine->divisors) {
        divisor = std::min(std::abs(divisor), 1 / least);
      }
    } else if (auto* rectifier = std::get_if<Rectifier>(&node.operation)) {
      make_positive(rectifier->slopes, least);
    }
    magnitudes.add(std::move(node));
  }
  const std::size_t outputs = network.outputs();
  magnitudes.add_dense("sum", {1, outputs, std::vector<double>(outputs, 1)}, {0});
  return magnitudes;
}

/// The most roundings that a path meets on its way through the network, in either direction.
std::size_t roundings_in(const Network& network) {
  std::size_t count = 0;
  for (const Node& node : network.nodes()) {
    count += 2;
    if (const auto* extremum = std::get_if<Extremum>(&node.operation)) {
      // Windows that overlap may all pass on the same value.
      std::vector<std::size_t> windows(network.nodes()[extremum->source].size());
      for (const std::size_t member : extremum->members) {
        ++windows[member];
      }
      count += std::ranges::max(windows);
    }
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      for (const Term& term : affine->terms) {
        std::vector<std::size_t> in_row(node.size());
        std::vector<std::size_t> in_column(columns_of(term.map));
        for_each_entry(term.map, [&](std::size_t row, std::size_t column, std::size_t /*index*/) {
          ++in_row[row];
          ++in_column[column];
        });
        count += std::max(std::ranges::max(in_row), std::ranges::max(in_column));
      }
    }
  }
  return count;
}

}  // namespace

JacobianNorms::JacobianNorms(RegionPolyhedron& region, Metric metric)
    : region_(region), metric_(std::move(metric)) {
  const Network& network = region.network();
  if (network.inputs() > 32 + 4 * region.box().size()) {
    backward_.emplace(magnitudes_of(network), sum_error(roundings_in(network)),
                      ExactPieces(network));
  } else {
    jacobian_ = {network.outputs(), network.inputs(),
                 std::vector<double>(network.outputs() * network.inputs())};
    slopes_.resize(network.inputs());
  }
}

// An error of that Frobenius norm moves no singular value further, by Weyl's inequality. The
// largest is at least the Frobenius norm over the root of the rank.
bool JacobianNorms::is_accurate(double error) const {
  const double norm = frobenius_norm(jacobian_);
  return std::isfinite(norm) &&
         error * std::sqrt(std::min(jacobian_.rows, jacobian_.columns)) <= measure_accuracy * norm;
}

void JacobianNorms::pass_backward() {
  const SignView pattern = region_.pattern();
  jacobian_ = jacobian(region_.network(), pattern);
  if (!is_accurate(backward_->rounding *
                   frobenius_norm(jacobian(backward_->magnitudes, pattern)))) {
    jacobian_ = backward_->exact.of(pattern).weights;
  }
}

void JacobianNorms::pass_forward() {
  BoundingRows& rows = region_.in_all_inputs();
  auto entry = jacobian_.weights.begin();
  double squared_errors = 0;
  for (std::size_t output = 0; output < rows.outputs; ++output) {
    metric_.gradient(rows.hyperplanes.rounded(rows.neurons + output), slopes_);
    for (const Rounded slope : slopes_) {
      *entry++ = slope.value;
      squared_errors += slope.error * slope.error;
    }
  }
  if (is_accurate(std::sqrt(squared_errors))) {
    return;
  }
  entry = jacobian_.weights.begin();
  for (std::size_t neuron = rows.neurons; neuron < rows.neurons + rows.outputs; ++neuron) {
    Fractions slopes = metric_.gradient(rows.hyperplanes.exact(neuron));
    slopes.denominator *= rows.hyperplanes.denominator(neuron);
    for (const Integer& slope : slopes.numerators) {
      *entry++ = nearest_double(Rational(slope) / slopes.denominator);
    }
  }
}

// The symmetric eigenvalue problem is backward stable, so the largest loses only a few last digits.
double JacobianNorms::largest_singular_value(double frobenius) {
  Eigen::Map<Eigen::MatrixXd> transposed(jacobian_.weights.data(), jacobian_.columns,
                                         jacobian_.rows);
  const double scale = transposed.cwiseAbs().maxCoeff();
  if (std::min(jacobian_.rows, jacobian_.columns) == 1 || scale == 0 || std::isinf(scale)) {
    return frobenius;
  }
  transposed /= scale;
  if (jacobian_.rows < jacobian_.columns) {
    gram_.noalias() = transposed.transpose() * transposed;
  } else {
    gram_.noalias() = transposed * transposed.transpose();
  }
  const double largest =
      eigenvalues_.compute(gram_, Eigen::EigenvaluesOnly).eigenvalues().maxCoeff();
  return std::min(frobenius, scale * std::sqrt(largest));
}

Norms JacobianNorms::find() {
  backward_ ? pass_backward() : pass_forward();
  const double frobenius = frobenius_norm(jacobian_);
  return {frobenius, largest_singular_value(frobenius)};
}

}  // namespace dualgraph
