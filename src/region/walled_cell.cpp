#include "region/walled_cell.hpp"

#include <fmt/format.h>

#include "dualgraph/error.hpp"

namespace dualgraph {

void refuse_pattern(std::size_t neuron) {
  throw Error(
      fmt::format("a pattern is no region: neuron {} cannot have its sign; 'verify' tells whether "
                  "a graph is damaged",
                  neuron));
}

SignVector WalledCell::neighbour_across(std::size_t wall, SignView signs) {
  const SignView across = crossing().neighbour(walls()[wall].neuron, signs);
  return {across.begin(), across.end()};
}

}  // namespace dualgraph
