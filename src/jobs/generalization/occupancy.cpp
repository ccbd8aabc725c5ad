#include "jobs/generalization/occupancy.hpp"

#include <algorithm>

#include "jobs/graphs/loaded_graph.hpp"
#include "jobs/graphs/locate.hpp"
#include "network/forward.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {

Occupancy::Occupancy(std::uint64_t graph_regions, std::vector<std::uint64_t> region_of_point,
                     std::span<const std::int32_t> labels, std::size_t classes)
    : graph_regions_(graph_regions),
      classes_(classes),
      region_of_point_(std::move(region_of_point)),
      regions_(region_of_point_) {
  std::ranges::sort(regions_);
  regions_.erase(std::ranges::unique(regions_).begin(), regions_.end());
  points_ = std::vector<std::uint64_t>(regions_.size());
  label_counts_.resize(regions_.size() * classes_);
  for (std::size_t point = 0; point < region_of_point_.size(); ++point) {
    const auto row = std::ranges::lower_bound(regions_, region_of_point_[point]) - regions_.begin();
    ++points_[row];
    if (classes_ > 0) {
      ++label_counts_[row * classes_ + labels[point]];
    }
  }
}

OccupiedRegions Occupancy::counts() const {
  std::uint64_t mixed = 0;
  for (std::size_t row = 0; row < regions_.size() && classes_ > 0; ++row) {
    const auto by_label = std::span(label_counts_).subspan(row * classes_, classes_);
    mixed += std::ranges::max(by_label) < points_[row] ? 1 : 0;
  }
  return {regions_.size(), static_cast<std::uint64_t>(std::ranges::count(points_, 1)),
          classes_ > 0 ? std::optional(mixed) : std::nullopt,
          points_.empty() ? 0 : std::ranges::max(points_)};
}

std::uint64_t Occupancy::points_shared_with(const Occupancy& other) const {
  return std::ranges::count_if(region_of_point_, [&](std::uint64_t region) {
    return std::ranges::binary_search(other.regions_, region);
  });
}

void Occupancy::write(Schema& group) const {
  group.set_count("regions", graph_regions_);
  group.write("region", regions_);
  group.write("points", points_);
  if (classes_ > 0) {
    group.write("label_counts", {regions_.size(), classes_}, label_counts_);
  }
}

std::vector<std::uint64_t> locate(const Graph& graph, const Points& points,
                                  const Context& context) {
  if (graph.shard()) {
    throw InputError(graph.reader().name() + ": is a shard, whose regions have no ids");
  }
  require_inputs(points, graph.problem().network.inputs());
  return run_job(context, [&](const Job& job) {
    return LoadedRegions(job, graph.reader()).locate(points).ids;
  });
}

OccupancyResult count_occupancy(const Graph& graph, const Points& points,
                                const OccupancyOptions& options, const Context& context) {
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, files_of(graph.problem(), points));
    const LoadedRegions loaded(job, whole_graph(job, graph));
    const Points data = keep_to_domain(job, points, loaded.domain(), options.skip_outside);
    const std::size_t classes = data.labels() ? classes_of(loaded.network()) : 0;
    const std::vector<std::int32_t> labels = job.ranks().together(
        [&] { return classes > 0 ? class_labels(data, classes) : std::vector<std::int32_t>(); });
    const Occupancy occupancy(graph.regions(), loaded.locate(data).ids, labels, classes);
    writer.begin("occupancy", [&](Schema& root) {
      root.write("region", occupancy.region_of_point());
      root.write("row", data.rows());
      occupancy.write(root["occupancy"]);
    });
    return OccupancyResult{data.size(), points.size() - data.size(), occupancy.counts(),
                           writer.commit()};
  });
}

}  // namespace dualgraph
