// Both files are sorted by pattern, so each rank joins a slice of the earlier graph's regions with
// the later graph in one pass. That map of ids keeps the order, so edges join in one pass too, once
// their far ends have been translated by the ranks that hold them.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/graphs/edge_reader.hpp"
#include "parallel/delivery.hpp"
#include "results/graph_rows.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

constexpr std::uint64_t lost_id = std::numeric_limits<std::uint64_t>::max();

constexpr std::uint64_t rows_per_report = 1 << 12;

class GraphJoin {
 public:
  GraphJoin(const Job& job, const GraphReader& before, const GraphReader& after)
      : job_(job),
        ranks_(job.ranks()),
        advance_(job.watch({"joined", "regions and edges"},
                           before.header().regions + before.header().edges, ranks_.size())),
        before_(before),
        after_(after),
        blocks_(ranks_, before.header().regions) {
    ranks_.together([&] { join_regions(); });
  }

  [[nodiscard]] std::uint64_t kept_regions() const {
    return ranks_.sum(new_ids_.size() - std::ranges::count(new_ids_, lost_id));
  }

  std::uint64_t kept_edges() {
    EdgeReader old_edges(job_, before_, own_);
    EdgeReader new_edges(job_, after_, {first_new_id_, after_.header().regions - first_new_id_});
    std::uint64_t kept = 0;
    for (std::size_t at = 0; old_edges.next();) {
      const std::vector<Ends> batch = with_new_ids(old_edges.batch());
      auto next = batch.begin();
      for (bool has_more = true; has_more;) {
        const EdgeBatch& known = new_edges.batch();
        while (next != batch.end() && at < known.size()) {
          const Ends edge(known.sources[at], known.targets[at]);
          kept += edge == *next ? 1 : 0;
          edge < *next ? void(++at) : void(++next);
        }
        const bool needs_more = next != batch.end();
        at = needs_more ? 0 : at;
        has_more = new_edges.next_if(needs_more);
      }
    }
    return ranks_.sum(kept);
  }

 private:
  using Ends = std::pair<RegionId, RegionId>;

  void join_regions() {
    RegionRows old_rows(before_, own_);
    if (old_rows.is_done()) {
      return;
    }
    first_new_id_ = first_region_from(after_, old_rows.pattern());
    RegionRows new_rows(after_, {first_new_id_, after_.header().regions - first_new_id_});
    for (; !old_rows.is_done(); old_rows.advance()) {
      while (!new_rows.is_done() &&
             std::ranges::lexicographical_compare(new_rows.pattern(), old_rows.pattern())) {
        new_rows.advance();
      }
      const bool is_kept =
          !new_rows.is_done() && std::ranges::equal(new_rows.pattern(), old_rows.pattern());
      new_ids_.push_back(is_kept ? new_rows.id() : lost_id);
      if (new_ids_.size() % rows_per_report == 1) {
        advance_(rows_per_report);
      }
    }
  }

  /// Collective. Those of the edges whose ends are both kept.
  [[nodiscard]] std::vector<Ends> with_new_ids(const EdgeBatch& edges) const {
    const std::vector<RegionId> far_ends = ask_owners<RegionId>(
        ranks_, edges.targets, 1, [&](RegionId region) { return blocks_.owner(region); },
        [&](RegionId region, auto& ids) { ids.push_back(new_ids_[region - own_.first]); });
    return ranks_.together([&] {
      std::vector<Ends> kept;
      for (std::size_t at = 0; at < edges.size(); ++at) {
        const Ends ends(new_ids_[edges.sources[at] - own_.first], far_ends[at]);
        if (ends.first != lost_id && ends.second != lost_id) {
          kept.push_back(ends);
        }
      }
      advance_(edges.size());
      return kept;
    });
  }

