// What the branch-and-bound is asked: the region in which some score is highest. A range scores an
// output, a Lipschitz constant a norm, a nearest class minus a distance, and a property a witness.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "arrangement/locator.hpp"
#include "region/region.hpp"

namespace dualgraph {

/// The best result among the regions examined so far.
struct Finding {
  double score = -lp::infinity;  ///< the region of `pattern` reaches it
  double upper = -lp::infinity;  ///< none of the regions goes beyond it
  SignVector pattern = {};
  std::vector<double> point = {};  ///< where that is, rounded, if the question has such a place
  std::size_t label = 0;           ///< whatever else the question must remember

  static auto fields_of(auto& self) {
    return std::tie(self.score, self.upper, self.pattern, self.point, self.label);
  }
  [[nodiscard]] bool exists() const { return !pattern.empty(); }

  /// Of equal scores, that of the first pattern stays.
  void merge(const Finding& other) {
    const double highest = std::max(upper, other.upper);
    if (other.exists() &&
        (!exists() || other.score > score || (other.score == score && other.pattern < pattern))) {
      *this = other;
    }
    upper = highest;
  }
};

/// The numbers of some outputs, all of which must be above their thresholds. A question's
/// conditions are met if any one of its alternatives is.
using Alternative = std::vector<std::uint32_t>;

/// Each rank has its own. No answer may depend on what it was asked before.
class Question {
 public:
  struct Traits {
    bool relaxes = true;  ///< bounds on its conditions may be worth their cost
    bool bisects = true;  ///< a region may be met more than once
    /// Any finding will do, though some are better, so the likeliest box is searched first.
    bool takes_any = false;
    bool ends_in_copy = false;    ///< as in `LinearBounds`
    std::uint64_t cell_cost = 0;  ///< of `bound_on_cell`, in about microseconds
  };

  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;
  virtual ~Question() = default;

  /// Its outputs are the conditions: an input can beat the best only if all outputs of some
  /// alternative are above their thresholds there. An empty alternative always holds.
  [[nodiscard]] virtual const Network& network() const = 0;
  [[nodiscard]] virtual const Domain& domain() const = 0;
  [[nodiscard]] virtual std::vector<Alternative> alternatives() const { return {{}}; }
  /// One for each output, or none if there are no conditions yet.
  [[nodiscard]] virtual std::vector<double> thresholds(const Finding& /*best*/) const { return {}; }
  [[nodiscard]] virtual Traits traits() const { return {}; }

  /// Whether inputs that score at most `bound` can change the answer.
  [[nodiscard]] virtual bool matters(double bound, const Finding& best) const {
    return bound > best.upper;
  }
  /// Shrinks a box. It keeps all inputs that matter, and some room around them.
  virtual void narrow(Domain& /*box*/, const Finding& /*best*/) const {}
  /// Bounds the score in a box, given that no alternative has all its outputs above `highest`.
  [[nodiscard]] virtual double bound_on_box(const Domain& /*box*/, double /*highest*/) const {
    return lp::infinity;
  }
  /// The cell may lie in a part of the domain. It is no use to prove more than `matters` asks.
  virtual double bound_on_cell(CellView& /*cell*/, const Finding& /*best*/) { return lp::infinity; }
  /// A guess at the score of a point, at which the best alternative's least output is `level`.
  [[nodiscard]] virtual double guess_score(std::span<const double> /*point*/, double level) const {
    return level;
  }

  /// The next point to probe before the search starts. That goes on until there is a finding.
  virtual std::optional<std::vector<double>> first_point(std::size_t /*tried*/) { return {}; }
  /// Is called before a run of ascending patterns. Without `bisects`, no two runs overlap.
  virtual void begin_run() {}
  /// The score of a whole region, or nothing if that does not matter.
  virtual Finding examine(SignView pattern, const Finding& best) = 0;
  /// The same for the region in which the locator has just found a point. If examining the region
  /// is slow, it may score just the point.
  virtual Finding probe(std::span<const double> /*point*/, SignView pattern,
                        RegionLocator& /*locator*/, const Finding& best) {
    return examine(pattern, best);
  }

  /// Long steps call this now and then, and let its exceptions pass.
  std::function<void()> poll = [] {};

 protected:
  Question() = default;
};

}  // namespace dualgraph
