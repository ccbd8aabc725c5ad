// Labelled points as a network classifies them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jobs/generalization/nearest.hpp"
#include "network/forward.hpp"
#include "network/point_checks.hpp"

namespace dualgraph {

struct Classified {
  std::vector<std::int32_t> labels;
  std::vector<std::int32_t> predicted;
  std::vector<double> margins;
  std::vector<std::uint8_t> own_patterns;  ///< packed, from a forward pass over own_rows()

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] bool is_correct(std::size_t point) const {
    return labels[point] == predicted[point];
  }
  [[nodiscard]] std::uint64_t correct_points() const;
  /// The accuracy that predictions would have by chance, if the real one is hardly above it.
  [[nodiscard]] std::optional<double> chance_if_near(std::size_t classes) const;
};

/// Collective. Throws InputError unless every point has one of the network's classes as its label.
Classified classify(const Job& job, const Network& network, const Points& data, Winner winner);

/// Reads the points of a data set, and reports one step of progress for each.
PointSource counted_points(const Points& data, const Advance& advance);

/// The targets are the correct training points. Query i takes test point i to its true class. After
/// those comes a query for each wrong test point, in order, to its predicted class.
ClassSearch generalization_search(const Classified& train, const Classified& test);

}  // namespace dualgraph
