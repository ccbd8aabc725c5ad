// How well a number predicts a correct answer. A negative one stands for infinity.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace dualgraph {

struct Roc {
  /// Pairs of a false and a true positive rate: (0, 0), then one for each distinct number.
  std::vector<double> curve;
  std::optional<double> auc;  ///< ties count half
};

/// Whether small or large numbers predict a correct answer.
enum class CorrectIf : std::uint8_t { small, large };

/// Empty unless there are points of both kinds.
Roc roc_of(std::vector<double> correct, std::vector<double> wrong,
           CorrectIf rule = CorrectIf::small);

}  // namespace dualgraph
