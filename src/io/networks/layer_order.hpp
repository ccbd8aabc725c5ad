#pragma once

#include <string>
#include <vector>

#include "network/linear_map.hpp"

namespace dualgraph {

struct DenseLayer {
  std::string name;
  DenseMap weights;
  std::vector<double> bias;
};

/// Orders the layers of a state dict. Names that differ only in their numbers form a run, in
/// natural order. Runs follow each other in the one way that their shapes and such words as "input"
/// and "head" allow. Throws InputError if there is no such way, or more than one.
std::vector<DenseLayer> in_order_of_use(std::vector<DenseLayer> layers);

}  // namespace dualgraph