  const Job& job_;
  const Team& ranks_;
  Advance advance_;
  const GraphReader& before_;
  const GraphReader& after_;
  Blocks blocks_;
  RowRange own_ = blocks_.own();
  std::uint64_t first_new_id_ = 0;
  std::vector<std::uint64_t> new_ids_;  ///< of this rank's regions
};

/// Collective. The threads of a process share one reader, since HDF5 would make them open the file
/// one after another.
GraphReader open_once(const Team& ranks, const ResultSource& graph) {
  std::optional<GraphReader> own;
  ranks.together([&] {
    if (ranks.is_first_thread()) {
      own.emplace(graph.open());
    }
  });
  const std::span<const std::optional<GraphReader>> first =
      ranks.gather(std::span(&own, 1))[ranks.rank() - ranks.rank() % ranks.threads()];
  return ranks.together([&] { return *first.front(); });
}

void check_comparable(const GraphReader& first, const GraphReader& other) {
  const auto refuse = [&](std::string_view fault) {
    throw InputError(fmt::format("{}: {}", other.name(), fault));
  };
  if (!other.header().complete) {
    refuse("is only part of a graph");
  }
  if (first.network().inputs() != other.network().inputs() ||
      !std::ranges::equal(first.network().layers(), other.network().layers(), {}, &Layer::width,
                          &Layer::width)) {
    refuse(fmt::format("has another architecture than {}", first.name()));
  }
  if (first.domain() != other.domain()) {
    refuse(fmt::format("has another domain than {}", first.name()));
  }
  if (first.header().edge_mode != other.header().edge_mode) {
    refuse(fmt::format("has another edge mode than {}", first.name()));
  }
}

Turnover turnover(std::uint64_t before, std::uint64_t after, std::uint64_t kept) {
  return {after, kept, after - kept, before - kept};
}

void store_turnovers(Schema& group, std::span<const Turnover> turnovers) {
  for (const auto& [name, member] : {std::pair{"count", &Turnover::count},
                                     {"kept", &Turnover::kept},
                                     {"born", &Turnover::born},
                                     {"lost", &Turnover::lost}}) {
    std::vector<std::int64_t> column(turnovers.size());
    std::ranges::transform(turnovers, column.begin(), member);
    group.write(name, column);
  }
}

void store_comparison(Schema& root, std::span<const ResultSource> graphs,
                      const CompareResult& result) {
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    root["graphs"].attributes[std::to_string(index)] = Schema::Text{graphs[index].name, true};
  }
  store_turnovers(root["regions"], result.regions);
  if (!result.edges.empty()) {
    store_turnovers(root["edges"], result.edges);
  }
}

}  // namespace

CompareResult compare(const std::vector<ResultSource>& graphs, const CompareOptions& options,
                      const Context& context) {
  if (graphs.size() < 2) {
    throw InputError("compare needs at least two graphs");
  }
  return run_job(context, [&](const Job& job) {
    GraphReader before = open_once(job.ranks(), graphs[0]);
    for (const ResultSource& graph : graphs) {
      check_comparable(before, open_once(job.ranks(), graph));
    }
    ResultWriter writer(job, options.store, files_of(graphs));

    const bool has_edges = before.header().edge_mode != EdgeMode::none;
    CompareResult result{{turnover(0, before.header().regions, 0)},
                         std::vector(has_edges ? 1 : 0, turnover(0, before.header().edges, 0)),
                         {}};
    for (const ResultSource& graph : std::span(graphs).subspan(1)) {
      GraphReader after = open_once(job.ranks(), graph);
      GraphJoin join(job, before, after);
      result.regions.push_back(
          turnover(before.header().regions, after.header().regions, join.kept_regions()));
      if (has_edges) {
        result.edges.push_back(
            turnover(before.header().edges, after.header().edges, join.kept_edges()));
      }
      before = std::move(after);
    }
    writer.begin("compare", [&](Schema& root) { store_comparison(root, graphs, result); });
    result.datasets = writer.commit();
    return result;
  });
}

}  // namespace dualgraph
