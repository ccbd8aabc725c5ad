#include "region/local_cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "arrangement/sketch.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// In this many dimensions or fewer, only a small part of the neurons are walls.
constexpr std::size_t few_dimensions = 16;
constexpr double most_dictionary_entries = 0x1p28;

Chart checked_chart(const Network& network, const Domain& domain, std::size_t walls) {
  if (!LocalCell::fits_in_memory(walls, domain)) {
    throw InputError(fmt::format(
        "the facets of a region of {} neurons in {} dimensions are above the limit "
        "(neurons squared times dimensions: 2^28); take a `slice`, or fix inputs with `box`",
        walls, domain.dimension()));
  }
  return make_chart(network, domain);
}

}  // namespace

void refuse_pattern(std::size_t neuron) {
  throw Error(
      fmt::format("a pattern is no region: neuron {} cannot have its sign; 'verify' tells whether "
                  "a graph is damaged",
                  neuron));
}

SignVector WalledCell::neighbour_across(std::size_t wall, SignView signs) {
  Neighbours one;
  crossing().add_neighbour(walls()[wall].neuron, signs, one);
  SignVector across;
  one.for_each(signs, [&](SignVector pattern) { across = std::move(pattern); });
  return across;
}

bool LocalCell::fits_in_memory(std::size_t walls, const Domain& domain) {
  const auto neurons = static_cast<double>(walls);
  return domain.dimension() <= few_dimensions ||
         neurons * neurons * static_cast<double>(domain.dimension()) <= most_dictionary_entries;
}

LocalCell::LocalCell(const Network& network, const Domain& domain, std::size_t walls)
    : neurons_(network.bits()),
      polyhedron_(network, checked_chart(network, domain, walls)),
      crossing_(network, polyhedron_.chart(), polyhedron_.hyperplanes()),
      signs_(words_for(neurons_)) {}

void LocalCell::enter_region(SignView pattern, std::size_t neurons) {
  assert(neurons <= neurons_);
  SignVector wanted(pattern.begin(), pattern.end());
  wanted.resize(signs_.size());
  rewind(std::min({in_order_, neurons, first_difference(signs_, wanted)}));
  signs_ = std::move(wanted);
  polyhedron_.hyperplanes().follow(signs_);
  for (; in_order_ < neurons; ++in_order_) {
    if (!narrow({in_order_, is_active(signs_, in_order_)})) {
      refuse_pattern(in_order_);
    }
  }
}

bool LocalCell::narrow(Wall wall) {
  assert(wall.neuron >= in_order_ && wall.neuron < neurons_);
  const Side side = crossing_.classify(wall.neuron, polyhedron_.test({wall.neuron, false}),
                                       polyhedron_.test({wall.neuron, true}));
  if (side == (wall.active ? Side::inactive : Side::active)) {
    return false;
  }
  set_active(signs_, wall.neuron, wall.active);
  has_cut_.push_back(side == Side::both);
  if (side == Side::both) {
    polyhedron_.push(wall);
  }
  return true;
}

void LocalCell::rewind(std::size_t decided) {
  for (; has_cut_.size() > decided; has_cut_.pop_back()) {
    if (has_cut_.back()) {
      polyhedron_.pop();
    }
  }
  in_order_ = std::min(in_order_, decided);
}

bool LocalCell::has_only_one_bit_neighbours(SignView pattern) {
  // With more neurons, testing all pairs costs more than the linear programs that they might save.
  if (neurons_ > 32 * polyhedron_.chart().columns()) {
    return false;
  }
  polyhedron_.hyperplanes().follow(pattern);
  std::vector<Sketch> sketches;
  for (std::size_t neuron = 0; neuron < neurons_; ++neuron) {
    const Sketch sketch = sketch_of(polyhedron_.hyperplanes().rounded(neuron));
    if (!std::ranges::all_of(
            sketches, [&](const Sketch& other) { return are_proved_independent(sketch, other); })) {
      return false;
    }
    sketches.push_back(sketch);
  }
  return true;
}

}  // namespace dualgraph
