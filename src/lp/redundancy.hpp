// Which of thousands of constraints in hundreds of dimensions are facets. A simplex method would
// walk from a far vertex for each. From the centre of the polyhedron, in the norm in which that is
// round, the nearest point beyond a facet mostly has few other constraints in its way.
//
// A facet is proved by that point, and a redundant constraint by the multipliers that rule it out.
#pragma once

#include <memory>
#include <vector>

#include "lp/constraints.hpp"

namespace dualgraph::lp {

class Redundancy {
 public:
  struct Verdict {
    Proof proof = Proof::none;  ///< about the points that break this constraint alone
    /// Without a proof: the rows that seem to leave no such point, if floating point found any.
    std::vector<std::size_t> blamed;
  };

  /// The constraints must outlive this, and stay as they are.
  explicit Redundancy(Constraints& constraints);
  Redundancy(const Redundancy&) = delete;
  Redundancy& operator=(const Redundancy&) = delete;
  ~Redundancy();

  /// If false, nothing is proved about that or about any constraint.
  [[nodiscard]] bool has_interior() const;
  Verdict beyond_row(std::size_t row);
  /// An upper bound must be finite.
  Verdict beyond_bound(std::size_t column, bool is_upper);

 private:
  class Search;

  std::unique_ptr<Search> search_;
};

}  // namespace dualgraph::lp
