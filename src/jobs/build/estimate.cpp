// What a build would find and cost, in less time than it would take.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <numeric>
#include <tuple>
#include <utility>

#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/boundary/boundary_size.hpp"
#include "jobs/boundary/chosen_classes.hpp"
#include "jobs/build/cost_model.hpp"
#include "jobs/build/parallel_search.hpp"
#include "jobs/build/size_guess.hpp"
#include "jobs/build/visitors.hpp"
#include "parallel/for_each.hpp"
#include "parallel/job.hpp"
#include "parallel/stopwatch.hpp"
#include "search/population.hpp"

namespace dualgraph {
namespace {

/// Independent populations, whose spread gives the interval.
constexpr std::size_t replicates = 8;
constexpr double student_t_for_95_percent = 2.365;
/// A member of a population is replayed at every step, and costs as much as 40 to 200 regions.
constexpr std::uint64_t regions_per_member = 200;
/// Enough to tell whether counting is cheaper than the populations.
constexpr std::size_t pilot_members = 24;
/// This many regions are counted before the pilot runs, so that it costs little compared to a
/// build.
constexpr std::uint64_t always_counted = 25'000;

struct Replicate {
  GraphSize size;      ///< without edges if none are wanted
  double seconds = 0;  ///< of the search
};

/// Stops each run after that many regions.
class LimitedCounter final : public GraphCounter {
 public:
  LimitedCounter(bool has_edges, std::uint64_t most, const Advance& advance)
      : GraphCounter(has_edges), most_(most), advance_(advance) {}

  void begin_run(const Prefix& /*prefix*/) override { end_ = counts().regions + most_; }

  Next leaf(Region& region) override {
    GraphCounter::leaf(region);
    advance_(0);
    return counts().regions == end_ ? Next::stop : Next::proceed;
  }

  Next wait_for(HeldBack /*held*/) override {
    advance_(0);
    return Next::proceed;
  }

 private:
  std::uint64_t most_;
  const Advance& advance_;
  std::uint64_t end_ = 0;
};

/// The time that this thread has spent on a core.
double processor_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Times a stretch of the real search in a subtree around each of a few sampled regions.
double seconds_per_region(RegionSearch& search, const std::vector<Prefix>& sample, EdgeMode edges,
                          const Advance& advance) {
  constexpr std::size_t stretches = 4;
  constexpr std::uint64_t stretch_regions = 1000;
  LimitedCounter counter(edges == EdgeMode::exact, stretch_regions, advance);
  const std::uint64_t found_before = search.regions_found();
  const double start = processor_seconds();
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    // A prefix that two regions of the sample share holds many regions, and is a typical one.
    const std::size_t index = sample.size() * (2 * stretch + 1) / (2 * stretches);
    Prefix prefix = sample[index];
    prefix.length =
        std::min(prefix.length, first_difference(prefix.signs, sample[index - index / 8].signs));
    search.run(prefix, counter);
  }
  return (processor_seconds() - start) / static_cast<double>(search.regions_found() - found_before);
}

Replicate run_replicate(RegionSearch& search, std::size_t neurons, PopulationOptions options,
                        EdgeMode edges, const Advance& advance) {
  options.on_cell = [&] { advance(1); };
  const Population population = grow_population(search, neurons, options);
  LimitedCounter counter(true, 1, advance);
  for (std::size_t at = 0; at < population.sample.size() && edges != EdgeMode::none; ++at) {
    search.run(population.sample[at], counter);
  }
  return {counter.counts().scaled_to(population.regions),
          population.regions * seconds_per_region(search, population.sample, edges, advance)};
}

/// Times the details that a build would find, and stops each run after a few regions or at a
/// deadline.
class DetailTimer final : public Visitor {
 public:
  DetailTimer(const Job& job, const Problem& problem, const GraphHeader& header)
      : job_(job), header_(header), held_(problem, header) {}

  [[nodiscard]] Needs needs() const override { return {.geometry = true}; }
  [[nodiscard]] double seconds_per_region() const { return seconds_ / std::max(timed_, 1); }
  [[nodiscard]] bool has_had_enough() const { return seconds_ > 2; }
  void begin_run(const Prefix& /*prefix*/) override { seen_ = 0; }

  Next leaf(Region& region) override {
    constexpr int regions_per_run = 32;
    job_.check_stop();
    const double start = processor_seconds();
    held_.add(region);
    if (std::vector<double> map; header_.has_geometry) {
      region.append_affine_map(map, map);
    }
    // The first region is not timed, since it also sets up what all regions share.
    if (std::exchange(is_warm_, true)) {
      seconds_ += processor_seconds() - start;
      ++timed_;
    }
    return ++seen_ == regions_per_run || has_had_enough() ? Next::stop : Next::proceed;
  }

