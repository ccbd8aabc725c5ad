// The main job: searches the regions, numbers them, and writes them with their edges.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "graph/hamming.hpp"
#include "jobs/build/compact_advice.hpp"
#include "jobs/build/memory_plan.hpp"
#include "jobs/build/parallel_search.hpp"
#include "jobs/build/size_guess.hpp"
#include "jobs/build/visitors.hpp"
#include "jobs/build/write_graph.hpp"
#include "jobs/shards/shard_file.hpp"
#include "jobs/shards/split.hpp"
#include "network/network.hpp"
#include "parallel/stopwatch.hpp"
#include "results/result_writer.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

/// The header of the file, without its counts of regions and edges.
GraphHeader header_of(const GraphOptions& options) {
  GraphHeader header{.edge_mode = options.edges,
                     .complete = !options.shard,
                     .shard = options.shard,
                     .is_compact = options.compact && !options.shard,
                     .metric = options.metric};
  choose_details(header, options);
  return header;
}

/// Whether the search finds the regions' details from its own cell. A checkpoint would not keep
/// them, and the Hamming pairs put the regions in another order.
bool finds_details_live(const GraphOptions& options, const Problem& problem) {
  return header_of(options).has_details() && has_vertices(problem.domain) && !options.checkpoint &&
         !options.shard && options.edges != EdgeMode::hamming;
}

std::unique_ptr<RegionSearch> search_for(const GraphOptions& options, const Problem& problem) {
  const Network& network = problem.network;
  const Domain& domain = problem.domain;
  if (!options.force) {
    refuse_if_hopeless(problem);
  }
  return options.method == Method::reference
             ? make_reference_search(network, domain)
             : make_search(network, domain, {.geometry = finds_details_live(options, problem)});
}

/// `efforts` has the threads of one MPI rank after another.
void add_up(std::span<const SearchEffort> efforts, BuildResult& summary) {
  std::vector<std::uint64_t> regions(efforts.size() / summary.threads);
  double total_seconds = 0;
  double longest_seconds = 0;
  for (std::size_t thread = 0; const SearchEffort& effort : efforts) {
    regions[thread++ / summary.threads] += effort.regions;
    summary.regions += effort.regions;
    summary.steals += effort.steals;
    summary.exact_decisions += effort.exact_decisions;
    total_seconds += effort.busy_seconds;
    longest_seconds = std::max(longest_seconds, effort.busy_seconds);
  }
  summary.ranks = static_cast<int>(regions.size());
  summary.fewest_regions = std::ranges::min(regions);
  summary.most_regions = std::ranges::max(regions);
  summary.balance = longest_seconds > 0 ? total_seconds / efforts.size() / longest_seconds : 1;
}

class BuildJob {
 public:
  /// Refuses bad input before the long work starts.
  BuildJob(const Job& job, const Problem& problem, const GraphOptions& options)
      : job_(job), problem_(problem), options_(options) {
    if (options.count_only && (options.witnesses || options.measures)) {
      throw InputError("witnesses and measures need an output file, and `count_only` writes none");
    }
    if (options.count_only && header_.has_geometry) {
      throw InputError("the geometry needs an output file, and `count_only` writes none");
    }
    check_details(job, problem, header_);
    if (!options.count_only) {
      require_shared_store(job, options.store);
      writer_.emplace(job, options.store, problem.files);
      writer_->require_room(stored_bytes(problem));
    }
    search_ = ranks_.together([&] { return search_for(options, problem_); });
    if (header_.has_geometry && options.store.file && !options.shard && !options.force) {
      ranks_.together([&] {
        if (ranks_.is_root()) {
          refuse_if_too_large(*options.store.file, problem, header_);
        }
      });
    }
    if (const std::optional<Shard> shard = options.shard) {
      split_ = ranks_.together([&] { return split_for_shard(*search_, problem_.network, *shard); });
    }
    memory_ = plan_memory(ranks_, options);
    if (options.checkpoint) {
      checkpoint_ =
          std::make_unique<Checkpoint>(job, options, problem, split_ && split_->has_stages);
    }
    summary_.threads = ranks_.threads();
    summary_.inputs = problem_.network.inputs();
    summary_.neurons = problem_.network.bits();
    summary_.domain = describe(problem_.domain);
    summary_.seconds.setup = phase_watch_.lap();
  }

