// A system of strict linear inequalities over a box, and proved answers about it.
//
// `Dictionary` proposes a point or multipliers in floating point, and `Constraints` checks them
// against proved error bounds. What that leaves open goes to `ExactSimplex`, which starts from the
// proposed basis. See Applegate, Cook, Dash and Espinoza, "Exact solutions to linear programming
// problems", Operations Research Letters 35, 2007.
#pragma once

#include <functional>
#include <optional>

#include "lp/dictionary.hpp"
#include "lp/projection.hpp"

namespace dualgraph::lp {

/// How far inside the rows a point is put. It affects speed alone.
inline constexpr double usual_margin = 0x1p-30;

/// For `System::maximise`: exact in few dimensions, and six decimals or more where that would take
/// long.
constexpr double tolerance_in(std::size_t dimension) {
  return dimension <= 32 ? 0 : 1e-6;
}

struct Optimum {
  Status status = Status::infeasible;
  /// Proved bounds on the maximum. Both are -infinity if infeasible, and infinity if unbounded.
  double lower = -infinity;
  double upper = -infinity;
  std::optional<Rational> exact;  ///< the maximum, if exact arithmetic found it
  /// If optimal: a point of the closure at which the objective is `exact`, or at least `lower`.
  std::vector<Rational> point;
};

class System {
 public:
  /// Gives positive multiples of the true rows, in order. It is called only when rounding fails.
  using ExactSource = std::function<std::vector<ExactConstraint>()>;

  /// Gives projections that hold for the rows as they stand. It is called only when rounding fails.
  using ProjectionSource = std::function<std::span<Projection* const>()>;

  /// What floating point knows of a system, and the warm start for a similar one.
  struct State {
    Dictionary dictionary;
    simd::Array<double> point;
    bool has_point = false;  ///< `point` is proved to be strictly inside
    bool is_solved = false;
  };

  /// Each lower bound must be below its upper bound. Rounding seldom proves a refutation or a
  /// maximum that involves a free variable, since terms would have to cancel exactly.
  System(std::vector<Bounds> box, ExactSource exact_rows, ProjectionSource projections = {});
  /// The system in which all these rows are positive. They must outlive it.
  System(std::vector<Bounds> box, const ExactRows& rows);

  /// Adds row > 0. The row encloses the true one: its constant, then a slope for each variable.
  void add(std::span<const Rounded> row);

  /// Whether a point lies strictly inside the rows and the box. Floating point looks for one that
  /// is `margin` inside, which affects speed alone.
  bool has_interior(double margin);
  /// The same in floating point alone, so the result may be Proof::none.
  Proof try_to_prove(double margin);
  /// Whether floating point alone proves that there is no interior.
  bool is_refuted_in_doubles(double margin) {
    const Proof proof = try_to_prove(margin);
    return proof == Proof::no_interior || proof == Proof::empty_closure;
  }
  /// Maximises an affine function where all rows are at least 0, in the closed box. The result is
  /// exact if `tolerance` is 0, or if rounding cannot bring the bounds that close together.
  Optimum maximise(std::span<const Rational> objective, double tolerance);

  // A caller with many similar questions about a box in standard form may edit the rows in place,
  // and keep states whose dictionaries it edits to match.
  [[nodiscard]] Constraints& constraints() { return constraints_; }
  [[nodiscard]] const Constraints& constraints() const { return constraints_; }
  /// An unsolved state for the rows as they stand.
  [[nodiscard]] State fresh_state() const;
  /// Solves the state. The result is never Proof::none.
  Proof decide(State& state);
  /// After a refutation that needed no exact arithmetic: whether it used this row.
  [[nodiscard]] bool was_needed(std::size_t row) const { return multipliers_[row] != 0; }
  [[nodiscard]] std::uint64_t exact_decisions() const { return exact_decisions_; }

 private:
  RoundedRow in_standard_form(std::span<const Rounded> row);
  Proof propose_and_check(State& state);
  Proof check_multipliers(const Dictionary& dictionary);
  void tilt_as_combined(const Dictionary& dictionary);
  std::optional<Optimum> enclose_maximum(std::span<const Rounded> objective);
  void load_exact(const Dictionary& guess);
  Proof decide_exactly(const Dictionary& guess);
  Optimum maximise_exactly(std::span<const Rational> objective);
  [[nodiscard]] std::vector<Rational> to_box(std::vector<Rational> variables) const;

  std::vector<Bounds> box_;
  bool is_standard_;
  bool is_bounded_;
  StandardForm<Rounded> form_;
  Constraints constraints_;
  State state_;
  std::vector<Rounded> entries_;
  RoundedRows row_;
  simd::Array<double> scratch_;
  simd::Array<double> combination_;
  simd::Array<double> multipliers_;
  bool has_multipliers_ = false;
  ProjectionSource projection_source_;

  ExactSource exact_source_;
  ExactSimplex simplex_;
  std::vector<ExactConstraint> exact_rows_;
  std::vector<ExactConstraint> blamed_;
  std::vector<ExactColumn> exact_columns_;
  std::vector<Fractions> substituted_;  ///< holds the exact rows if the box is not standard
  std::uint64_t exact_decisions_ = 0;
};

}  // namespace dualgraph::lp
