// Exact answers about a network's outputs. Options have the meaning that the manual gives for the
// commands `check`, `range`, `lipschitz` and `nearest`. A job that reaches its `time_limit`, in
// seconds, gives what it has proved by then. All but `find_nearest_class` refuse a network that has
// a `dropped_ending`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/datasets.hpp"
#include "dualgraph/network.hpp"
#include "dualgraph/points.hpp"
#include "dualgraph/property.hpp"

namespace dualgraph {

enum class Norm : std::uint8_t { two, one, infinity };

enum class Verdict : std::uint8_t { unknown, sat, unsat };

/// As the manual spells them.
std::string name_of(Norm norm);
std::string name_of(Verdict verdict);

struct CheckOptions {
  bool all = false;  ///< count the regions whose closure holds an input that meets the property
  std::optional<double> time_limit = {};
  std::optional<Store> store = {};                        ///< for those regions; it needs `all`
  std::optional<std::filesystem::path> result_file = {};  ///< in the text format of VNN-COMP
};

struct CheckResult {
  Verdict verdict = Verdict::unknown;
  bool is_complete = false;

  // With `sat`: an input that meets the property, and the outputs there, rounded once.
  std::vector<double> input;
  std::vector<double> outputs;
  /// As fractions, such as "1/3", if `input` had to be rounded and then misses the property.
  std::vector<std::string> exact_input;
  /// Whether `input` also meets it when the network is evaluated in single precision.
  bool holds_in_float32 = false;

  // With `all`. They are lower bounds unless the result is complete.
  std::uint64_t regions = 0;
  std::optional<double> volume_share;  ///< of those regions, in a bounded domain of few dimensions
  Datasets datasets;
};

CheckResult check_property(const Network& network, const Property& property,
                           const CheckOptions& options, const Context& context);

struct RangeOptions {
  std::optional<Network> minus = {};  ///< its outputs are subtracted
  std::optional<double> time_limit = {};
};

/// Each list has an entry for each output.
struct RangeResult {
  /// No input goes beyond these. In a complete result they are the extremes, rounded outwards.
  std::vector<double> lower;
  std::vector<double> upper;
  /// Where the lowest and the highest values were found. A point is empty if there is no extreme.
  std::vector<std::vector<double>> argmin;
  std::vector<std::vector<double>> argmax;
  /// Those values, rounded inwards.
  std::vector<double> lowest_found;
  std::vector<double> highest_found;
  bool is_complete = false;
};

RangeResult find_range(const Problem& problem, const RangeOptions& options, const Context& context);

struct LipschitzOptions {
  Norm norm = Norm::two;
  std::optional<double> time_limit = {};
};

struct LipschitzResult {
  std::optional<double> lipschitz;  ///< absent unless the search was complete
  double lower = 0;
  double upper = 0;
  std::string sign_vector;  ///< of the steepest region that was found
};

LipschitzResult find_lipschitz(const Problem& problem, const LipschitzOptions& options,
                               const Context& context);

struct NearestOptions {
  Norm norm = Norm::two;
  std::optional<std::size_t> target = {};  ///< without it, any class but the point's own
  Winner winner = Winner::highest;
  std::optional<double> time_limit = {};  ///< for all points together
  Store store = {};
};

/// Each list has an entry for each point. The datasets also have the nearest points.
struct NearestResult {
  std::vector<double> distance;        ///< infinite where no such class was found
  std::vector<double> distance_lower;  ///< no such class is nearer
  std::vector<std::int32_t> classes;   ///< the one that was found, or -1
  /// Bounds on the bin distance to where it was found, or -1.
  std::vector<std::int32_t> bin_lower;
  std::vector<std::int32_t> bin_upper;
  std::uint64_t unfinished = 0;  ///< the points whose search the time limit cut short
  Datasets datasets;
};

NearestResult find_nearest_class(const Problem& problem, const Points& at,
                                 const NearestOptions& options, const Context& context);

}  // namespace dualgraph
