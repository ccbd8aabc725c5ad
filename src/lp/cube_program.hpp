// A linear program over the unit cube that only rules out: what it says is proved by multipliers,
// and where rounding prevents that, it says nothing. So it needs no exact rows.
#pragma once

#include <span>

#include "lp/dictionary.hpp"

namespace dualgraph::lp {

/// A function is its constant and then its slopes. Those that are left out at the end are 0.
class CubeProgram {
 public:
  explicit CubeProgram(std::size_t dimension);

  /// Requires that the function, plus `slack`, is at least 0.
  void add(std::span<const double> function, double slack);
  /// Keeps the first rows.
  void truncate(std::size_t rows);
  [[nodiscard]] std::size_t size() const { return constraints_.size(); }

  /// Whether it is proved that no point meets all rows.
  bool is_refuted();
  /// After that has failed: a point that nearly meets them, with 1 before its coordinates.
  std::span<const double> point();
  /// A proved upper bound on a function, which may be infinite.
  double highest(std::span<const double> function);

 private:
  void push(std::span<const double> function, double slack);
  void solve();

  Constraints constraints_;
  RoundedRows row_;
  Dictionary solved_;
  Dictionary trial_;
  std::optional<Dictionary::Outcome> outcome_;  ///< of `solved_`, for the rows as they are
  simd::Array<double> scratch_;
  simd::Array<double> multipliers_;
};

}  // namespace dualgraph::lp