  BuildResult run() {
    try {
      find_and_write();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::stopped) {
        throw;
      }
      if (!checkpoint_) {
        throw Error(
            error.kind(),
            fmt::format("{}; nothing was saved, since no `checkpoint` was given", error.what()));
      }
      throw Stopped(fmt::format("{}; the work is saved in {}, and the same command resumes it",
                                error.what(), options_.checkpoint->string()));
    }
    if (checkpoint_) {
      if (writer_) {
        writer_->sync();
      }
      checkpoint_->remove();
    }
    return finish();
  }

 private:
  void check_time_limit() const {
    if (time_limit_ && total_watch_.seconds() >= *time_limit_) {
      throw Error(ErrorKind::stopped, "stopped at the time limit");
    }
  }

  void find_and_write() {
    if (options_.count_only && !joins_hamming_pairs()) {
      find_regions(nullptr);
    } else {
      MemoryBudget* const budget = memory_.budget_or_null();
      RegionStore store(problem_.network.bits(), budget);
      if (finds_details_live(options_, problem_)) {
        held_.emplace(problem_, header_, budget);
      }
      find_regions(&store);
      const DistributedGraph graph = connect(std::move(store));
      if (writer_) {
        write(graph);
      }
    }
  }

  /// A shard leaves the pairs one bit apart to the merge, which has both regions of each.
  [[nodiscard]] bool joins_hamming_pairs() const {
    return options_.edges == EdgeMode::hamming && !options_.shard;
  }

  void find_regions(RegionStore* store) {
    const auto restored = checkpoint_ ? checkpoint_->restore(store) : Checkpoint::Restored{};
    summary_.resumed_regions = ranks_.sum(restored.regions);
    share_guess_.leave_out(summary_.resumed_regions);
    GraphBuilder builder(options_.edges == EdgeMode::exact, store, checkpoint_.get(),
                         held_ ? &*held_ : nullptr);
    SearchEffort effort = search_and_save(builder);
    search_.reset();
    if (builder.counts().regions == 0) {
      // Only the writing is left. It starts afresh each time, so a limit would stop it for ever.
      time_limit_.reset();
    }
    effort.regions += restored.regions;
    summary_.edges = builder.counts().edges + ranks_.sum(restored.edges);
    add_up(ranks_.gather(effort), summary_);
    if (summary_.regions == 0 && !options_.shard) {
      throw Error("the search found no region");
    }
    summary_.seconds.search = phase_watch_.lap();
  }

  /// The checkpoint is saved however the search ends.
  SearchEffort search_and_save(GraphBuilder& builder) {
    const std::vector<Prefix> prefixes = ranks_.together([&] {
      const auto all = split_ ? split_->prefixes : search_->starting_prefixes();
      return checkpoint_ ? checkpoint_->remaining(all) : all;
    });
    const auto on_poll = [&] {
      if (checkpoint_) {
        checkpoint_->save_if_due();
      }
      check_time_limit();
    };
    const auto save = [&] {
      if (checkpoint_) {
        ranks_.together([&] { checkpoint_->save(); });
      }
    };
    SearchEffort effort;
    try {
      effort = search_in_parallel(job_, *search_, prefixes, builder,
                                  {[&](const Tally& total) {
                                     show_search(total);
                                     warn_if_file_will_not_fit(builder);
                                   },
                                   on_poll});
    } catch (const Error&) {
      save();
      throw;
    }
    save();
    return effort;
  }

  DistributedGraph distribute(RegionStore store) {
    DistributedGraph graph(ranks_, std::move(store), memory_.round_bytes);
    graph.set_between_rounds([this] {
      ranks_.together([&] {
        job_.check_stop();
        check_time_limit();
      });
    });
    return graph;
  }

  DistributedGraph connect(RegionStore store) {
    DistributedGraph graph = distribute(std::move(store));
    if (joins_hamming_pairs()) {
      graph = distribute(find_hamming_neighbours(graph));
    }
    summary_.edges = graph.edges();
    summary_.seconds.resolve = phase_watch_.lap();
    return graph;
  }

  void write(const DistributedGraph& graph) {
    GraphHeader header = header_;
    WriteReport report;
    if (options_.shard) {
      header.regions = graph.regions();
      write_shard(job_, graph, *writer_, header,
                  {options_.method, split_->checksum, options_.compact}, problem_);
    } else {
      report = write_graph(job_, graph, *writer_, problem_, header, {std::move(held_)});
    }
    summary_.datasets = writer_->commit();
    summary_.degree_deviation = report.degree_deviation;
    summary_.seconds.resolve += report.resolve_seconds;
    summary_.seconds.write = phase_watch_.lap() - report.resolve_seconds;
  }

  BuildResult finish() {
    if (options_.edges != EdgeMode::exact && !joins_hamming_pairs()) {
      summary_.edges.reset();
    }
    if (options_.edges == EdgeMode::none || options_.shard) {
      summary_.degree_deviation.reset();
    } else {
      summary_.mean_degree =
          2 * static_cast<double>(*summary_.edges) / static_cast<double>(summary_.regions);
    }
    summary_.spilled = ranks_.any(memory_.budget && memory_.budget->has_spilled());
    summary_.seconds.total = total_watch_.seconds();
    summary_.seconds = ranks_.gather(summary_.seconds).front();
    return summary_;
  }

  void show_search(const Tally& total) {
    const double seconds = phase_watch_.seconds();
    const double share = share_guess_.share(total, seconds, ranks_.size());
    const bool details_follow = header_.has_details() && !held_;
    job_.report(
        {"found", "regions", total.count, seconds, share, details_follow ? "the search" : ""});
  }

  /// Says once, while there is time to start again, that a plain file is not going to fit.
  void warn_if_file_will_not_fit(const GraphCounter& counter) {
    // Asking a shared file system for its room is slow, so that is done once for each estimate.
    if (!may_warn_ || counter.counts().edges == 0 ||
        std::exchange(last_checked_total_, share_guess_.total()) == share_guess_.total()) {
      return;
    }
    const double regions = *share_guess_.total() + static_cast<double>(summary_.resumed_regions);
    if (const auto note = warning_about_room(*options_.store.file, problem_, header_,
                                             counter.counts().scaled_to(regions))) {
      may_warn_ = false;
      job_.note_at_once(*note);
    }
  }

  const Job& job_;
  const Team& ranks_ = job_.ranks();
  const Problem& problem_;
  const GraphOptions& options_;
  const GraphHeader header_ = header_of(options_);
  Stopwatch total_watch_{ranks_};
  Stopwatch phase_watch_{ranks_};
  std::optional<double> time_limit_ = options_.time_limit;
  ShareGuess share_guess_{problem_,
                          1 / static_cast<double>(options_.shard.value_or(Shard()).count)};
  std::optional<double> last_checked_total_;
  bool may_warn_ =
      options_.store.file && !options_.compact && !options_.shard && !options_.count_only;
  MemoryPlan memory_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::optional<ResultWriter> writer_;
  std::unique_ptr<RegionSearch> search_;
  std::optional<ShardSplit> split_;
  std::optional<HeldDetails> held_;
  BuildResult summary_;
};

}  // namespace

BuildResult build(const Problem& problem, const GraphOptions& options, const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  return run_job(context, [&](const Job& job) { return BuildJob(job, problem, options).run(); });
}

}  // namespace dualgraph
