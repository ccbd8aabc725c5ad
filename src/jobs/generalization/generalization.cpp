#include "jobs/generalization/generalization.hpp"

#include <fmt/format.h>

#include "core/wording.hpp"
#include "graph/bfs.hpp"
#include "jobs/boundary/distances.hpp"
#include "jobs/graphs/loaded_graph.hpp"
#include "jobs/graphs/locate.hpp"
#include "jobs/outputs/nearest_class.hpp"
#include "network/jacobian.hpp"
#include "parallel/for_each.hpp"
#include "parallel/job.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

template <class Distance>
MetricAnswers answers_of(std::string name, const std::vector<Nearest<Distance>>& found) {
  MetricAnswers answers{std::move(name), std::is_integral_v<Distance>, {}, {}};
  std::vector<std::int64_t>& rows = answers.nearest.emplace();
  for (const Nearest<Distance>& nearest : found) {
    answers.distances.push_back(static_cast<double>(nearest.distance));
    rows.push_back(nearest.row);
  }
  return answers;
}

MetricAnswers bin_answers(const LoadedGraph& graph, const ClassSearch& search,
                          std::span<const RegionId> train, std::span<const RegionId> test) {
  std::vector<RegionAndSet> members;
  for (std::size_t point = 0; point < train.size(); ++point) {
    if (search.classes[point] != no_class) {
      members.push_back({train[point], static_cast<std::uint64_t>(search.classes[point])});
    }
  }
  std::vector<RegionAndSet> questions;
  questions.reserve(search.queries.size());
  for (const ClassQuery& query : search.queries) {
    questions.push_back({test[query.point], static_cast<std::uint64_t>(query.target_class)});
  }
  const std::vector<std::int32_t> distances =
      distances_to_sets(graph.adjacency(), members, questions,
                        graph.job().watch({"measured", "bin distances"}, questions.size()));
  return {"bin", true, {distances.begin(), distances.end()}, std::nullopt};
}

/// `own_patterns` are the packed patterns of this rank's own_rows() of the points.
Predictor jacobian_norms(const Job& job, const Network& network, const Points& test,
                         std::span<const std::uint8_t> own_patterns) {
  const Team& ranks = job.ranks();
  const RowRange rows = own_rows(ranks, test.size());
  const std::size_t width = bytes_for(network.bits());
  SignVector pattern(words_for(network.bits()));
  std::vector<double> norms;
  const Advance advance = job.watch({"computed", "Jacobians"}, test.size(), ranks.size());
  ranks.together([&] {
    for (std::size_t row = 0; row < rows.count; ++row) {
      unpack(own_patterns.subspan(row * width, width), pattern);
      norms.push_back(frobenius_norm(jacobian(network, pattern)));
      advance(1);
    }
  });
  return {"jacobian", CorrectIf::small, false, ranks.concatenate<double>(norms).items};
}

Predictor to_nearest_class(const Job& job, const Problem& problem, const Points& test,
                           Winner winner) {
  std::vector<double> distances =
      distances_to_nearest_class(job, problem, test, {.winner = winner});
  std::ranges::replace(distances, std::numeric_limits<double>::infinity(), -1.0);
  return {"nearest", CorrectIf::large, false, std::move(distances)};
}

/// Takes the measures that need no graph. The patterns are packed, and cover this rank's own_rows()
/// of each set.
void measure_points(const Job& job, const Network& network, const Points& train, const Points& test,
                    std::span<const std::uint8_t> own_train, std::span<const std::uint8_t> own_test,
                    Generalization& found) {
  const ClassSearch search = generalization_search(found.train.points, found.test.points);
  found.metrics.push_back(answers_of(
      "hamming",
      nearest_in_hamming(
          job, search, bytes_for(network.neurons()),
          job.ranks().concatenate<std::uint8_t>(without_pooling(network, own_test)).items,
          without_pooling(network, own_train))));
  found.metrics.push_back(answers_of(
      "euclidean",
      nearest_in_euclidean(job, search, train.inputs(), std::bind_front(&Points::copy_point, &test),
                           std::bind_front(&Points::copy_point, &train))));
  found.predictors.push_back(jacobian_norms(job, network, test, own_test));
}

