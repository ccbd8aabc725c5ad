// One rank's share of a branch-and-bound. It halves boxes for as long as bounds are cheaper than
// regions, and then enumerates what is left exactly, as a visitor that prunes cells. The conditions
// become one more layer of the network, so the search itself finds the regions that meet them.
//
// See Bunel, Lu, Turkaslan, Torr, Kohli and Kumar, "Branch and Bound for Piecewise Linear Neural
// Network Verification", Journal of Machine Learning Research 21, 2020.
#pragma once

#include <functional>
#include <memory>

#include "search/pruning/relaxation.hpp"
#include "search/visitor.hpp"

namespace dualgraph {

/// The regions of a prefix, within a box.
struct Subproblem {
  struct Summary {
    double bound = lp::infinity;  ///< on the score
    double priority = lp::infinity;
    /// At most this many neurons change their sign in it.
    std::uint64_t unstable = std::numeric_limits<std::uint64_t>::max();
    /// The least estimate of the whole domain's size that a box around it gave: the box's
    /// `relative_size` divided by its share of the domain.
    double least_total_size = lp::infinity;
    bool is_enumerated = false;  ///< the box is not to be halved again
  };

  Summary summary;
  Prefix prefix;
  std::vector<lp::Bounds> box = {};  ///< by input; empty for the whole domain

  static auto fields_of(auto& self) {
    return std::tie(self.summary, self.prefix.signs, self.prefix.length, self.prefix.share,
                    self.box);
  }
};

/// The best finding in a subproblem, and the parts that are still to be explored. It depends only
/// on what `Explorer::explore` was given.
struct Exploration {
  Finding best;
  std::vector<Subproblem> rest;
  std::uint64_t work = 0;  ///< in about microseconds, but counted and not timed

  static auto fields_of(auto& self) { return std::tie(self.best, self.rest, self.work); }
};

class Explorer final : Visitor {
 public:
  /// Takes the number of boxes and cells visited since its last call, and returns whether time is
  /// up. It may throw.
  using Poll = std::function<bool(std::uint64_t)>;

  /// The question must outlive this.
  Explorer(Question& question, Poll poll);
  ~Explorer() override {
    question_.poll = [] {};
  }

  /// Probes the points of `Question::first_point` until one gives a finding.
  Finding first_finding();
  /// It stops soon after it has done that much work. If time is up, it stops at once, and the rest
  /// may then overlap what was done.
  Exploration explore(Subproblem subproblem, Finding best, std::uint64_t budget);

 private:
  /// A cell on the path of the enumeration.
  struct Ancestor {
    std::size_t decided = 0;
    Subproblem::Summary summary;
    std::vector<lp::Bounds> ranges;
  };

  [[nodiscard]] Needs needs() const override { return {.inner_cells = true, .geometry = true}; }
  Next enter(CellView& cell) override;
  Next leaf(Region& region) override;

  [[nodiscard]] bool matters(double bound) const { return question_.matters(bound, done_.best); }
  bool count_work(std::uint64_t work);
  bool move_to_box(const Subproblem& subproblem);
  [[nodiscard]] double relative_size(const Subproblem::Summary& summary) const;
  [[nodiscard]] bool can_relax() const;
  [[nodiscard]] bool is_worth_halving(Subproblem& subproblem) const;
  bool relax(Subproblem::Summary& summary, const LinearBounds::Cell& cell, std::size_t steps);
  void probe(std::span<const double> point);
  void merge_answer(const std::function<Finding()>& ask);
  void explore_box(Subproblem subproblem);
  void enumerate(Subproblem subproblem);
  void prepare_search();
  void hand_back_forks();
  Next check_conditions(const CellView& cell);

  Question& question_;
  Question::Traits traits_;
  Poll poll_;
  std::size_t hidden_;  ///< the neurons before those of the conditions
  std::vector<Alternative> alternatives_;
  Relaxation relaxation_;
  std::optional<RegionLocator> locator_;

  // About the call of `explore`.
  Exploration done_;
  std::uint64_t budget_ = 0;
  std::uint64_t polled_work_ = 0;
  std::uint64_t visited_ = 0;
  bool is_late_ = false;
  SignVector examined_;  ///< the last region
  Domain box_;

  // The search is kept for as long as its box and its thresholds stay.
  Domain searched_box_;
  std::vector<double> searched_thresholds_;
  std::optional<Network> searched_network_;
  std::unique_ptr<RegionSearch> search_;

  // About the run of that search.
  Subproblem running_;
  std::vector<Ancestor> path_;
  SignVector path_signs_;
  SignVector region_;
  std::size_t cuts_in_region_ = 0;
};

}  // namespace dualgraph
