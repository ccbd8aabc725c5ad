#include "jobs/build/size_guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/wording.hpp"
#include "dualgraph/error.hpp"
#include "jobs/build/graph_schema.hpp"
#include "search/size_bounds.hpp"
#include "system/output_file.hpp"

namespace dualgraph {
namespace {

/// At a few microseconds and 100 bytes each: a hundred core-years, and a hundred petabytes.
constexpr double hopeless_regions = 1e15;
/// Enough to tell the order of magnitude.
constexpr std::size_t least_population = 8;

}  // namespace

double guess_regions(const Problem& problem, const PopulationOptions& options) {
  const auto search = make_search(problem.network, problem.domain);
  return grow_population(*search, problem.network.bits(), options).regions;
}

std::optional<double> hopeless_size(const Problem& problem) {
  if (most_regions(problem.network, problem.domain) <= hopeless_regions) {
    return std::nullopt;
  }
  double regions = least_regions(problem.network, problem.domain);
  if (regions <= hopeless_regions) {
    regions = guess_regions(problem, {.size = least_population, .enough = hopeless_regions});
  }
  return regions > hopeless_regions ? std::optional(regions) : std::nullopt;
}

void refuse_if_hopeless(const Problem& problem) {
  if (const std::optional<double> regions = hopeless_size(problem)) {
    throw InputError(
        fmt::format("this job cannot finish: the graph has more than about {:.0e} regions; try a "
                    "small `box` or a `slice`, or run 'explore', 'path' or 'generalization' on the "
                    "network itself; `force` starts it all the same",
                    *regions));
  }
}

void refuse_if_too_large(const std::filesystem::path& file, const Problem& problem,
                         const GraphHeader& header) {
  const auto bytes_for_regions = [&](double regions) {
    return std::min(graph_bytes(problem, header, {regions}), 0x1p63);
  };
  const auto fits = [&](double regions) {
    return !lack_of_room(absolute(file).parent_path(),
                         static_cast<std::uint64_t>(bytes_for_regions(regions)));
  };
  if (fits(most_regions(problem.network, problem.domain))) {
    return;
  }
  // A small population is quick but may be far out, so only a larger one may refuse.
  constexpr std::array<std::size_t, 2> populations{2 * least_population, 32 * least_population};
  double regions = 0;
  for (const std::size_t population : populations) {
    regions = guess_regions(problem, {.size = population, .enough = hopeless_regions});
    if (fits(population == populations.front() ? 4 * regions : regions / 2)) {
      return;
    }
  }
  throw Error(
      fmt::format("cannot write {}: there is no room for the geometry of about {:.2g} regions, "
                  "which needs about {}; `force` starts the job all the same",
                  file.string(), regions, rough_bytes(bytes_for_regions(regions))));
}

double ShareGuess::share(const Tally& done, double seconds, int ranks) {
  const auto regions = static_cast<double>(done.count);
  if (seconds >= next_estimate_) {
    // A member of the population costs about as much as 100 regions, so this is a twentieth of the
    // time so far, on one rank.
    const double affordable = std::clamp(regions / ranks / 2000, double{least_population}, 4000.0);
    total_ = part_ * guess_regions(problem_, {.size = static_cast<std::size_t>(affordable),
                                              .enough = hopeless_regions});
    total_ = std::max(*total_ - left_out_, 1.0);
    next_estimate_ = 8 * seconds;
  }
  // Where the estimate proves too low, the search's own guess takes over.
  constexpr double last_trusted = 0.95;
  const double estimated = total_ ? regions / *total_ : done.share;
  return estimated < last_trusted ? estimated : std::clamp(done.share, last_trusted, 1.0);
}

}  // namespace dualgraph
