#include "analysis/write_graph.hpp"

#include "analysis/stopwatch.hpp"
#include "graph/rows.hpp"

namespace dualgraph {
namespace {

class BatchWriter {
 public:
  BatchWriter(const DistributedGraph& graph, GraphWriter& writer, RegionDetails& details,
              const std::function<void(double)>& show_progress)
      : graph_(graph), writer_(writer), details_(details), show_progress_(show_progress) {}

  void write(const RegionBatch& batch) {
    details_.write(writer_, batch);
    count(batch.rows);
  }

  void write(const EdgeBatch& batch) {
    if (needs_wide_ids(graph_.regions())) {
      write_as(batch, wide_pairs_);
    } else {
      write_as(batch, narrow_pairs_);
    }
    count(batch.rows);
  }

 private:
  template <class Id>
  void write_as(const EdgeBatch& batch, std::vector<Id>& pairs) {
    graph_.ranks().together([&] {
      pairs.resize(2 * batch.sources.size());
      for (std::size_t edge = 0; edge < batch.sources.size(); ++edge) {
        pairs[2 * edge] = static_cast<Id>(batch.sources[edge]);
        pairs[2 * edge + 1] = static_cast<Id>(batch.targets[edge]);
      }
    });
    writer_.write_edges(batch.rows, std::span<const Id>(pairs), batch.neurons);
  }

  void count(std::span<const RowRange> rows) {
    own_rows_ += rows_in(rows);
    const Communicator& ranks = graph_.ranks();
    const double share = static_cast<double>(ranks.sum(own_rows_)) /
                         static_cast<double>(graph_.regions() + graph_.edges());
    ranks.together([&] {
      if (ranks.is_root()) {
        show_progress_(share);
      }
    });
  }

  const DistributedGraph& graph_;
  GraphWriter& writer_;
  RegionDetails& details_;
  const std::function<void(double)>& show_progress_;
  std::uint64_t own_rows_ = 0;
  std::vector<std::uint32_t> narrow_pairs_;
  std::vector<std::uint64_t> wide_pairs_;
};

}  // namespace

WriteReport write_graph(const DistributedGraph& graph, GraphWriter& writer, RegionDetails& details,
                        const std::function<void(double)>& show_progress) {
  BatchWriter batches(graph, writer, details, show_progress);
  stream_regions(
      graph, [&](const RegionBatch& batch) { batches.write(batch); }, details.row_bytes());
  WriteReport report;
  if (graph.edges() > 0) {
    Stopwatch watch;
    report.degree_deviation = stream_edges(graph, [&](const EdgeBatch& batch) {
      report.resolve_seconds += watch.lap();
      batches.write(batch);
      watch.lap();
    });
  }
  return report;
}

}  // namespace dualgraph
