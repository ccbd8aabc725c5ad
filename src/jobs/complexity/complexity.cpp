// The local complexity of a network: the number of regions near each data point.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dualgraph/error.hpp"
#include "jobs/complexity/flats.hpp"
#include "network/point_checks.hpp"
#include "network/shape.hpp"
#include "parallel/for_each.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

/// Where the datasets of the points and of the test points go.
constexpr std::array<std::string_view, 2> complexity_groups{"", "test/"};

void check_flats(const ComplexityOptions& options, std::size_t inputs) {
  if (!(options.radius > 0) || std::isinf(options.radius)) {
    throw InputError(fmt::format("`radius` must be finite and above 0, not {}", options.radius));
  }
  const std::size_t most = std::min(inputs, most_tensor_values / inputs);
  if (options.dimensions == 0 || options.dimensions > most) {
    throw InputError(fmt::format("`dimensions` must be from 1 to {} for this network, not {}", most,
                                 options.dimensions));
  }
}

std::optional<ComplexityResult::Summary> summary_of(std::vector<std::uint64_t> regions) {
  if (regions.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(regions);
  const std::vector<double> sorted(regions.begin(), regions.end());
  const auto points = static_cast<double>(sorted.size());
  const auto quantile = [&](double share) {
    const double place = share * (points - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     place - std::floor(place));
  };
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / points;
  double squares = 0;
  for (const double count : sorted) {
    squares += (count - mean) * (count - mean);
  }
  return ComplexityResult::Summary{.mean = mean,
                                   .deviation = std::sqrt(squares / points),
                                   .least = regions.front(),
                                   .lower_quartile = quantile(0.25),
                                   .median = quantile(0.5),
                                   .upper_quartile = quantile(0.75),
                                   .most = regions.back()};
}

/// The directions are as large as the data, so they are drawn again, a batch at a time, and never
/// held.
void write_directions(const Job& job, ResultWriter& writer, const std::string& dataset,
                      const Points& points, const ComplexityOptions& options) {
  constexpr std::size_t batch_values = 1 << 21;
  const Team& ranks = job.ranks();
  const std::uint64_t batch =
      (batch_values / (options.dimensions * points.inputs()) + 1) * ranks.size();
  const Advance advance = job.watch({"wrote", "flats"}, points.size(), ranks.size());
  for (std::uint64_t done = 0; done < points.size(); done += batch) {
    RowRange rows = own_rows(ranks, std::min(batch, points.size() - done));
    rows.first += done;
    std::vector<double> values;
    ranks.together([&] {
      for (const std::int64_t row : points.rows().subspan(rows.first, rows.count)) {
        const std::vector<double> directions = random_directions(options, row, points.inputs());
        values.insert(values.end(), directions.begin(), directions.end());
        advance(1);
      }
    });
    writer.write(dataset, rows, values);
  }
}

void describe_complexity(Schema& root, std::span<const Points> sets,
                         std::span<const ComplexityResult::Set> found,
                         const ComplexityOptions& options) {
  root.set_real("radius", options.radius);
  root.set_count("dimensions", options.dimensions);
  root.set_count("seed", options.seed);
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const std::string group(complexity_groups[set]);
    root.write(group + "regions", found[set].regions);
    root.write(group + "row", sets[set].rows());
    root.reserve(group + "directions", NumberType::float64,
                 {sets[set].size(), options.dimensions, sets[set].inputs()});
  }
}

ComplexityResult measure_sets(const Job& job, const Problem& problem, std::span<const Points> sets,
                              const ComplexityOptions& options) {
  const Network& network = problem.network;
  ResultWriter writer(job, options.store, files_of(problem, sets.front(), sets.back()));
  const std::size_t points = sets.front().size() + (options.test ? options.test->size() : 0);
  writer.require_room(points * (options.dimensions * network.inputs() + 2) * sizeof(double));
  if (problem.domain != Domain::unbounded(network.inputs())) {
    job.note("the cubes are not cut to the network's domain");
  }

  const std::vector<std::uint64_t> regions = count_in_flats(job, network, sets, options);
  std::vector<ComplexityResult::Set> found(sets.size());
  auto first = regions.begin();
  for (std::size_t set = 0; set < sets.size(); first += std::ssize(sets[set++])) {
    found[set].regions.assign(first, first + std::ssize(sets[set]));
    found[set].summary = summary_of(found[set].regions);
  }

  writer.begin("complexity",
               [&](Schema& root) { describe_complexity(root, sets, found, options); });
  for (std::size_t set = 0; set < sets.size(); ++set) {
    write_directions(job, writer, fmt::format("{}directions", complexity_groups[set]), sets[set],
                     options);
  }
  return {found.front(), options.test ? std::optional(found.back()) : std::nullopt,
          writer.commit()};
}

}  // namespace

ComplexityResult measure_complexity(const Problem& problem, const Points& around,
                                    const ComplexityOptions& options, const Context& context) {
  check_flats(options, problem.network.inputs());
  std::vector<Points> sets{around};
  if (options.test) {
    sets.push_back(*options.test);
  }
  for (const Points& points : sets) {
    require_inputs(points, problem.network.inputs());
  }
  return run_job(context,
                 [&](const Job& job) { return measure_sets(job, problem, sets, options); });
}

}  // namespace dualgraph
