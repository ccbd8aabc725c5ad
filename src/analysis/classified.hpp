// Labelled points as a network classifies them, and the three groups of the generalization
// analysis that follow from that.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "analysis/nearest.hpp"
#include "io/data/data_set.hpp"
#include "network/network.hpp"

namespace dualgraph {

struct Classified {
  std::vector<std::int32_t> labels;
  std::vector<std::int32_t> predicted;
  std::vector<std::uint8_t> own_patterns;  ///< the plain ones, of own_rows()

  [[nodiscard]] std::size_t size() const { return labels.size(); }
  [[nodiscard]] bool is_correct(std::size_t point) const {
    return labels[point] == predicted[point];
  }
  [[nodiscard]] std::uint64_t correct_points() const;
};

/// Collective. Throws InputError unless every point has one of the network's classes as its label.
Classified classify(const Communicator& ranks, const Network& network, const DataSet& data);

/// The targets are the correct training points. Query i takes test point i to its true class. After
/// those comes a query for each wrong test point, in order, to its predicted class.
ClassSearch generalization_search(const Classified& train, const Classified& test);

enum class TestGroup : std::uint8_t { correct, wrong_to_true, wrong_to_predicted };

/// In the order of TestGroup.
inline constexpr std::array<std::string_view, 3> test_group_names{"correct", "wrong_to_true",
                                                                  "wrong_to_predicted"};

/// Of the query of that number in generalization_search().
inline TestGroup group_of(const Classified& test, std::size_t query) {
  if (query >= test.size()) {
    return TestGroup::wrong_to_predicted;
  }
  return test.is_correct(query) ? TestGroup::correct : TestGroup::wrong_to_true;
}

}  // namespace dualgraph
