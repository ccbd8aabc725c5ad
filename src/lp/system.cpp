#include "lp/system.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>
#include <utility>

namespace dualgraph::lp {
namespace {

// A thin polyhedron needs a small margin, and a far one a large margin, or the question goes to
// exact arithmetic.
constexpr std::array fresh_margins{0x1p-42, 0x1p-16, usual_margin};
/// A vertex is this much closer to its bounds than to its rows, so that it can be mirrored in them.
constexpr double usual_bound_share = 0x1p-4;
/// The margin widens the enclosure of a maximum, so these ascend.
constexpr std::array optimum_margins{0x1p-42, 0x1p-36, usual_margin, 0x1p-16};

Optimum exact_optimum(const Rational& value, std::vector<Rational> point) {
  return {Status::optimal, rounded_down(value), rounded_up(value), value, std::move(point)};
}

}  // namespace

System::System(std::vector<Bounds> box, ExactSource exact_rows, ProjectionSource projections)
    : box_(std::move(box)),
      is_standard_(std::ranges::all_of(box_, &Bounds::is_standard)),
      is_bounded_(std::ranges::all_of(box_, &Bounds::is_finite)),
      form_(box_, {}),
      constraints_(form_.bounds()),
      entries_(form_.columns()),
      row_(1, form_.columns()),
      scratch_(2 * constraints_.stride()),
      combination_(2 * constraints_.stride()),
      projection_source_(std::move(projections)),
      exact_source_(std::move(exact_rows)),
      simplex_(form_.bounds()) {
  assert(std::ranges::all_of(box_, [](Bounds bounds) { return bounds.lower < bounds.upper; }));
  state_.point.resize(constraints_.stride());
}

System::System(std::vector<Bounds> box, const ExactRows& rows)
    : System(std::move(box), [&rows] { return positive_rows(rows); }) {
  std::vector<Rounded> rounded(rows.columns);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    // Any positive multiple will do, and this one cannot overflow.
    const Integer scale = Integer(1) << longest_entry(rows.row(index));
    std::ranges::transform(rows.row(index), rounded.begin(),
                           [&](const Integer& entry) { return rounded_quotient(entry, scale); });
    add(rounded);
  }
}

RoundedRow System::in_standard_form(std::span<const Rounded> row) {
  assert(row.size() == 1 + box_.size());
  if (!is_standard_) {
    form_.substitute(row, entries_);
    row = entries_;
  }
  for (std::size_t column = 0; column < row.size(); ++column) {
    row_.set(0, column, row[column]);
  }
  return row_.row(0);
}

void System::add(std::span<const Rounded> row) {
  constraints_.push(in_standard_form(row));
}

Proof System::try_to_prove(double margin) {
  state_.dictionary.reset(constraints_, margin);
  return propose_and_check(state_);
}

bool System::has_interior(double margin) {
  const Proof proof = try_to_prove(margin);
  return (proof == Proof::none ? decide_exactly(state_.dictionary) : proof) == Proof::has_interior;
}

System::State System::fresh_state() const {
  State state{{}, simd::Array<double>(constraints_.stride())};
  state.dictionary.reset(constraints_, usual_margin, usual_bound_share);
  return state;
}

Proof System::decide(State& state) {
  Proof proof = propose_and_check(state);
  // A fresh start also drops the rounding errors of a long chain of pivots.
  for (std::size_t attempt = 0; proof == Proof::none && attempt < fresh_margins.size(); ++attempt) {
    state.dictionary.reset(constraints_, fresh_margins[attempt]);
    proof = propose_and_check(state);
  }
  state.is_solved = true;
  state.has_point = proof == Proof::has_interior;
  if (proof == Proof::none) {
    proof = decide_exactly(state.dictionary);
    state.dictionary.reset(constraints_, usual_margin, usual_bound_share);
  }
  return proof;
}

Proof System::propose_and_check(State& state) {
  has_multipliers_ = state.dictionary.solve(scratch_) == Dictionary::Outcome::infeasible;
  if (!has_multipliers_) {
    state.dictionary.get_point(state.point);
    return constraints_.contains(state.point) ? Proof::has_interior : Proof::none;
  }
  if (multipliers_.size() < constraints_.size()) {
    multipliers_.resize(constraints_.size());
  }
  return check_multipliers(state.dictionary);
}

// The likeliest proof comes first. Without bounds, that has a tilt in every column in use.
Proof System::check_multipliers(const Dictionary& dictionary) {
  if (!is_bounded_) {
    dictionary.get_tilted_multipliers(constraints_.column_sizes(), scratch_, multipliers_);
    if (const Proof proof = constraints_.refute(multipliers_, combination_); proof != Proof::none) {
      return proof;
    }
    for (Projection* projection :
         projection_source_ ? projection_source_() : std::span<Projection* const>()) {
      dictionary.get_tilted_multipliers(projection->tilt(), scratch_, multipliers_);
      if (const Proof proof = projection->refute(constraints_, multipliers_);
          proof != Proof::none) {
        return proof;
      }
    }
  }
  dictionary.get_multipliers(multipliers_);
  if (const Proof proof = constraints_.refute(multipliers_, combination_); proof != Proof::none) {
    return proof;
  }
  tilt_as_combined(dictionary);
  return constraints_.refute(multipliers_, combination_);
}

