#include "reference/exh_enum.hpp"

#include <algorithm>
#include <cassert>

#include "reference/arrangement.hpp"

namespace dualgraph {
namespace {

bool has_witness(const reference::Arrangement& arrangement, const Prefix& prefix) {
  reference::Polyhedron cell = arrangement.domain();
  for (std::size_t neuron = 0; neuron < prefix.length; ++neuron) {
    const reference::Hyperplane& hyperplane = arrangement.hyperplane(neuron);
    const bool active = is_active(prefix.signs, neuron);
    if (!hyperplane.is_constant()) {
      cell.constraints.push_back(hyperplane.facing(active));
    } else if (active != (hyperplane.offset > 0)) {
      return false;
    }
  }
  return reference::interior_point(cell).has_value();
}

}  // namespace

std::vector<Prefix> exh_enum(const Network& network, const Domain& domain) {
  const std::size_t width = network.layers().front().width;
  assert(width > 0 && width < word_bits);
  Prefix prefix{SignVector(words_for(network.bits())), width};
  reference::Arrangement arrangement(network, domain);
  arrangement.enter_layer(0, prefix.signs);
  std::vector<Prefix> cells;
  for (Word signs = 0; signs < Word{1} << width; ++signs) {
    prefix.signs.front() = signs << (word_bits - width);
    if (has_witness(arrangement, prefix)) {
      cells.push_back(prefix);
    }
  }
  for (Prefix& cell : cells) {
    cell.share = 1 / static_cast<double>(cells.size());
  }
  return cells;
}

bool is_exh_enum_worthwhile(const Network& network, const Domain& domain) {
  constexpr std::size_t widest = 14;
  return !network.layers().empty() && !network.layers().front().is_many_way &&
         network.layers().front().width <= std::min(domain.dimension(), widest);
}

}  // namespace dualgraph
