// How well a small distance predicts a correct answer. A negative distance stands for infinity.
#pragma once

#include <optional>
#include <vector>

namespace dualgraph {

struct Roc {
  /// Pairs of a false and a true positive rate: (0, 0), then one for each distinct distance.
  std::vector<double> curve;
  std::optional<double> auc;  ///< ties count half
};

/// Empty unless there are points of both kinds.
Roc roc_of(std::vector<double> correct, std::vector<double> wrong);

}  // namespace dualgraph
