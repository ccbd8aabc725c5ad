// Each rank loads an equal part of the shards' runs, as if its own search had found them.

#include <fmt/format.h>

#include <optional>

#include "core/about.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "graph/hamming.hpp"
#include "jobs/build/memory_plan.hpp"
#include "jobs/build/write_graph.hpp"
#include "jobs/shards/shard_file.hpp"
#include "jobs/shards/shard_set.hpp"
#include "parallel/for_each.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph {
namespace {

struct FiledRun {
  std::size_t file = 0;
  ShardRun run;
};

/// Runs a step that reads a shard, and blames the file for its failure.
template <class Read>
auto about_shard(const std::string& file, const Read& read) {
  return about(file + ": is unfinished or damaged", read);
}

Shard shard_in(const GraphReader& file) {
  const std::optional<Shard> shard = file.header().shard;
  if (!shard) {
    throw InputError(fmt::format("{}: is a graph, but not a shard", file.name()));
  }
  return *shard;
}

ShardOrigin origin_of(const GraphReader& file) {
  return about_shard(file.name(), [&] { return ShardFile(file.root()).origin(); });
}

/// Returns the origin of `other`.
ShardOrigin check_same_job(const GraphReader& first, ShardOrigin first_origin,
                           const GraphReader& other) {
  const SameAsFirst require{other.name(), first.name()};
  require(shard_in(other).count == shard_in(first).count, "number of shards");
  require(other.network() == first.network(), "network");
  require(other.domain() == first.domain(), "domain");
  require(other.header().edge_mode == first.header().edge_mode, "edge mode");
  require(other.header().has_witnesses == first.header().has_witnesses, "setting of `witnesses`");
  require(other.header().has_measures == first.header().has_measures, "setting of `measures`");
  require(other.header().metric == first.header().metric, "setting of `metric`");
  const ShardOrigin origin = origin_of(other);
  require(origin.method == first_origin.method, "method");
  require(other.root().text("program_version") == first.root().text("program_version"),
          "program version");
  require(origin.split == first_origin.split, "split into shards");
  return origin;
}

struct ShardSurvey {
  std::vector<FiledRun> runs;  ///< of all files, file by file
  // Whether any shard asks for it.
  bool compact = false;
  bool geometry = false;
  bool half_spaces = false;
};

/// Collective. Throws InputError unless these are all the shards of one job, once each. `first` has
/// read the first of them.
ShardSurvey survey_shards(const Job& job, const GraphReader& first,
                          std::span<const ResultSource> files) {
  const Team& ranks = job.ranks();
  std::vector<Shard> shards;
  std::vector<FiledRun> runs;
  ShardSurvey seen;
  ranks.together([&] {
    shard_in(first);
    const ShardOrigin origin = origin_of(first);
    const RowRange own = own_rows(ranks, files.size());
    for (std::size_t file = own.first; file < own.first + own.count; ++file) {
      job.check_stop();
      const GraphReader reader(files[file].open());
      seen.compact |= check_same_job(first, origin, reader).is_compact;
      seen.geometry |= reader.header().has_geometry;
      seen.half_spaces |= reader.header().has_half_spaces;
      shards.push_back(shard_in(reader));
      for (const ShardRun& run :
           about_shard(reader.name(), [&] { return ShardFile(reader.root()).runs(); })) {
        runs.push_back({file, run});
      }
    }
  });
  check_each_once(ranks, shards, files);
  return {ranks.concatenate<FiledRun>(runs).items, ranks.any(seen.compact),
          ranks.any(seen.geometry), ranks.any(seen.half_spaces)};
}

/// A rank takes consecutive runs, so that it opens few files.
std::vector<FiledRun> own_runs(const Team& ranks, std::span<const FiledRun> all) {
  std::uint64_t regions = 0;
  for (const FiledRun& filed : all) {
    regions += filed.run.regions.count;
  }
  const RowRange part = own_rows(ranks, regions);
  std::vector<FiledRun> own;
  std::uint64_t start = 0;
  for (const FiledRun& filed : all) {
    if (part.holds(start)) {
      own.push_back(filed);
    }
    start += filed.run.regions.count;
  }
  return own;
}

class MergeJob {
 public:
  MergeJob(const Job& job, std::span<const ResultSource> shards, const MergeOptions& options)
      : job_(job),
        shards_(shards),
        first_(ranks_.together([&] { return GraphReader(shards.front().open()); })),
        runs_(take_runs(survey_shards(job, first_, shards), options)),
        writer_(job, options.store, files_of(shards)),
        memory_(plan_memory(
            ranks_,
            {.memory = options.memory, .scratch = options.scratch, .store = options.store})) {}

