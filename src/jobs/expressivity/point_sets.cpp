// The stages of `expressivity` on a user's own points.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "dualgraph/error.hpp"
#include "jobs/expressivity/study.hpp"
#include "network/point_checks.hpp"
#include "network/shape.hpp"
#include "parallel/for_each.hpp"
#include "parallel/job.hpp"
#include "topology/lattice.hpp"
#include "topology/persistence.hpp"
#include "topology/voronoi.hpp"

namespace dualgraph {
namespace {

struct LabelledPoints {
  std::vector<double> points;
  std::vector<std::int64_t> labels;
};

/// A point with two labels is in neither class, and has no bisector with itself.
LabelledPoints without_contradictions(const Points& data) {
  const std::span<const std::int64_t> labels = labels_of(data);
  std::map<std::vector<double>, std::optional<std::int64_t>> label_at;
  for (std::size_t row = 0; row < data.size(); ++row) {
    auto& label = label_at.emplace(data.point(row), labels[row]).first->second;
    label = label == labels[row] ? label : std::nullopt;
  }
  LabelledPoints kept;
  for (std::size_t row = 0; row < data.size(); ++row) {
    if (const std::vector<double> point = data.point(row); label_at[point]) {
      kept.points.insert(kept.points.end(), point.begin(), point.end());
      kept.labels.push_back(labels[row]);
    }
  }
  return kept;
}

Domain bounding_box(std::span<const double> points, std::size_t dimension) {
  Domain box = Domain::cube(dimension, largest_coordinate, -largest_coordinate);
  for (std::size_t at = 0; at < points.size(); ++at) {
    if (!(std::abs(points[at]) <= largest_coordinate)) {
      throw InputError(fmt::format("the coordinate {} is beyond the limit of {}", points[at],
                                   largest_coordinate));
    }
    box.lower[at % dimension] = std::min(box.lower[at % dimension], points[at]);
    box.upper[at % dimension] = std::max(box.upper[at % dimension], points[at]);
  }
  const bool is_wide = std::ranges::any_of(positions(dimension), [&](std::size_t axis) {
    return box.upper[axis] - box.lower[axis] > 1 / largest_coordinate;
  });
  if (!is_wide) {
    throw InputError(fmt::format("a boundary needs points of two classes, more than {} apart",
                                 1 / largest_coordinate));
  }
  return box;
}

std::vector<PlanePoint> plane_points(const Points& data) {
  require_inputs(data, 2);
  std::vector<PlanePoint> points;
  for (std::size_t row = 0; row < data.size(); ++row) {
    const std::vector<double> point = data.point(row);
    points.push_back({point[0], point[1]});
  }
  return points;
}

void store_diagrams(Schema& root, const std::string& group, const Diagrams& diagrams) {
  for (const auto& [name, diagram] : {std::pair{"h0", &diagrams.h0}, {"h1", &diagrams.h1}}) {
    std::vector<double> rows;
    append_pairs(*diagram, rows);
    const std::string path = fmt::format("{}/{}", group, name);
    root.write(path + "/points", {diagram->size(), 2}, rows);
    root.write(path + "/offsets", std::array<std::int64_t, 2>{0, std::ssize(*diagram)});
  }
}

/// Rank 0 does the work, and every rank gets the diagrams.
Diagrams diagrams_of(const Job& job, const Points& data, double& rounding) {
  Diagrams own;
  job.ranks().together([&] {
    if (job.ranks().is_root()) {
      const auto points = plane_points(data);
      own = rips_persistence(points, [&] { job.check_stop(); });
      rounding = std::max(rounding, Lattice(points).noticeable_move(points));
    }
  });
  return {job.ranks().concatenate<Bar>(own.h0).items, job.ranks().concatenate<Bar>(own.h1).items};
}

PersistenceResult::Dimension summarise_diagram(const Job& job, const Diagram& diagram,
                                               const Diagram* other, Order order) {
  PersistenceResult::Dimension summary{diagram.size(), 0, {}};
  for (const auto [birth, death] : diagram) {
    summary.longest = std::max(summary.longest, death - birth);
  }
  if (other != nullptr) {
    job.announce("matching the bars");
    const double own = job.ranks().together([&] {
      return job.ranks().is_root() ? wasserstein(diagram, *other, order, [&] { job.check_stop(); })
                                   : 0;
    });
    summary.wasserstein = job.ranks().gather(own).front();
  }
  return summary;
}

}  // namespace

VoronoiResult sample_voronoi_boundary(const Points& labelled, const VoronoiOptions& options,
                                      const Context& context) {
  const std::size_t dimension = labelled.inputs();
  if (options.points == 0 || options.points > most_tensor_values / dimension) {
    throw InputError(fmt::format("`points` must be from 1 to {}", most_tensor_values / dimension));
  }
  const LabelledPoints kept =
      processes_of(context).together([&] { return without_contradictions(labelled); });
  const VoronoiSampler sampler(kept.points, kept.labels, bounding_box(kept.points, dimension));
  if (!sampler.has_boundary()) {
    throw InputError("a boundary needs distinct points of two classes or more");
  }
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, files_of(labelled));
    if (const std::size_t left_out = labelled.size() - kept.labels.size(); left_out > 0) {
      job.note(fmt::format("left out {} points that are equal but differ in label", left_out));
    }
    RowMap<double> own;
    for_each_stolen(job, {0, options.points}, {"sampled", "points"}, [&](std::uint64_t number) {
      Random random(options.seed, number);
      sampler.sample(random, own[number] = std::vector<double>(dimension));
    });
    writer.begin("voronoi", [&](Schema& root) {
      root.reserve("x", NumberType::float64, {options.points, dimension});
      root.write("labelled/points", {kept.labels.size(), dimension}, kept.points);
      root.write("labelled/classes", kept.labels);
    });
    writer.write("x", own);
    return VoronoiResult{kept.labels.size(), writer.commit()};
  });
}

PersistenceResult find_persistence(const Points& points, const PersistenceOptions& options,
                                   const Context& context) {
  const Order order = order_of(options.order);
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, files_of(points, options.to.value_or(points)));
    double rounding = 0;
    job.announce("finding the diagrams");
    const Diagrams own = diagrams_of(job, points, rounding);
    const auto other =
        options.to ? std::optional(diagrams_of(job, *options.to, rounding)) : std::nullopt;
    const std::string warning = fmt::format(
        "points are rounded to 2^-61 of the largest coordinate, here by up to {:.2g}, so "
        "the shortest bars and the distances are that inexact; leave out the farthest points",
        rounding);
    job.note(rounding == 0 ? "" : warning);
    const auto h0 = summarise_diagram(job, own.h0, other ? &other->h0 : nullptr, order);
    const auto h1 = summarise_diagram(job, own.h1, other ? &other->h1 : nullptr, order);
    writer.begin("persistence", [&](Schema& root) {
      store_diagrams(root, "diagrams", own);
      if (other) {
        root.set_count("order", options.order);
        store_diagrams(root, "to/diagrams", *other);
        root.write("wasserstein", std::array{*h0.wasserstein, *h1.wasserstein});
      }
    });
    return PersistenceResult{h0, h1, writer.commit()};
  });
}

}  // namespace dualgraph
