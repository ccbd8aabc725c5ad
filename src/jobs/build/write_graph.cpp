#include "jobs/build/write_graph.hpp"

#include <algorithm>

#include "jobs/build/compact_advice.hpp"
#include "jobs/build/cost_model.hpp"
#include "parallel/stopwatch.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

/// Adds a row to each of its columns for each region.
struct DetailColumns final : Visitor {
  DetailColumns(const GraphHeader& its_header, const Advance& on_row)
      : header(its_header), advance(on_row) {}

  [[nodiscard]] Needs needs() const override { return {.geometry = true}; }

  Next leaf(Region& region) override {
    if (header.has_witnesses) {
      std::ranges::copy(region.interior_point(), std::back_inserter(witnesses));
    }
    if (header.has_measures) {
      const Measures measures = region.measures();
      bounded.push_back(measures.is_bounded ? 1 : 0);
      radii.push_back(measures.inradius);
      centres.insert(centres.end(), measures.centre.begin(), measures.centre.end());
      norms.push_back(measures.jacobian_norm);
      volumes.push_back(measures.volume.value_or(0));
    }
    advance(1);
    return Next::proceed;
  }

  const GraphHeader& header;
  const Advance& advance;
  std::vector<double> witnesses;
  std::vector<std::uint8_t> bounded;
  std::vector<double> radii;
  std::vector<double> centres;
  std::vector<double> norms;
  std::vector<double> volumes;
};

/// The bytes that a region's details add to its row. Measures take long to find, so they count for
/// more than their size, which keeps the rounds short.
std::size_t detail_bytes(const GraphHeader& header, const Domain& domain) {
  constexpr std::size_t measure_bytes = 1024;
  const std::size_t point_bytes = sizeof(double) * domain.inputs();
  return (header.has_witnesses ? point_bytes : 0) +
         (header.has_measures ? point_bytes + measure_bytes : 0);
}

class BatchWriter {
 public:
  BatchWriter(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
              const Problem& problem, const GraphHeader& header)
      : job_(job), graph_(graph), writer_(writer), problem_(problem), header_(header) {}

  void write(const RegionBatch& batch) {
    // With witnesses or measures, a round may take minutes.
    const auto add_share = [&](ProgressReport& now) {
      now = progress_at(std::min(regions_done_ + now.count, graph_.regions() - 1), 0);
    };
    write_regions(ranks_, writer_, problem_, header_, batch, region_,
                  job_.watch({}, ranks_.size(), add_share));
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

  /// A region may take a million times as long as an edge, so the share is one of time.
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
  const Problem& problem_;
  const GraphHeader& header_;
  Region region_{problem_.network, problem_.domain};
  Stopwatch watch_{ranks_};
  Stopwatch edge_watch_{ranks_};
  std::uint64_t regions_done_ = 0;
  std::uint64_t edges_done_ = 0;
  std::vector<std::uint32_t> narrow_pairs_;
  std::vector<std::uint64_t> wide_pairs_;
};

}  // namespace

void write_regions(const Team& ranks, ResultWriter& writer, const Problem& problem,
                   const GraphHeader& header, const RegionBatch& batch, Region& region,
                   const Advance& advance) {
  writer.write("regions/nsv", batch.rows, batch.patterns);
  if (!header.has_witnesses && !header.has_measures) {
    return;
  }
  DetailColumns columns(header, advance);
  ranks.together([&] {
    const std::size_t width = bytes_for(problem.network.neurons());
    const std::size_t words = words_for(problem.network.neurons());
    std::vector<Word> patterns(rows_in(batch.rows) * words);
    for (std::size_t row = 0; row * words < patterns.size(); ++row) {
      unpack(std::span(batch.patterns).subspan(row * width, width),
             std::span(patterns).subspan(row * words, words));
    }
    visit_listed(region, PatternList(patterns, words), columns);
  });
  if (header.has_witnesses) {
    writer.write("regions/witness", batch.rows, columns.witnesses);
  }
  if (header.has_measures) {
    writer.write("regions/bounded", batch.rows, columns.bounded);
    writer.write("regions/inradius", batch.rows, columns.radii);
    writer.write("regions/centre", batch.rows, columns.centres);
    writer.write("regions/jacobian_norm", batch.rows, columns.norms);
    if (has_volumes(problem.domain)) {
      writer.write("regions/volume", batch.rows, columns.volumes);
    }
  }
}

WriteReport write_graph(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                        const Problem& problem, GraphHeader header, Details details) {
  const JumpRows jumps = header.is_compact ? place_jumps(graph) : JumpRows();
  header.regions = graph.regions();
  header.edges = graph.edges();
  header.jumps = jumps.total;
  begin_graph_or_advise(writer, problem, header, graph);
  header.has_witnesses = header.has_witnesses && details.witnesses;
  header.has_measures = header.has_measures && details.measures;

  BatchWriter batches(job, graph, writer, problem, header);
  stream_regions(
      graph, [&](const RegionBatch& batch) { batches.write(batch); },
      detail_bytes(header, problem.domain));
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
