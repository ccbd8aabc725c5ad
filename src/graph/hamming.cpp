#include "graph/hamming.hpp"

#include <algorithm>
#include <bit>

#include "graph/region_finder.hpp"

namespace dualgraph {
namespace {

template <class Visit>
void for_each_inactive(SignView pattern, std::size_t neurons, const Visit& visit) {
  for (std::size_t word = 0; word < pattern.size(); ++word) {
    for (Word bits = ~pattern[word]; bits != 0;) {
      const std::size_t neuron = word * word_bits + std::countl_zero(bits);
      if (neuron >= neurons) {
        return;
      }
      bits ^= bit_of(neuron);
      visit(neuron);
    }
  }
}

/// Asks for every later pattern that is one bit away. Returns how many regions the round has taken.
std::size_t ask_for_round(const DistributedGraph& graph, RegionWalk& walk, RegionFinder& finder) {
  std::size_t regions = 0;
  SignVector target;
  for (; !walk.is_done() && finder.questions() < graph.round_rows(); walk.advance(), ++regions) {
    const SignView pattern = walk.pattern();
    target.assign(pattern.begin(), pattern.end());
    for_each_inactive(pattern, graph.store().neurons(), [&](std::size_t neuron) {
      flip(target, neuron);
      finder.ask(target, neuron);
      flip(target, neuron);
    });
  }
  return regions;
}

/// Goes over the same regions again, and stores each with the flips that were found to be regions.
void store_round(RegionWalk& walk, std::size_t regions, std::span<const RegionId> ids,
                 RegionStore& result) {
  Neighbours found;
  for (auto id = ids.begin(); regions > 0; --regions, walk.advance()) {
    found.clear();
    for_each_inactive(walk.pattern(), result.neurons(), [&](std::size_t neuron) {
      if (*id++ != no_region) {
        found.flips.push_back(neuron);
      }
    });
    if (walk.starts_run()) {
      result.end_run();
    }
    result.add(walk.pattern(), found);
  }
}

/// Calls `take(regions, ids)` with the answers for the next regions in each round.
template <class Take>
void look_up_flips(const DistributedGraph& graph, const Advance& advance, const Take& take) {
  const Team& ranks = graph.ranks();
  RegionFinder finder = ranks.together([&] { return RegionFinder(graph); });
  std::vector<RegionId> ids;
  for (RegionWalk walk(graph); !walk.is_done_everywhere();) {
    const std::size_t regions = ranks.together([&] { return ask_for_round(graph, walk, finder); });
    finder.answer(ids);
    ranks.together([&] {
      advance(regions);
      take(regions, ids);
    });
  }
}

}  // namespace

RegionStore find_hamming_neighbours(const DistributedGraph& graph, const Advance& advance) {
  RegionStore result(graph.store().neurons(), graph.store().budget());
  RegionWalk walk(graph);
  look_up_flips(graph, advance, [&](std::size_t regions, std::span<const RegionId> ids) {
    store_round(walk, regions, ids, result);
  });
  return result;
}

std::uint64_t count_hamming_pairs(const DistributedGraph& graph, const Advance& advance) {
  std::uint64_t pairs = 0;
  look_up_flips(graph, advance, [&](std::size_t /*regions*/, std::span<const RegionId> ids) {
    pairs += ids.size() - std::ranges::count(ids, no_region);
  });
  return graph.ranks().sum(pairs);
}

}  // namespace dualgraph
