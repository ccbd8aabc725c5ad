#include "jobs/build/write_graph.hpp"

#include <algorithm>

#include "jobs/build/compact_advice.hpp"
#include "jobs/build/cost_model.hpp"
#include "jobs/geometry/detail_writer.hpp"
#include "parallel/stopwatch.hpp"

namespace dualgraph {
namespace {

class BatchWriter {
 public:
  BatchWriter(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
              const GraphHeader& header)
      : job_(job), graph_(graph), writer_(writer), header_(header) {}

  void write(const RegionBatch& batch, DetailWriter& details) {
    // With details, a round may take minutes.
    const auto add_share = [&](ProgressReport& now) {
      now = progress_at(std::min(regions_done_ + now.count, graph_.regions() - 1), 0);
    };
    writer_.write("regions/nsv", batch.rows, batch.patterns);
    details.write(batch, job_.watch({}, ranks_.size(), add_share));
    regions_done_ += ranks_.sum(rows_in(batch.rows));
    edge_watch_.lap();
    end_round();
  }

  void write(const EdgeBatch& batch) {
    if (header_.listed_edges() > 0) {
      needs_wide_ids(graph_.regions()) ? write_as(batch, wide_pairs_)
                                       : write_as(batch, narrow_pairs_);
    }
    edges_done_ += ranks_.sum(batch.covered);
    end_round();
  }

  void write_facets(const RegionBatch& batch) {
    writer_.write("regions/facets", batch.rows, batch.patterns);
    end_round();
  }

 private:
  template <class Id>
  void write_as(const EdgeBatch& batch, std::vector<Id>& pairs) {
    ranks_.together([&] {
      pairs.resize(2 * batch.sources.size());
      for (std::size_t edge = 0; edge < batch.sources.size(); ++edge) {
        pairs[2 * edge] = static_cast<Id>(batch.sources[edge]);
        pairs[2 * edge + 1] = static_cast<Id>(batch.targets[edge]);
      }
    });
    writer_.write(header_.is_compact ? "edges/jumps" : "edges/pairs", batch.rows, pairs);
    if (!header_.is_compact) {
      writer_.write("edges/neuron", batch.rows, batch.neurons);
    }
  }

  void end_round() const {
    ranks_.together([&] {
      job_.check_stop();
      job_.report(progress_at(regions_done_, edges_done_));
    });
  }

  /// A region may take a million times as long as an edge, so the share is estimated from times and
  /// not from counts.
  [[nodiscard]] ProgressReport progress_at(std::uint64_t regions, std::uint64_t edges) const {
    const double seconds = watch_.seconds();
    const double per_region = seconds / static_cast<double>(std::max<std::uint64_t>(regions, 1));
    const double per_edge = edges > 0 ? edge_watch_.seconds() / static_cast<double>(edges)
                                      : seconds_per_edge / ranks_.size();
    const double left = static_cast<double>(graph_.regions() - regions) * per_region +
                        static_cast<double>(graph_.edges() - edges) * per_edge;
    return {"writing", "regions", graph_.regions(), seconds, seconds / (seconds + left)};
  }

  const Job& job_;
  const DistributedGraph& graph_;
  const Team& ranks_ = graph_.ranks();
  ResultWriter& writer_;
  const GraphHeader& header_;
  Stopwatch watch_{ranks_};
  Stopwatch edge_watch_{ranks_};
  std::uint64_t regions_done_ = 0;
  std::uint64_t edges_done_ = 0;
  std::vector<std::uint32_t> narrow_pairs_;
  std::vector<std::uint64_t> wide_pairs_;
};

}  // namespace

WriteReport write_graph(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                        const Problem& problem, GraphHeader header, Details details) {
  const JumpRows jumps = header.is_compact ? place_jumps(graph) : JumpRows();
  header.regions = graph.regions();
  header.edges = graph.edges();
  header.jumps = jumps.total;
  GraphHeader to_find = details.lay_out_copied ? GraphHeader() : header;
  to_find.has_witnesses = to_find.has_witnesses && !details.copies_witnesses;
  HeldDetails held = details.held ? std::move(*details.held)
                                  : HeldDetails(problem, to_find, graph.store().budget());
  held.complete(job, graph);
  begin_graph_or_advise(writer, problem, header, graph, [&](Schema& root) {
    details.lay_out_copied ? details.lay_out_copied(root)
                           : lay_out_details(root, problem, header, held.sizes());
  });

  BatchWriter batches(job, graph, writer, header);
  DetailWriter detail_writer(job.ranks(), writer, problem, to_find, held);
  stream_regions(
      graph, [&](const RegionBatch& batch) { batches.write(batch, detail_writer); },
      detail_writer.row_bytes());
  WriteReport report;
  Stopwatch watch(job.ranks());
  const auto take_edges = [&](const EdgeBatch& batch) {
    report.resolve_seconds += watch.lap();
    batches.write(batch);
    watch.lap();
  };
  if (header.has_facets()) {
    report.degree_deviation = stream_compact(
        graph, jumps, take_edges, [&](const RegionBatch& batch) { batches.write_facets(batch); });
  } else if (graph.edges() > 0) {
    report.degree_deviation = stream_edges(graph, take_edges);
  }
  return report;
}

}  // namespace dualgraph
