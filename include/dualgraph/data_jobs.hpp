// The jobs on data sets. Options have the meaning that the manual gives for the commands `eval`,
// `occupancy`, `generalization` and `complexity`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/graph.hpp"
#include "dualgraph/points.hpp"

namespace dualgraph {

struct EvalOptions {
  Winner winner = Winner::highest;
  bool allow_outside = false;  ///< note a point outside the domain, rather than refuse it
  Store store = {};
};

struct EvalResult {
  std::optional<std::uint64_t> correct;  ///< absent without labels
  Datasets datasets;
};

/// The outputs, classes and sign vectors at the points, in double precision.
EvalResult evaluate(const Problem& problem, const Points& points, const EvalOptions& options,
                    const Context& context);

/// The id of each point's region. Throws InputError if a point lies in none of the graph's.
std::vector<std::uint64_t> locate(const Graph& graph, const Points& points, const Context& context);

struct OccupancyOptions {
  bool skip_outside = false;  ///< leave out the points outside the domain, rather than refuse them
  Store store = {};
};

/// Counts of the regions that hold points.
struct OccupiedRegions {
  std::uint64_t occupied = 0;
  std::uint64_t with_one_point = 0;
  std::optional<std::uint64_t> with_several_labels;  ///< absent without labels
  std::uint64_t most_points = 0;                     ///< in one region
};

struct OccupancyResult {
  std::uint64_t points = 0;  ///< without the skipped ones
  std::uint64_t skipped_outside = 0;
  OccupiedRegions regions;
  Datasets datasets;  ///< "region" has the id for each point
};

OccupancyResult count_occupancy(const Graph& graph, const Points& points,
                                const OccupancyOptions& options, const Context& context);

struct GeneralizationOptions {
  Winner winner = Winner::highest;
  /// Leave out the points outside the domain. Otherwise a graph refuses them, and a network takes
  /// them.
  bool skip_outside = false;
  Store store = {};
  /// Add the distance to the nearest other class as a predictor. A network then refuses test points
  /// outside the domain too.
  bool nearest = false;
};

/// Means leave out infinite values. A mean or an area under the ROC curve is absent if it would be
/// over no points.
struct GeneralizationResult {
  struct Set {
    std::uint64_t points = 0;  ///< without the skipped ones
    std::uint64_t correct = 0;
    std::uint64_t skipped_outside = 0;
    std::optional<OccupiedRegions> regions;  ///< with a graph
  };
  /// Mean distances from test points to the correct training points of a class. These use the true
  /// label, so their AUC must not be ranked with a predictor's.
  struct Metric {
    std::string name;
    std::optional<double> correct;
    std::optional<double> wrong_to_true;
    std::optional<double> wrong_to_predicted;
    std::optional<double> auc;
  };
  /// The means of a number that could be had for a new point, without its label.
  struct Predictor {
    std::string name;
    std::optional<double> correct;
    std::optional<double> wrong;
    std::optional<double> auc;
  };

  Set train;
  Set test;
  std::optional<std::uint64_t> test_in_train_regions;  ///< with a graph
  std::uint64_t missing_distances = 0;  ///< to a class that has no correct training point
  std::vector<Metric> metrics;
  /// First comes the distance to the predicted class in each metric, in the same order.
  std::vector<Predictor> predictors;
  Datasets datasets;
};

/// How far test points lie from the correctly classified training points of a class, and how well
/// that predicts a correct answer. Without a graph there are no bin distances.
GeneralizationResult analyse_generalization(const Graph& graph, const Points& train,
                                            const Points& test,
                                            const GeneralizationOptions& options,
                                            const Context& context);
GeneralizationResult analyse_generalization(const Problem& problem, const Points& train,
                                            const Points& test,
                                            const GeneralizationOptions& options,
                                            const Context& context);

struct ComplexityOptions {
  double radius = 0;           ///< half the side of a cube, and above 0
  std::size_t dimensions = 2;  ///< of a cube
  std::uint64_t seed = 0;
  std::optional<Points> test = {};  ///< a second set of points, for comparison
  Store store = {};
};

struct ComplexityResult {
  /// The quartiles lie between the sorted counts, as those of NumPy do.
  struct Summary {
    double mean = 0;
    double deviation = 0;
    std::uint64_t least = 0;
    double lower_quartile = 0;
    double median = 0;
    double upper_quartile = 0;
    std::uint64_t most = 0;
  };
  struct Set {
    std::vector<std::uint64_t> regions;  ///< for each point
    std::optional<Summary> summary;      ///< absent without points
  };

  Set around;
  std::optional<Set> test;
  Datasets datasets;
};

/// Counts the regions in a cube around each point, within a random flat that depends only on the
/// seed and the point's row. The cubes are not cut to the problem's domain.
ComplexityResult measure_complexity(const Problem& problem, const Points& around,
                                    const ComplexityOptions& options, const Context& context);

}  // namespace dualgraph
