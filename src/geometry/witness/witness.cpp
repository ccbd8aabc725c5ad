#include "geometry/witness/witness.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "geometry/hyperplanes.hpp"
#include "geometry/integer_tableau.hpp"
#include "geometry/witness/ball.hpp"

namespace dualgraph {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

std::vector<Bounds> bounds_of_varying_inputs(const Domain& domain) {
  std::vector<Bounds> box;
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    if (!domain.is_fixed(input)) {
      box.push_back({domain.lower[input], domain.upper[input]});
    }
  }
  return box;
}

Eigen::Map<const Eigen::VectorXd> normal_in(RoundedRow row, std::size_t dimension) {
  return {row.values.subspan(1).data(), static_cast<Eigen::Index>(dimension)};
}

/// With no bounds and few first-layer neurons: orthonormal columns that span all that matters.
std::optional<Eigen::MatrixXd> row_space_basis(const Chart& chart, std::span<const Bounds> box) {
  std::vector<RoundedRows> blocks{RoundedRows(chart.half_spaces)};
  std::size_t count = chart.half_spaces.size();
  for (const auto& [node, rows] : chart.roots) {
    count += blocks.emplace_back(rows).size();
  }
  const bool is_free = std::ranges::all_of(
      box, [](Bounds bounds) { return bounds.lower == -endless && bounds.upper == endless; });
  if (!is_free || count == 0 || count >= box.size()) {
    return std::nullopt;
  }
  Eigen::MatrixXd normals(box.size(), count);
  Eigen::Index column = 0;
  for (const RoundedRows& block : blocks) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      normals.col(column++) = normal_in(block.row(row), box.size());
    }
  }
  return normals.householderQr().householderQ() *
         Eigen::MatrixXd::Identity(normals.rows(), normals.cols());
}

/// 1 or -1 if that sign is proved, and otherwise 0.
int proved_sign(RoundedRow row, std::span<const double> point) {
  const double relative = sum_error(point.size() + 1);
  Rounded sum{row.values[0], row.errors[0] + relative * std::abs(row.values[0]) + error_floor};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const Rounded coefficient = row[1 + axis];
    sum.value += coefficient.value * point[axis];
    sum.error +=
        (coefficient.error + relative * std::abs(coefficient.value)) * std::abs(point[axis]);
  }
  sum.error *= 1 + relative;
  return sum.is_proved_nonzero() ? static_cast<int>(std::copysign(1, sum.value)) : 0;
}

int exact_sign(std::span<const Integer> row, std::span<const double> point) {
  Rational sum = row[0];
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    sum += row[1 + axis] * Rational(point[axis]);
  }
  return sgn(sum);
}

}  // namespace

class WitnessFinder::Implementation {
 public:
  Implementation(const Network& network, const Domain& domain)
      : domain_(domain),
        neurons_(network.neurons()),
        box_(bounds_of_varying_inputs(domain)),
        chart_(make_input_chart(network, domain)),
        half_spaces_(chart_.half_spaces),
        hyperplanes_(network, chart_),
        basis_(row_space_basis(chart_, box_)),
        balls_(basis_ ? std::vector(basis_->cols(), Bounds{-endless, endless}) : box_) {}

  void find(SignView pattern, std::span<double> point) {
    list_limits(pattern);
    std::optional<std::vector<double>> centre = if_inside(propose());
    if (!centre) {
      centre = if_inside(exact_cube_centre(box_, exact_limits()));
    }
    if (!centre) {
      std::ranges::fill(point, std::numeric_limits<double>::quiet_NaN());
      return;
    }
    auto next = centre->begin();
    for (std::size_t input = 0; input < point.size(); ++input) {
      point[input] = domain_.is_fixed(input) ? domain_.lower[input] : *next++;
    }
  }

 private:
  /// A neuron that is not constant on the region, or, numbered after those, a half-space.
  struct Limit {
    std::size_t index;
    int sign;
  };

  RoundedRow rounded(Limit limit) {
    return limit.index < neurons_ ? hyperplanes_.rounded(limit.index)
                                  : half_spaces_.row(limit.index - neurons_);
  }

