// How far test points lie from the correctly classified training points of a class, and how well
// that predicts a correct answer: section 6 of the dual graph paper.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/classified.hpp"
#include "analysis/occupancy.hpp"
#include "analysis/roc.hpp"

namespace dualgraph {

class LoadedGraph;
class ResultFile;

/// The answers to generalization_search() in one metric; -1 where a class has no target.
struct MetricAnswers {
  std::string name;
  bool is_whole = false;  ///< whether distances are whole numbers
  std::vector<double> distances;
  std::optional<std::vector<std::int64_t>> nearest;

  /// Those of one group, in the order of the points.
  [[nodiscard]] std::vector<double> distances_in(const Classified& test, TestGroup group) const;
  [[nodiscard]] Roc roc(const Classified& test) const;
};

/// A number for each test point that needs neither its label nor the training points.
struct Predictor {
  std::string name;
  bool is_distance = false;  ///< whole, -1 for infinity, and large for a correct answer; else small
  std::vector<double> values;

  [[nodiscard]] std::vector<double> values_of(const Classified& test, bool are_correct) const;
  [[nodiscard]] Roc roc(const Classified& test) const;
};

struct AnalysedSet {
  Classified points;
  std::span<const std::int64_t> rows;  ///< the data set's
  std::optional<Occupancy> occupancy;  ///< with a graph
};

/// The same on every rank. It refers to the data sets.
struct Generalization {
  AnalysedSet train;
  AnalysedSet test;
  std::vector<MetricAnswers> metrics;
  std::vector<Predictor> predictors;
};

/// Collective. Hamming distance between the plain patterns, Euclidean distance, and the
/// norm of the Jacobian.
Generalization analyse_generalization(const Communicator& ranks, const Network& network,
                                      const DataSet& train, const DataSet& test);
/// Collective. Bin distance too, also to the decision boundary. The patterns are those of the
/// points' regions.
Generalization analyse_generalization(const LoadedGraph& graph, const DataSet& train,
                                      const DataSet& test);

/// Collective. Commits the file.
void write_generalization(const Generalization& result, ResultFile& file,
                          const std::string& command_line);

}  // namespace dualgraph
