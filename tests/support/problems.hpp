// Small problems of every degenerate kind, each with its whole graph.
#pragma once

#include <functional>

#include "network/network.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {

/// Set DUALGRAPH_RANDOM_CASES for a longer run.
std::uint64_t random_cases();

/// Appends 1 to 3 outputs, whose number depends on the seed alone. For two seeds in three their
/// weights are small whole numbers, which make classes tie.
Network with_outputs(Network network, std::uint64_t seed);

/// The known graphs, and then seeded networks with and without branches, and with windows. Each has
/// a few outputs.
void for_each_problem(const std::function<void(const Problem&, const SmallGraph&)>& check);

/// Its row, or the number of regions.
std::size_t id_in(const SmallGraph& graph, SignView pattern);

}  // namespace dualgraph::testing
