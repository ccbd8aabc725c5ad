// The metric space of the samples' diagrams in one dimension. Equal diagrams are one kind, and each
// rank keeps the distances from some of the kinds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jobs/expressivity/study.hpp"
#include "parallel/for_each.hpp"
#include "topology/spread.hpp"

namespace dualgraph {

/// Everything here is collective, and gives the same numbers for any number of ranks.
class DiagramSpace {
 public:
  DiagramSpace(const Job& job, const Study& study, const Samples& own,
               Diagram NetworkSample::* dimension);

  /// For each of several sets of samples.
  [[nodiscard]] std::vector<SpreadCurve> spreads(std::span<const std::vector<bool>> sets,
                                                 std::uint64_t seed) const;
  /// With a row and a column for each sample.
  void write_matrix(ResultWriter& writer, const std::string& dataset) const;

 private:
  void measure(const Job& job, std::span<const Diagram> kinds, Order order);
  [[nodiscard]] std::span<const double> row(std::size_t kind) const {
    return std::span(distances_).subspan((kind - own_kinds_.first) * kinds_, kinds_);
  }

  const Team& ranks_;
  std::vector<std::size_t> kind_of_;  ///< by sample
  std::size_t kinds_ = 0;
  RowRange own_kinds_;
  std::vector<double> distances_;
};

}  // namespace dualgraph
