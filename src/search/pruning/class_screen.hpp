// Rules out the cells of a search that the decision boundary misses. Linear bounds on a cell cost
// as much as tens of regions, so they are taken only on a large cell, and again once it has shrunk.
// In between, the functions that they gave are tried at the vertices of the cells within. The
// choice of when to take bounds affects only the speed.
#pragma once

#include "arrangement/linear_bounds.hpp"
#include "region/boundary/classifier.hpp"
#include "region/region.hpp"

namespace dualgraph {

class ClassScreen {
 public:
  /// The classifier must outlive this.
  explicit ClassScreen(const Classifier& classifier);

  /// Whether one class is proved to be ahead of all others all over the domain's closure.
  bool clears_domain();
  /// The same for each cell that the search enters, in turn.
  bool clears(CellView& cell);

 private:
  /// What is known of a cell around the current one.
  struct Attempt {
    Prefix cell;
    bool has_cleared = false;
    double width = 0;  ///< of its vertices, or 0 without those
    std::size_t walls = 0;
    std::size_t unstable = 0;  ///< the neurons that may change their sign in it
    std::vector<lp::Bounds> ranges = {};
    std::vector<Rounded> floors = {};  ///< under the rows of `leads_`, if it had vertices
  };

  static bool is_due(const Attempt& next, const Attempt& last);
  void start_from_vertices(CellView& cell, std::span<const lp::Bounds> known);
  bool find_leads();
  bool has_one_leader();
  [[nodiscard]] bool has_one_leader(std::span<const Rounded> floors) const;
  void take_bounds(CellView& cell, std::span<const lp::Bounds> known, Attempt& attempt);

  const Classifier& classifier_;
  bool has_box_;
  std::vector<bool> is_cut_node_;
  LinearBounds bounds_;
  std::vector<Attempt> path_;
  double credit_;  ///< the attempts that may still fail

  std::size_t dimension_ = 0;      ///< of the search's chart
  std::vector<Rounded> vertices_;  ///< of the current cell, if it has them at hand
  /// How far each of the two likeliest classes is ahead of each other class.
  SymbolicRows leads_;
};

}  // namespace dualgraph
