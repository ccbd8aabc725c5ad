// The two forms of a generalization analysis: its datasets, and its summary.
#include <limits>
#include <numeric>

#include "jobs/generalization/generalization.hpp"
#include "results/format.hpp"

namespace dualgraph {
namespace {

/// Of the answers to generalization_search(), gives the one for each test point's predicted class.
template <class Answer>
std::vector<Answer> for_predicted_class(const Classified& test,
                                        const std::vector<Answer>& answers) {
  std::vector<Answer> column(answers.begin(), answers.begin() + test.size());
  for (std::size_t point = 0, query = test.size(); point < test.size(); ++point) {
    if (!test.is_correct(point)) {
      column[point] = answers[query++];
    }
  }
  return column;
}

enum class TestGroup : std::uint8_t { correct, wrong_to_true, wrong_to_predicted };

/// The group of the query with that number in generalization_search().
TestGroup group_of(const Classified& test, std::size_t query) {
  if (query >= test.size()) {
    return TestGroup::wrong_to_predicted;
  }
  return test.is_correct(query) ? TestGroup::correct : TestGroup::wrong_to_true;
}

/// The distances of one group, in the order of the points.
std::vector<double> distances_in(const MetricAnswers& metric, const Classified& test,
                                 TestGroup group) {
  std::vector<double> members;
  for (std::size_t query = 0; query < metric.distances.size(); ++query) {
    if (group_of(test, query) == group) {
      members.push_back(metric.distances[query]);
    }
  }
  return members;
}

/// This rates the distance to the true class. That uses the label, so it cannot be compared with a
/// Predictor.
Roc roc_for(const MetricAnswers& metric, const Classified& test) {
  return roc_of(distances_in(metric, test, TestGroup::correct),
                distances_in(metric, test, TestGroup::wrong_to_true));
}

/// The distance to the predicted class, which needs no label.
Predictor to_predicted(const MetricAnswers& metric, const Classified& test) {
  return {metric.name + "_to_predicted", CorrectIf::small, metric.is_whole,
          for_predicted_class(test, metric.distances)};
}

std::vector<double> values_in(const Predictor& predictor, const Classified& test,
                              bool are_correct) {
  std::vector<double> members;
  for (std::size_t point = 0; point < test.size(); ++point) {
    if (test.is_correct(point) == are_correct) {
      members.push_back(predictor.values[point]);
    }
  }
  return members;
}

Roc roc_for(const Predictor& predictor, const Classified& test) {
  return roc_of(values_in(predictor, test, true), values_in(predictor, test, false),
                predictor.rule);
}

/// Writes answers to generalization_search() as two columns with a row for each test point.
template <class Stored, class Answer>
void write_both_classes(Schema& group, const std::string& suffix, const Classified& test,
                        const std::vector<Answer>& answers) {
  const std::vector<Answer> predicted = for_predicted_class(test, answers);
  group.write("true_" + suffix,
              std::vector<Stored>(answers.begin(), answers.begin() + test.size()));
  group.write("predicted_" + suffix, std::vector<Stored>(predicted.begin(), predicted.end()));
}

void write_roc(Schema& root, const std::string& name, const Roc& roc, bool uses_label) {
  Schema& curve = root.write("roc/" + name, {roc.curve.size() / 2, 2}, roc.curve);
  curve.set_real("auc", roc.auc.value_or(std::numeric_limits<double>::quiet_NaN()));
  curve.set_count("uses_label", uses_label ? 1 : 0);
}

void write_metric(Schema& root, const Classified& test, const MetricAnswers& metric) {
  Schema& group = root["test/" + metric.name];
  if (metric.is_whole) {
    write_both_classes<std::int64_t>(group, "class", test, metric.distances);
  } else {
    write_both_classes<double>(group, "class", test, metric.distances);
  }
  if (metric.nearest) {
    write_both_classes<std::int64_t>(group, "nearest", test, *metric.nearest);
  }
  write_roc(root, metric.name, roc_for(metric, test), true);
  const Predictor without_label = to_predicted(metric, test);
  write_roc(root, without_label.name, roc_for(without_label, test), false);
}

void write_predictor(Schema& root, const Classified& test, const Predictor& predictor) {
  const std::vector<double>& values = predictor.values;
  if (predictor.is_whole) {
    root.write("test/" + predictor.name, std::vector<std::int64_t>(values.begin(), values.end()));
  } else {
    root.write("test/" + predictor.name, values);
  }
  write_roc(root, predictor.name, roc_for(predictor, test), false);
}

void write_set(Schema& root, const std::string& name, const AnalysedSet& set) {
  Schema& group = root[name];
  group.write("label", set.points.labels);
  group.write("predicted", set.points.predicted);
  group.write("row", set.rows);
  group.set_count("skipped_outside", set.skipped);
  if (set.occupancy) {
    group.write("region", set.occupancy->region_of_point());
    set.occupancy->write(root["occupancy/" + name]);
  }
}

/// Leaves out each -1, which stands for infinity.
std::optional<double> finite_mean(std::vector<double> values) {
  std::erase(values, -1);
  if (values.empty()) {
    return std::nullopt;
  }
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

GeneralizationResult::Set summarise_set(const AnalysedSet& set) {
  return {set.points.size(), set.points.correct_points(), set.skipped,
          set.occupancy ? std::optional(set.occupancy->counts()) : std::nullopt};
}

}  // namespace

void store_generalization(Schema& root, const Generalization& found) {
  mark_winner(root, found.winner);
  write_set(root, "train", found.train);
  write_set(root, "test", found.test);
  for (const MetricAnswers& metric : found.metrics) {
    write_metric(root, found.test.points, metric);
  }
  for (const Predictor& predictor : found.predictors) {
    write_predictor(root, found.test.points, predictor);
  }
}

GeneralizationResult summarise(const Generalization& found) {
  const Classified& test = found.test.points;
  GeneralizationResult result;
  result.train = summarise_set(found.train);
  result.test = summarise_set(found.test);
  if (found.test.occupancy) {
    result.test_in_train_regions = found.test.occupancy->points_shared_with(*found.train.occupancy);
  }
  result.missing_distances = std::ranges::count(found.metrics.front().distances, -1);
  const auto add_predictor = [&](const Predictor& predictor) {
    result.predictors.push_back({predictor.name, finite_mean(values_in(predictor, test, true)),
                                 finite_mean(values_in(predictor, test, false)),
                                 roc_for(predictor, test).auc});
  };
  for (const MetricAnswers& metric : found.metrics) {
    const auto mean = [&](TestGroup group) {
      return finite_mean(distances_in(metric, test, group));
    };
    result.metrics.push_back({metric.name, mean(TestGroup::correct), mean(TestGroup::wrong_to_true),
                              mean(TestGroup::wrong_to_predicted), roc_for(metric, test).auc});
    add_predictor(to_predicted(metric, test));
  }
  std::ranges::for_each(found.predictors, add_predictor);
  return result;
}

}  // namespace dualgraph
