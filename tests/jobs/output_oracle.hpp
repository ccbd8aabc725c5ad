// Answers about a network's outputs from an exact program on each region, with no bounds and no
// pruning. It shares only the enumeration and the exact simplex with the jobs that it checks.
#pragma once

#include <string>

#include "jobs/rational_programs.hpp"

namespace dualgraph::testing {

using Patterns = std::vector<std::string>;

/// The rows of a dataset of packed sign vectors, such as "0110".
Patterns patterns_in(const Datasets& packed, std::size_t bits);
/// Those of all regions, ascending.
Patterns patterns_of(const Problem& problem);

/// A region's closure. Its rows are in all inputs, and have slope 0 in the fixed ones.
struct Piece {
  std::string pattern;
  RationalRows walls;
  RationalRows outputs;

  /// Whether it holds an input that meets the property.
  [[nodiscard]] bool meets(const Property& property) const;
  /// The sign of the norm of its Jacobian minus the bound.
  [[nodiscard]] int compare_slope(Norm norm, const Rational& bound) const;
};

/// The closure of where a class wins in a region.
struct ClassPart {
  std::size_t piece = 0;
  std::size_t winner = 0;
  RationalRows walls;
};

class OutputOracle {
 public:
  /// It looks at the regions of these patterns alone.
  OutputOracle(const Problem& problem, const Patterns& patterns);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }

  /// Absent if none of the regions holds the point.
  [[nodiscard]] std::optional<RationalPoint> outputs_at(const RationalPoint& point) const;
  [[nodiscard]] std::size_t class_at(const RationalPoint& point, Winner winner) const;
  [[nodiscard]] bool is_met_at(const Property& property, const RationalPoint& point) const;
  [[nodiscard]] Patterns regions_meeting(const Property& property) const;
  /// Of an output times the sign. Absent if there is no bound.
  [[nodiscard]] std::optional<Rational> highest(std::size_t output, int sign) const;
  /// In the order of the regions.
  [[nodiscard]] std::vector<ClassPart> parts(Winner winner) const;

  /// Its pieces are where those of the two overlap or touch.
  [[nodiscard]] OutputOracle minus(const OutputOracle& other) const;

 private:
  Problem problem_;
  std::vector<Piece> pieces_;
};

}  // namespace dualgraph::testing
