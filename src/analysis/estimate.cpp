#include "analysis/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>

#include "analysis/outlook.hpp"
#include "dualgraph/error.hpp"
#include "graph/region_store.hpp"
#include "io/stored_problem.hpp"
#include "parallel/for_each.hpp"
#include "regions/population.hpp"

namespace dualgraph {
namespace {

/// Independent populations, whose spread gives the interval.
constexpr std::size_t replicates = 8;
constexpr double student_t_for_95_percent = 2.365;
/// Looking up and writing an edge, as measured for docs/performance.md.
constexpr double seconds_per_edge = 40e-9;

struct Replicate {
  double regions = 0;
  double edges = 0;
  double seconds = 0;
};

/// Counts, and ends each run after `most_per_run` regions.
struct CountingSink : RegionSink {
  CountingSink(RegionSearch& its_search, std::uint64_t most)
      : search(its_search), most_per_run(most) {}

  void run(const Prefix& prefix) {
    end = regions + most_per_run;
    search.run(prefix, *this);
  }

  void add(SignView pattern, const Neighbours& neighbours, double /*share*/) override {
    edges += edge_count(neighbours, pattern.size());
    if (++regions == end) {
      abandon_run(search);
    }
  }

  RegionSearch& search;
  std::uint64_t most_per_run;
  std::uint64_t end = 0;
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
};

double processor_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// Times a stretch of the real search in a subtree around each of a few sampled regions.
double seconds_per_region(RegionSearch& search, const std::vector<Prefix>& sample) {
  constexpr std::size_t stretches = 4;
  constexpr std::uint64_t stretch_regions = 1000;
  CountingSink sink(search, stretch_regions);
  const double start = processor_seconds();
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    // A prefix that two regions of the sample share holds many regions, and is a typical one.
    const std::size_t index = sample.size() * (2 * stretch + 1) / (2 * stretches);
    Prefix prefix = sample[index];
    prefix.length =
        std::min(prefix.length, first_difference(prefix.signs, sample[index - index / 8].signs));
    sink.run(prefix);
  }
  return (processor_seconds() - start) / static_cast<double>(sink.regions);
}

Replicate run_replicate(RegionSearch& search, std::size_t neurons,
                        const PopulationOptions& options) {
  const Population population = grow_population(search, neurons, options);
  CountingSink sink(search, 1);
  for (const Prefix& region : population.sample) {
    sink.run(region);
  }
  const double edges =
      population.regions * static_cast<double>(sink.edges) / static_cast<double>(sink.regions);
  return {population.regions, edges,
          population.regions * seconds_per_region(search, population.sample) +
              edges * seconds_per_edge};
}

template <class Figure>
Guess guess_from(std::span<const Replicate> all, const Figure& figure) {
  double sum = 0;
  for (const Replicate& replicate : all) {
    sum += std::invoke(figure, replicate);
  }
  const double mean = sum / replicates;
  double squares = 0;
  for (const Replicate& replicate : all) {
    squares += std::pow(std::invoke(figure, replicate) - mean, 2);
  }
  // On a logarithmic scale, since the errors are factors.
  const double error =
      student_t_for_95_percent * std::sqrt(squares / (replicates - 1) / replicates);
  const double factor = mean > 0 ? std::exp(error / mean) : 1;
  return {mean, mean / factor, mean * factor};
}

/// A graph with that many regions is connected, and no region takes under a microsecond.
std::vector<Replicate> at_least(double regions) {
  return std::vector(replicates, Replicate{regions, regions - 1, regions * 1e-6});
}

}  // namespace

Estimate estimate(const Problem& problem, const EstimateOptions& options,
                  const Communicator& ranks) {
  constexpr std::uint64_t largest_population = 10'000'000;
  if (options.population < 2 * replicates || options.population > largest_population) {
    throw InputError(
        fmt::format("--population must be from {} to {}", 2 * replicates, largest_population));
  }
  const std::size_t neurons = problem.network.neurons();
  check_has_regions(problem.network);
  const std::optional<double> hopeless = ranks.together([&] { return hopeless_size(problem); });
  const std::vector<Replicate> own = ranks.together([&] {
    std::vector<Replicate> done;
    const RowRange share = own_rows(ranks, hopeless ? 0 : replicates);
    const auto search = share.count > 0 ? make_search(problem.network, problem.domain,
                                                      Wanted::regions_and_neighbours)
                                        : nullptr;
    for (std::uint64_t index = share.first; index < share.first + share.count; ++index) {
      done.push_back(run_replicate(
          *search, neurons, {options.population / replicates, options.seed * replicates + index}));
    }
    return done;
  });
  const std::vector<Replicate> all =
      hopeless ? at_least(*hopeless) : ranks.concatenate<Replicate>(own).items;
  const auto bytes = [&](const Replicate& replicate) {
    const double edge_bytes = replicate.regions > 0x1p32 ? 20 : 12;
    return replicate.regions * static_cast<double>(bytes_for(neurons)) +
           replicate.edges * edge_bytes +
           static_cast<double>(stored_bytes(problem.network, problem.domain));
  };
  return {guess_from(all, &Replicate::regions), guess_from(all, &Replicate::edges),
          guess_from(all, &Replicate::seconds), guess_from(all, bytes), hopeless.has_value()};
}

}  // namespace dualgraph
