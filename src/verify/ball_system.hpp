// Proves which of a region's inequalities are facets and which are redundant. Their coefficients
// are known only as balls. For each one, a simplex method tries to solve the system with that
// inequality reversed. It proposes a point or Farkas multipliers, and ball arithmetic checks them,
// as in A. Neumaier and O. Shcherbina, "Safe bounds in linear and mixed-integer linear
// programming", Mathematical Programming 99, 2004.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "verify/balls.hpp"
#include "verify/dual_simplex.hpp"
#include "verify/findings.hpp"

namespace dualgraph::verification {

inline constexpr std::size_t no_row = std::numeric_limits<std::size_t>::max();

/// A coordinate. The domain keeps it in [0, 1] or in [0, infinity), unless it has a row.
struct Axis {
  bool is_unit = false;
  std::size_t row = no_row;  ///< the form of which it is a positive multiple
};

/// Its rows are the neurons and then the domain's half-spaces.
class BallSystem {
 public:
  /// Whether a point proves that the system is solvable with that row reversed, or with none.
  using Witness = std::function<bool(std::span<const double> point, std::size_t reversed)>;

  /// The arguments but `pattern` must stay as they are while this is used.
  void load(std::span<const Axis> axes, std::span<const double* const> forms, SignView pattern,
            Findings& findings);

  /// Adds to the findings. It sees no detail finer than about `margin`.
  void settle(double margin, const Witness& is_witness);

  /// Tries to prove that the region is bounded, after which `settle` can prove more.
  bool bound(double margin);

  /// The test for a `Witness`. A coordinate outside the domain's range counts as its nearest end.
  bool holds_at(std::span<const double> point, std::size_t reversed);

 private:
  void start_simplex(double margin);
  void add_to_simplex(std::size_t row, double margin);

  void ask(std::size_t variable, const Witness& is_witness);
  void ask_implied(const Witness& is_witness);
  std::span<const double> point();
  void read_multipliers();
  void add_rows(std::size_t reversed_variable);
  bool refutes(std::size_t reversed_variable);
  void tilt_multipliers(std::size_t reversed_variable);
  bool sum_refutes(std::size_t reversed_variable);

  std::span<const Axis> axes_;
  std::span<const double* const> forms_;
  Findings* findings_ = nullptr;
  std::vector<double> signs_;       ///< by row: makes it positive on the region
  std::vector<double> axis_signs_;  ///< likewise
  double extent_ = 0;               ///< unless 0: bounds all the coordinates on the region
  Balls columns_;                   ///< the forms with their signs, transposed

  DualSimplex simplex_;
  std::vector<std::size_t> row_of_;  ///< by variable of the simplex
  std::vector<double> scales_;       ///< likewise: it is its row's form times this

  std::vector<double> point_;
  std::vector<std::pair<std::size_t, double>> multipliers_;  ///< of variables
  std::vector<Summand> summands_;
  Balls sum_;
  Balls values_;
};

}  // namespace dualgraph::verification
