// Finds and writes the regions' witnesses, measures and geometry, a batch at a time.
#pragma once

#include "graph/rows.hpp"
#include "jobs/geometry/held_details.hpp"
#include "jobs/geometry/list_rows.hpp"
#include "search/visitor.hpp"

namespace dualgraph {

class DetailWriter final : Visitor {
 public:
  /// It finds what the header asks for. `held.complete` must have been called. All must outlive
  /// this.
  DetailWriter(const Team& ranks, ResultWriter& writer, const Problem& problem,
               const GraphHeader& header, HeldDetails& held);

  /// What a region's details add to its row. They take long to find, so they may count for more
  /// than their size, which keeps the rounds short.
  [[nodiscard]] std::size_t row_bytes() const;

  /// Collective. A rank's batches must ascend, and hold all its regions. It reports one step of
  /// progress for each region, if there are details.
  void write(const RegionBatch& batch, const Advance& advance);

 private:
  struct Columns {
    std::vector<double> measure_rows = {};
    std::vector<double> weights = {};
    std::vector<double> biases = {};

    ListRows vertex_lists = {};
    std::vector<std::uint64_t> vertex_ids = {};
    std::vector<RowRange> new_vertices = {};
    std::vector<double> points = {};

    ListRows facet_lists = {};
    std::vector<double> normals = {};
    std::vector<double> offsets = {};
    std::vector<std::int32_t> neurons = {};
  };

  Next leaf(Region& region) override;
  void add_measures(Region& region, std::size_t index);
  void add_lists(Region& region, std::size_t index, RegionId row);
  void write_measures(std::span<const RowRange> rows);
  void write_geometry(std::span<const RowRange> rows);

  const Team& ranks_;
  ResultWriter& writer_;
  const Problem& problem_;
  GraphHeader header_;
  HeldDetails& held_;
  MeasureRow measure_row_;
  Region region_;
  Columns columns_;
  const Advance* advance_ = nullptr;
  std::span<const Stretch> stretches_;  ///< from that of the next region on
  std::size_t done_in_stretch_ = 0;
};

}  // namespace dualgraph