 private:
  const Job& job_;
  const GraphHeader& header_;
  HeldDetails held_;
  bool is_warm_ = false;
  int seen_ = 0;
  int timed_ = 0;
  double seconds_ = 0;
};

/// Times the details near a few random regions. Neighbours share work, as they do in a build.
double detail_seconds_per_region(const Job& job, const Problem& problem, const GraphHeader& header,
                                 std::uint64_t seed) {
  const auto search = make_search(problem.network, problem.domain, {.geometry = true});
  const PopulationOptions few{.size = 16, .seed = seed, .on_cell = [&] { job.check_stop(); }};
  const std::vector<Prefix> sample = grow_population(*search, problem.network.bits(), few).sample;
  DetailTimer timer(job, problem, header);
  for (std::size_t at = 0; at < sample.size() && !timer.has_had_enough(); ++at) {
    Prefix near = sample[at];
    near.length = std::min(near.length,
                           first_difference(near.signs, sample[at - (at > 0 ? 1 : 0)].signs) + 1);
    search->run(near, timer);
  }
  return timer.seconds_per_region();
}

template <class Sample, class Figure>
Guess guess_from(const std::vector<Sample>& all, const Figure& figure) {
  double sum = 0;
  for (const Sample& replicate : all) {
    sum += std::invoke(figure, replicate);
  }
  const double mean = sum / replicates;
  double squares = 0;
  for (const Sample& replicate : all) {
    squares += std::pow(std::invoke(figure, replicate) - mean, 2);
  }
  // On a logarithmic scale, since the errors are factors.
  const double error =
      student_t_for_95_percent * std::sqrt(squares / (replicates - 1) / replicates);
  const double factor = mean > 0 ? std::exp(error / mean) : 1;
  return {mean, mean / factor, mean * factor};
}

std::vector<Replicate> run_replicates(const Job& job, const Problem& problem,
                                      const EstimateOptions& options) {
  const Team& ranks = job.ranks();
  // Rank 0 shows the progress, so it must have a replicate even if some ranks have none.
  const std::size_t workers = std::min<std::size_t>(ranks.size(), replicates);
  const RowRange share = std::cmp_less(ranks.rank(), workers)
                             ? part_of_rows(replicates, ranks.rank(), workers)
                             : RowRange{};
  std::vector<Replicate> done;
  double done_seconds = 0;
  job.announce("preparing the search");
  ranks.together([&] {
    const auto search = share.count > 0 ? make_search(problem.network, problem.domain) : nullptr;
    const Stopwatch watch(ranks);
    // The first replicate tells how long the others will take.
    const auto add_share = [&](ProgressReport& now) {
      if (!done.empty()) {
        const double each = done_seconds / static_cast<double>(done.size());
        now.share =
            std::min(now.seconds, done_seconds + each) / each / static_cast<double>(share.count);
      }
    };
    const Advance advance = job.watch({"followed", "cells"}, workers, add_share);
    for (std::uint64_t index = share.first; index < share.first + share.count; ++index) {
      done.push_back(
          run_replicate(*search, problem.network.bits(),
                        {options.population / replicates, options.seed * replicates + index},
                        options.edges, advance));
      done_seconds = watch.seconds();
    }
  });
  return ranks.concatenate<Replicate>(done).items;
}

/// Runs the search of a build for as long as that promises to be cheaper than the populations.
class ExactCount {
 public:
  ExactCount(const Job& job, const Problem& problem, const EstimateOptions& options)
      : job_(job), problem_(problem), options_(options) {}

  /// Collective. Nothing if it gave up, which depends on neither the ranks nor the time.
  std::optional<Replicate> run() {
    const Team& ranks = job_.ranks();
    job_.announce("preparing the search");
    const double start = processor_seconds();
    const auto search =
        ranks.together([&] { return make_search(problem_.network, problem_.domain); });
    const double setup = processor_seconds() - start;
    const auto prefixes = ranks.together([&] { return search->starting_prefixes(); });
    GraphCounter counter(options_.edges != EdgeMode::none);
    try {
      search_in_parallel(job_, *search, prefixes, counter,
                         {[&](const Tally& total) { on_progress(total); }});
    } catch (const Error&) {
      if (!ranks.any(has_given_up_)) {
        throw;
      }
      return std::nullopt;
    }
    const std::uint64_t regions = counter.counts().regions;
    // An idle rank sleeps, so the processors' times add up to the work.
    const std::vector<double> seconds =
        ranks.gather(processor_seconds() - start - setup - pilot_seconds_);
    ranks.together([&] { has_given_up_ = ranks.is_root() && is_too_many(regions); });
    if (ranks.any(has_given_up_)) {
      return std::nullopt;
    }
    return Replicate{counter.counts().scaled_to(static_cast<double>(regions)),
                     std::accumulate(seconds.begin(), seconds.end(), setup)};
  }

 private:
  void on_progress(const Tally& total) {
    has_given_up_ = is_too_many(total.count);
    if (has_given_up_) {
      throw Error("too many regions to count");
    }
    const double share = pilot_ ? static_cast<double>(total.count) / *pilot_ : 0;
    job_.report({"counted", "regions", total.count, watch_.seconds(), share < 1 ? share : 0});
  }