  MergeResult run() {
    if (header_.has_geometry) {
      check_details(job_, first_.problem(), header_);
      require_room();
    }
    DistributedGraph graph(ranks_, ranks_.together([&] { return load_runs(); }),
                           memory_.round_bytes);
    if (first_.header().edge_mode == EdgeMode::hamming) {
      graph = DistributedGraph(
          ranks_,
          find_hamming_neighbours(
              graph, job_.watch({"flipped", "regions' bits"}, graph.regions(), ranks_.size())),
          memory_.round_bytes);
    }
    write_graph(job_, graph, writer_, first_.problem(), header_, {.copies_witnesses = true});
    if (header_.has_witnesses) {
      copy_witnesses(graph);
    }
    const bool has_edges = header_.edge_mode != EdgeMode::none;
    MergeResult result{graph.regions(), has_edges ? std::optional(graph.edges()) : std::nullopt,
                       header_.edge_mode, writer_.commit()};
    writer_.sync();  // The shards may be deleted next.
    return result;
  }

 private:
  /// Also settles what the graph is to hold.
  std::vector<FiledRun> take_runs(const ShardSurvey& survey, const MergeOptions& options) {
    const GraphHeader& shard = first_.header();
    const bool has_half_spaces = options.half_spaces || survey.half_spaces;
    header_ = {.edge_mode = shard.edge_mode,
               .has_witnesses = shard.has_witnesses,
               .has_measures = shard.has_measures,
               .is_compact = options.compact || survey.compact,
               .has_geometry = options.geometry || survey.geometry || has_half_spaces,
               .has_half_spaces = has_half_spaces,
               .metric = shard.metric};
    return own_runs(ranks_, survey.runs);
  }

  /// Checks, before any work, that there is room for the datasets whose size is already known.
  void require_room() {
    std::uint64_t regions = 0;
    for (const FiledRun& filed : runs_) {
      regions += filed.run.regions.count;
    }
    GraphHeader header = header_;
    header.regions = ranks_.sum(regions);
    Schema details;
    lay_out_details(details, first_.problem(), header, {});
    writer_.require_room(details.bytes());
  }

  /// Keeps one file open at a time.
  template <class Read>
  void with_file(const FiledRun& filed, const Read& read) {
    job_.check_stop();
    about_shard(shards_[filed.file].name, [&] {
      if (!open_file_ || open_index_ != filed.file) {
        open_file_ = std::make_unique<ShardFile>(shards_[filed.file].open());
        open_index_ = filed.file;
      }
      read(*open_file_);
    });
  }

  RegionStore load_runs() {
    RegionStore store(first_.network().bits(), memory_.budget_or_null());
    for (const FiledRun& filed : runs_) {
      const std::size_t index = store.size();
      with_file(filed, [&](const ShardFile& file) { file.load(filed.run, store); });
      const SignView pattern = store.patterns()[index];
      first_patterns_.emplace_back(pattern.begin(), pattern.end());
    }
    return store;
  }

  [[nodiscard]] RegionId first_id_of(std::size_t run, const DistributedGraph& graph) const {
    const auto place = graph.first_patterns().floor(first_patterns_[run], 0, graph.run_count(), 0);
    return graph.own_run(place.value())->first_id;
  }

  /// Each rank copies one block in each round.
  void copy_witnesses(const DistributedGraph& graph) {
    std::optional<CheckedBlocks<double>> blocks;
    RowRange rows;
    for (std::size_t run = 0; ranks_.max(runs_.size() - run) > 0;) {
      std::vector<double> points;
      rows = {rows.first + rows.count, 0};
      ranks_.together([&] {
        if (run == runs_.size()) {
          return;
        }
        with_file(runs_[run], [&](const ShardFile& file) {
          if (!blocks) {
            blocks.emplace(file.witnesses(runs_[run].run));
            rows.first = first_id_of(run, graph);
          }
          points = blocks->next();
          rows.count = points.size() / blocks->width();
          if (blocks->rest().count == 0) {
            blocks.reset();
            ++run;
          }
        });
      });
      writer_.write("regions/witness", rows, points);
    }
  }

  const Job& job_;
  const Team& ranks_ = job_.ranks();
  std::span<const ResultSource> shards_;
  GraphReader first_;
  GraphHeader header_;
  std::vector<FiledRun> runs_;              ///< this rank's
  std::vector<SignVector> first_patterns_;  ///< of those runs
  ResultWriter writer_;
  MemoryPlan memory_;
  std::unique_ptr<ShardFile> open_file_;
  std::size_t open_index_ = 0;
};

}  // namespace

MergeResult merge(const std::vector<ResultSource>& shards, const MergeOptions& options,
                  const Context& context) {
  if (shards.empty()) {
    throw InputError("there are no shards to merge");
  }
  return run_job(context, [&](const Job& job) {
    require_shared_store(job, options.store);
    return MergeJob(job, shards, options).run();
  });
}

}  // namespace dualgraph