/// Tilts the multipliers in the columns in which their last combination is not exactly zero.
void System::tilt_as_combined(const Dictionary& dictionary) {
  const std::span<double> slopes = std::span(combination_).subspan(constraints_.stride());
  std::ranges::replace_if(slopes, [](double error) { return error != 0; }, 1);
  dictionary.get_tilted_multipliers(slopes, scratch_, multipliers_);
}

void System::load_exact(const Dictionary& guess) {
  exact_rows_ = exact_source_();
  assert(exact_rows_.size() == constraints_.size());
  if (!is_standard_) {
    const StandardForm<Rational> form(box_, 0);
    substituted_.clear();
    substituted_.reserve(exact_rows_.size());
    for (ExactConstraint& constraint : exact_rows_) {
      constraint.row =
          substituted_.emplace_back(Fractions::of(form.substituted(constraint.row))).numerators;
    }
  }
  exact_columns_.resize(constraints_.columns());
  for (std::size_t column = 0; column < exact_columns_.size(); ++column) {
    exact_columns_[column] = {.is_positive = constraints_.orientation()[column] > 0};
  }
  guess.get_basis(exact_rows_, exact_columns_);
}

Proof System::decide_exactly(const Dictionary& guess) {
  ++exact_decisions_;
  load_exact(guess);
  if (has_multipliers_) {
    // The few rows that have a multiplier in the rounded refutation are usually enough.
    guess.get_multipliers(multipliers_);
    blamed_.clear();
    for (std::size_t row = 0; row < exact_rows_.size(); ++row) {
      if (multipliers_[row] > 0) {
        blamed_.push_back(exact_rows_[row]);
      }
    }
    if (!simplex_.has_interior(blamed_, exact_columns_)) {
      return Proof::no_interior;
    }
  }
  return simplex_.has_interior(exact_rows_, exact_columns_) ? Proof::has_interior
                                                            : Proof::no_interior;
}

Optimum System::maximise(std::span<const Rational> objective, double tolerance) {
  std::vector<Rounded> rounded(objective.size());
  std::ranges::transform(objective, rounded.begin(), rounded_fraction);
  std::optional<Optimum> optimum;
  for (std::size_t attempt = 0; !optimum && attempt < optimum_margins.size(); ++attempt) {
    if (try_to_prove(optimum_margins[attempt]) == Proof::empty_closure) {
      return {};
    }
    if (has_multipliers_) {
      break;  // A wider margin leaves even less room.
    }
    optimum = enclose_maximum(rounded);
  }
  return optimum && optimum->upper - optimum->lower < tolerance ? std::move(*optimum)
                                                                : maximise_exactly(objective);
}

// A point that is proved to be inside gives the lower bound. On the closure the objective is at
// most itself plus any combination of the rows, so the dual solution gives the upper bound.
std::optional<Optimum> System::enclose_maximum(std::span<const Rounded> objective) {
  const RoundedRow row = in_standard_form(objective);
  const Rounded constant = row[0];
  row_.set(0, 0, {});  // A large constant would drown the slopes in the dictionary.
  constraints_.push(row);
  Dictionary& dictionary = state_.dictionary;
  double highest = infinity;
  if (dictionary.maximise(constraints_.row(constraints_.size() - 1))) {
    multipliers_.resize(constraints_.size());
    dictionary.get_multipliers(multipliers_);
    highest = constraints_.highest_value(multipliers_, combination_);
    if (!std::isfinite(highest)) {
      tilt_as_combined(dictionary);
      highest = constraints_.highest_value(multipliers_, combination_);
    }
  }
  constraints_.pop();
  dictionary.get_point(state_.point);

  const Rounded high =
      constant + after_rounding(highest, 0) * Rounded{1 / constraints_.last_scale()};
  Rounded low = constant;
  for (std::size_t column = 1; column < constraints_.columns(); ++column) {
    low += row[column] * Rounded{state_.point[column] * constraints_.orientation()[column]};
  }
  const double lower = std::nextafter(low.value - low.error, -infinity);
  const double upper = std::nextafter(high.value + high.error, infinity);
  if (!std::isfinite(low.error + high.error) || !constraints_.contains(state_.point)) {
    return std::nullopt;
  }
  return Optimum{Status::optimal, lower, upper, std::nullopt,
                 to_box({state_.point.begin(), state_.point.end()})};
}

Optimum System::maximise_exactly(std::span<const Rational> objective) {
  ++exact_decisions_;
  load_exact(state_.dictionary);
  const Fractions row = Fractions::of(StandardForm<Rational>(box_, 0).substituted(objective));
  const Status status = simplex_.maximise(row.numerators, exact_rows_, exact_columns_);
  if (status != Status::optimal) {
    return status == Status::unbounded ? Optimum{status, infinity, infinity, {}, {}} : Optimum{};
  }
  std::vector<Rational> point = to_box(simplex_.vertex());
  const Rational value =
      std::inner_product(point.begin(), point.end(), objective.begin() + 1, objective[0]);
  return exact_optimum(value, std::move(point));
}

std::vector<Rational> System::to_box(std::vector<Rational> variables) const {
  for (std::size_t column = 1; column < constraints_.columns(); ++column) {
    variables[column] *= constraints_.orientation()[column];
  }
  return StandardForm<Rational>(box_, 0).coordinates(variables);
}

}  // namespace dualgraph::lp
