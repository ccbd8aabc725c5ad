// The samples' vectors of Betti numbers, which stand in for diagrams with 3 or 4 inputs. There are
// few distinct vectors, so each rank has them all.
#pragma once

#include <span>
#include <vector>

#include "jobs/expressivity/study.hpp"
#include "topology/spread.hpp"

namespace dualgraph {

class BettiSpace {
 public:
  /// Collective.
  BettiSpace(const Job& job, const Study& study, const Samples& own);

  /// By dimension.
  [[nodiscard]] std::vector<ExpressivityResult::Distribution> distributions() const;
  /// Collective. Under the L1 distance, for each of several sets of samples.
  [[nodiscard]] std::vector<SpreadCurve> spreads(std::span<const std::vector<bool>> sets,
                                                 std::uint64_t seed) const;

 private:
  const Job& job_;
  std::vector<std::vector<std::int32_t>> kinds_;  ///< the distinct vectors, ascending
  std::vector<std::size_t> kind_of_;              ///< by sample
};

}  // namespace dualgraph
