// The arr_0, arr_1, ... of numpy.savez(file, *arrays). Only their shapes say what they are.
#pragma once

#include <string>
#include <vector>

#include "io/networks/layer_order.hpp"
#include "io/networks/named_arrays.hpp"

namespace dualgraph {

bool are_unnamed(const std::vector<std::string>& names);

struct UnnamedChain {
  std::vector<DenseLayer> layers;
  std::string layout;  ///< in words
};

/// Tries the usual orders, with weights either way round. Throws InputError unless all that fit
/// give the same network.
UnnamedChain chain_of_unnamed(const NamedArrays& arrays);

}  // namespace dualgraph
