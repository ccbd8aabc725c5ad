#include "lp/cube_program.hpp"

#include <algorithm>
#include <cmath>

namespace dualgraph::lp {

CubeProgram::CubeProgram(std::size_t dimension)
    : constraints_(std::vector<Bounds>(dimension, {0, 1})),
      row_(1, 1 + dimension),
      scratch_(2 * constraints_.stride()) {}

void CubeProgram::push(std::span<const double> function, double slack) {
  const std::size_t given = std::min(function.size(), constraints_.columns());
  double* const values = row_.data(0);
  std::fill(std::copy_n(function.begin(), given, values), values + row_.stride(), 0.0);
  row_.set(0, 0, {function[0], slack});
  constraints_.push(row_.row(0));
  multipliers_.resize(std::max(multipliers_.size(), size()));
}

void CubeProgram::add(std::span<const double> function, double slack) {
  push(function, slack);
  outcome_.reset();
}

void CubeProgram::truncate(std::size_t rows) {
  while (size() > rows) {
    constraints_.pop();
    outcome_.reset();
  }
}

void CubeProgram::solve() {
  if (!outcome_) {
    solved_.reset(constraints_, 0);
    outcome_ = solved_.solve(scratch_);
  }
}

bool CubeProgram::is_refuted() {
  solve();
  if (outcome_ != Dictionary::Outcome::infeasible) {
    return false;
  }
  solved_.get_multipliers(multipliers_);
  return constraints_.refute(multipliers_, scratch_) == Proof::empty_closure;
}

std::span<const double> CubeProgram::point() {
  solved_.get_point(scratch_);
  return std::span(scratch_).first(constraints_.columns());
}

// Where the rows hold, the function is at most itself plus any combination of them.
double CubeProgram::highest(std::span<const double> function) {
  solve();
  if (outcome_ != Dictionary::Outcome::feasible) {
    return infinity;
  }
  trial_.assign(solved_);
  push(function, 0);
  double bound = infinity;
  if (trial_.maximise(constraints_.row(size() - 1))) {
    trial_.get_multipliers(multipliers_);
    const Rounded top = after_rounding(constraints_.highest_value(multipliers_, scratch_), 0) *
                        Rounded{1 / constraints_.last_scale()};
    bound = top.value + 2 * top.error;
  }
  constraints_.pop();
  return std::isfinite(bound) ? bound : infinity;
}

}  // namespace dualgraph::lp