  /// If it is true of a number, it is true of any larger one, so the answer does not depend on when
  /// it is asked.
  bool is_too_many(std::uint64_t regions) {
    if (regions <= always_counted) {
      return false;
    }
    const auto affordable =
        static_cast<double>(always_counted + regions_per_member * options_.population);
    if (!pilot_) {
      const double start = processor_seconds();
      job_.report({"probing the size"});
      pilot_ = guess_regions(
          problem_, {pilot_members, options_.seed, affordable, [&] { job_.check_stop(); }});
      pilot_seconds_ = processor_seconds() - start;
    }
    // The pilot may be far too low.
    return *pilot_ > affordable || static_cast<double>(regions) > 4 * affordable;
  }

  const Job& job_;
  const Problem& problem_;
  const EstimateOptions& options_;
  Stopwatch watch_{job_.ranks()};
  std::optional<double> pilot_;  ///< its guess at the regions, on rank 0
  double pilot_seconds_ = 0;
  bool has_given_up_ = false;
};

/// Lower bounds for that many regions: the graph is connected, and no region takes under a
/// microsecond.
std::vector<Replicate> at_least(double regions) {
  return std::vector(replicates, Replicate{{regions, regions - 1, 0}, regions * 1e-6});
}

EstimateResult::Boundary estimate_boundary(const Job& job, const Classifier& classifier,
                                           const EstimateOptions& options) {
  const Team& ranks = job.ranks();
  const RowRange own = own_rows(ranks, replicates);
  std::vector<BoundarySize> all;
  ranks.together([&] {
    const Advance advance = job.watch({"followed", "cells for the boundary"}, unknown_total);
    for (std::uint64_t index = own.first; index < own.first + own.count; ++index) {
      all.push_back(guess_boundary(classifier, {.size = options.population / replicates,
                                                .seed = options.seed * replicates + index,
                                                .on_cell = [&] { advance(1); }}));
    }
  });
  all = ranks.concatenate<BoundarySize>(all).items;
  return {guess_from(all, &BoundarySize::pieces), guess_from(all, &BoundarySize::pairs),
          guess_from(all, &BoundarySize::file_bytes), guess_from(all, &BoundarySize::memory)};
}

EstimateResult estimate_on_team(const Job& job, const Problem& problem,
                                const EstimateOptions& options) {
  const Team& ranks = job.ranks();
  constexpr std::uint64_t largest_population = 10'000'000;
  if (options.population < 2 * replicates || options.population > largest_population) {
    throw InputError(
        fmt::format("`population` must be from {} to {}", 2 * replicates, largest_population));
  }
  if (!options.boundary && (has_level(options) || options.winner != Winner::highest)) {
    throw InputError("`level`, `output_index` and `lowest_wins` need `boundary`");
  }
  const auto classifier =
      options.boundary ? std::optional(classifier_for(problem, options)) : std::nullopt;
  const double start = processor_seconds();
  job.announce("probing the size");
  const std::optional<double> hopeless = ranks.together([&] { return hopeless_size(problem); });
  // A build makes that check too.
  const double check_seconds = ranks.gather(processor_seconds() - start).front();
  std::vector<Replicate> all;
  if (hopeless) {
    all = at_least(*hopeless);
  } else if (const std::optional<Replicate> whole = ExactCount(job, problem, options).run()) {
    all.assign(replicates, *whole);
  } else {
    all = run_replicates(job, problem, options);
  }
  const CostModel model(problem, options);
  const GraphHeader& header = model.header();
  double detail_seconds = 0;
  if (!hopeless && header.has_details()) {
    job.announce("timing a few regions' details");
    const double own = ranks.together([&] {
      return ranks.is_root() ? detail_seconds_per_region(job, problem, header, options.seed) : 0;
    });
    detail_seconds = ranks.gather(own).front();
  }
  const auto modelled = [&](double (CostModel::*figure)(GraphSize) const) {
    return guess_from(all, [&](const Replicate& one) { return (model.*figure)(one.size); });
  };
  const auto seconds = [&](const Replicate& one) {
    return check_seconds + one.seconds + one.size.regions * detail_seconds +
           model.seconds_after_search(one.size);
  };
  EstimateResult result{
      .regions = guess_from(all, [](const Replicate& one) { return one.size.regions; }),
      .edges = modelled(&CostModel::edges),
      .core_seconds = guess_from(all, seconds),
      .bytes = modelled(&CostModel::file_bytes),
      .is_lower_bound = hopeless.has_value(),
      .build_memory = modelled(&CostModel::build_memory),
      .analysis_memory = modelled(&CostModel::analysis_memory)};
  choose_ranks_and_shards(result);
  if (classifier && !hopeless) {
    result.boundary = estimate_boundary(job, *classifier, options);
  }
  return result;
}

}  // namespace

EstimateResult estimate(const Problem& problem, const EstimateOptions& options,
                        const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  return run_job(context, [&](const Job& job) { return estimate_on_team(job, problem, options); });
}

}  // namespace dualgraph
