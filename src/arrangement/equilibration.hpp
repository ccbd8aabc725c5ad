// An unbounded coordinate has no natural unit. Weight decay can leave one with slopes of 1e-20 in
// every neuron, which a linear program takes for noise, although far away they decide the signs.
#pragma once

#include "arrangement/chart.hpp"

namespace dualgraph {

/// Gives each such coordinate a unit in which some neuron has a slope of about its own size. The
/// units are powers of two, and the cells stay the same.
Chart equilibrated(const Network& network, Chart chart);

}  // namespace dualgraph