  std::span<const Integer> exact(Limit limit) {
    return limit.index < neurons_ ? hyperplanes_.exact(limit.index)
                                  : chart_.half_spaces.row(limit.index - neurons_);
  }

  bool is_constant(Limit limit) {
    const RoundedRow row = rounded(limit);
    bool is_plainly_constant = true;
    for (std::size_t column = 1; column < chart_.columns(); ++column) {
      if (row[column].is_proved_nonzero()) {
        return false;
      }
      is_plainly_constant = is_plainly_constant && row[column].is_exact_zero();
    }
    return is_plainly_constant || is_zero(exact(limit).subspan(1));
  }

  void list_limits(SignView pattern) {
    hyperplanes_.follow(pattern);
    limits_.clear();
    for (std::size_t index = 0; index < neurons_ + half_spaces_.size(); ++index) {
      const Limit limit{index, index >= neurons_ || is_active(pattern, index) ? 1 : -1};
      if (!is_constant(limit)) {
        limits_.push_back(limit);
      }
    }
  }

  std::vector<ExactConstraint> exact_limits() {
    std::vector<ExactConstraint> constraints;
    constraints.reserve(limits_.size());
    for (const Limit limit : limits_) {
      constraints.push_back({exact(limit), limit.sign > 0});
    }
    return constraints;
  }

  std::optional<std::vector<double>> propose() {
    unit_rows_.clear();
    Eigen::VectorXd normal;
    for (const Limit limit : limits_) {
      const RoundedRow row = rounded(limit);
      normal = normal_in(row, box_.size());
      if (basis_) {
        normal = basis_->transpose() * normal;
      }
      const double scale = limit.sign / normal.norm();
      normal *= scale;
      unit_rows_.push_back(row.values[0] * scale);
      unit_rows_.insert(unit_rows_.end(), normal.begin(), normal.end());
    }
    std::optional<std::vector<double>> centre = balls_.centre(unit_rows_);
    if (centre && basis_) {
      const Eigen::VectorXd lifted =
          *basis_ * Eigen::Map<Eigen::VectorXd>(centre->data(), basis_->cols());
      centre->assign(lifted.begin(), lifted.end());
    }
    return centre;
  }

  std::optional<std::vector<double>> if_inside(std::optional<std::vector<double>> point) {
    return point && is_inside(*point) ? std::move(point) : std::nullopt;
  }

  bool is_inside(std::span<const double> point) {
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      if (!(box_[axis].lower < point[axis] && point[axis] < box_[axis].upper)) {
        return false;
      }
    }
    return std::ranges::all_of(limits_, [&](Limit limit) {
      const int sign = proved_sign(rounded(limit), point);
      return (sign != 0 ? sign : exact_sign(exact(limit), point)) == limit.sign;
    });
  }

  const Domain& domain_;
  std::size_t neurons_;
  std::vector<Bounds> box_;
  Chart chart_;
  RoundedRows half_spaces_;
  Hyperplanes hyperplanes_;
  std::optional<Eigen::MatrixXd> basis_;
  BallFinder balls_;
  std::vector<Limit> limits_;
  std::vector<double> unit_rows_;
};

WitnessFinder::WitnessFinder(const Network& network, const Domain& domain)
    : inputs_(domain.inputs()),
      implementation_(std::make_unique<Implementation>(network, domain)) {}

WitnessFinder::~WitnessFinder() = default;

void WitnessFinder::find(SignView pattern, std::span<double> point) {
  implementation_->find(pattern, point);
}

std::vector<double> domain_centre(const Domain& domain) {
  std::vector<double> centre(domain.inputs());
  if (!domain.half_spaces.empty()) {
    const Network no_neurons({domain.inputs()});
    WitnessFinder(no_neurons, domain).find(SignVector(1), centre);
    return centre;
  }
  for (std::size_t input = 0; input < centre.size(); ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    if (std::isfinite(lower)) {
      centre[input] =
          std::isfinite(upper) ? std::midpoint(lower, upper) : lower + 1 + std::abs(lower);
    } else if (std::isfinite(upper)) {
      centre[input] = upper - 1 - std::abs(upper);
    }
  }
  return centre;
}

}  // namespace dualgraph
