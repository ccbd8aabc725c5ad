// The smallest change of each point that gives it another class.

#include "jobs/outputs/nearest_class.hpp"

#include "graph/answers.hpp"
#include "jobs/outputs/branch_and_bound.hpp"
#include "jobs/outputs/nearest_part.hpp"
#include "jobs/outputs/output_values.hpp"
#include "network/point_checks.hpp"
#include "network/simplify.hpp"
#include "parallel/for_each.hpp"
#include "region/path_search.hpp"
#include "results/format.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

/// What one rank needs to answer for any of the points.
class NearestSearch {
 public:
  /// Collective.
  NearestSearch(const Job& job, const Problem& problem, const Points& at,
                const NearestOptions& options)
      : job_(job), domain_(problem.domain), at_(at), options_(options) {
    job.ranks().together([&] {
      require_interior(problem);
      require_inputs(at, problem.network.inputs());
      require_positive_time_limit(options.time_limit);
      if (options.target >= classes_of(problem.network)) {
        throw InputError(fmt::format("`target` is {}, but the network's classes are 0 to {}",
                                     *options.target, classes_of(problem.network) - 1));
      }
      require_inside(at, domain_, own_rows(job.ranks(), at.size()));
      question_.emplace(network_.emplace(with_sparse_maps(problem.network)), domain_, options);
    });
  }

  NearestPart& ask(std::size_t row) {
    question_->move_to(at_.point(row));
    return *question_;
  }

  /// Collective.
  std::vector<Conclusion> run() {
    return answer(job_, {at_.size(), std::bind_front(&NearestSearch::ask, this), "points"},
                  options_.time_limit);
  }

 private:
  const Job& job_;
  const Domain& domain_;
  const Points& at_;
  const NearestOptions& options_;
  std::optional<Network> network_;
  std::optional<NearestPart> question_;
};

struct Change {
  std::int32_t from = -1;
  std::int32_t to = -1;
  std::int32_t bin_lower = -1;
  std::int32_t bin_upper = -1;
};

NearestResult find_changes(const Job& job, const Problem& problem, const Points& at,
                           const NearestOptions& options) {
  ResultWriter writer(job, options.store, files_of(problem, at));
  NearestSearch search(job, problem, at, options);
  const std::vector<Conclusion> conclusions = search.run();

  std::optional<PathFinder> paths;
  std::vector<Answer<Change>> own;
  RowMap<double> points;
  for_each_stolen(job, {0, at.size()}, {"joined", "points"}, [&](std::uint64_t row) {
    Change change{.from = static_cast<std::int32_t>(search.ask(row).own_class())};
    points[row].assign(problem.network.inputs(), std::nan(""));
    if (const Finding& best = conclusions[row].best; best.exists()) {
      change.to = static_cast<std::int32_t>(best.label);
      points[row] = best.point;
      if (!paths) {
        paths.emplace(problem.network, problem.domain, usual_effort(problem));
      }
      if (const auto path = paths->find_to_region(at.point(row), points[row], best.pattern)) {
        change.bin_lower = static_cast<std::int32_t>(path->lower);
        change.bin_upper = static_cast<std::int32_t>(path->upper());
      }
    }
    own.push_back({row, change});
  });
  std::vector<Change> changes(at.size());
  share_answers(job.ranks(), own, changes);

  NearestResult result;
  std::vector<std::int32_t> own_classes;
  std::vector<std::uint8_t> is_complete;
  for (std::size_t row = 0; row < at.size(); ++row) {
    result.distance.push_back(0 - conclusions[row].best.score);
    result.distance_lower.push_back(std::max(0.0, -conclusions[row].bound));
    result.classes.push_back(changes[row].to);
    result.bin_lower.push_back(changes[row].bin_lower);
    result.bin_upper.push_back(changes[row].bin_upper);
    result.unfinished += conclusions[row].is_complete ? 0 : 1;
    own_classes.push_back(changes[row].from);
    is_complete.push_back(conclusions[row].is_complete ? 1 : 0);
  }
  writer.begin("nearest", [&](Schema& root) {
    mark_winner(root, options.winner);
    root.set_text("norm", name_of(options.norm));
    if (options.target) {
      root.set_count("target", *options.target);
    }
    root.write("distance", result.distance);
    root.write("distance_lower", result.distance_lower);
    root.write("class", result.classes);
    root.write("own_class", own_classes);
    root.write("bin_lower", result.bin_lower);
    root.write("bin_upper", result.bin_upper);
    root.write("complete", is_complete);
    root.write("row", at.rows());
    root.reserve("point", NumberType::float64, {at.size(), problem.network.inputs()});
  });
  writer.write("point", points);
  result.datasets = writer.commit();
  return result;
}

}  // namespace

std::vector<double> distances_to_nearest_class(const Job& job, const Problem& problem,
                                               const Points& at, const NearestOptions& options) {
  std::vector<double> distances;
  std::ranges::transform(NearestSearch(job, problem, at, options).run(),
                         std::back_inserter(distances),
                         [](const Conclusion& conclusion) { return 0 - conclusion.best.score; });
  return distances;
}

NearestResult find_nearest_class(const Problem& problem, const Points& at,
                                 const NearestOptions& options, const Context& context) {
  return run_job(context, [&](const Job& job) { return find_changes(job, problem, at, options); });
}

}  // namespace dualgraph