/// With a graph, the patterns are those of the points' regions, not those of a forward pass.
void measure_in_graph(const LoadedGraph& graph, const Points& train, const Points& test,
                      Generalization& found) {
  const Job& job = graph.job();
  const std::size_t neurons = graph.network().bits();
  const std::size_t classes = classes_of(graph.network());
  const ClassSearch search = generalization_search(found.train.points, found.test.points);
  const RegionList targets = graph.locate(train);
  const RegionList points = graph.locate(test);
  found.train.occupancy.emplace(graph.header().regions, targets.ids, found.train.points.labels,
                                classes);
  found.test.occupancy.emplace(graph.header().regions, points.ids, found.test.points.labels,
                               classes);

  found.metrics.push_back(bin_answers(graph, search, targets.ids, points.ids));
  measure_points(job, graph.network(), train, test,
                 targets.packed(own_rows(job.ranks(), train.size()), neurons),
                 points.packed(own_rows(job.ranks(), test.size()), neurons), found);
  if (const auto distances = distances_to_boundary(graph, points.ids, found.winner)) {
    found.predictors.push_back(
        {"boundary", CorrectIf::large, true, {distances->begin(), distances->end()}});
  }
}

/// Classifies the points, with a note of whatever suggests that they were misread.
AnalysedSet analyse_set(const Job& job, const std::string& name, const Network& network,
                        const Points& data, Winner winner) {
  if (const std::size_t dropped = data.origin().of_other_classes; dropped > 0) {
    job.note(fmt::format("{}: `classes` drops {} rows of the {} set, which have other labels",
                         data.origin().name, with_commas(dropped), name));
  }
  AnalysedSet set{classify(job, network, data, winner), data.rows()};
  if (const std::optional<double> chance = set.points.chance_if_near(classes_of(network))) {
    job.note(fmt::format(
        "the {} accuracy of {:.1f}% is near chance ({:.1f}%) or below, so the results say little; "
        "check the labels, `scale`, `transpose` and `lowest_wins`",
        name,
        100 * static_cast<double>(set.points.correct_points()) / static_cast<double>(data.size()),
        100 * *chance));
  }
  return set;
}

/// `graph` is null, or the problem's.
GeneralizationResult analyse(const Job& job, const Problem& problem, const Graph* graph,
                             const Points& all_train, const Points& all_test,
                             const GeneralizationOptions& options) {
  ResultWriter writer(job, options.store, files_of(problem, all_train, all_test));
  const auto loaded = graph != nullptr ? std::make_unique<LoadedGraph>(job, *graph) : nullptr;
  // A network has values outside its domain too.
  const auto kept = [&](const Points& all, bool must_be_inside) {
    return must_be_inside || options.skip_outside
               ? keep_to_domain(job, all, problem.domain, options.skip_outside)
               : all;
  };
  const Points train = kept(all_train, graph != nullptr);
  const Points test = kept(all_test, graph != nullptr || options.nearest);

  Generalization found{analyse_set(job, "train", problem.network, train, options.winner),
                       analyse_set(job, "test", problem.network, test, options.winner),
                       options.winner,
                       {},
                       {}};
  found.train.skipped = all_train.size() - train.size();
  found.test.skipped = all_test.size() - test.size();
  found.predictors.push_back({"margin", CorrectIf::large, false, found.test.points.margins});
  if (loaded) {
    measure_in_graph(*loaded, train, test, found);
  } else {
    measure_points(job, problem.network, train, test, found.train.points.own_patterns,
                   found.test.points.own_patterns, found);
  }
  if (options.nearest) {
    found.predictors.push_back(to_nearest_class(job, problem, test, options.winner));
  }

  GeneralizationResult result = summarise(found);
  writer.begin("generalization", [&](Schema& root) { store_generalization(root, found); });
  result.datasets = writer.commit();
  return result;
}

}  // namespace

GeneralizationResult analyse_generalization(const Graph& graph, const Points& train,
                                            const Points& test,
                                            const GeneralizationOptions& options,
                                            const Context& context) {
  return run_job(context, [&](const Job& job) {
    return analyse(job, graph.problem(), &graph, train, test, options);
  });
}

GeneralizationResult analyse_generalization(const Problem& problem, const Points& train,
                                            const Points& test,
                                            const GeneralizationOptions& options,
                                            const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  return run_job(context, [&](const Job& job) {
    return analyse(job, problem, nullptr, train, test, options);
  });
}

}  // namespace dualgraph
