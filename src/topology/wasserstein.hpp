#pragma once

#include <cstdint>
#include <span>

#include "topology/diagram.hpp"

namespace dualgraph {

enum class Order : std::uint8_t { first, second };

/// Exact, up to rounding, between ascending bars. The ground metric is L-infinity, so a bar is half
/// its length from the diagonal.
double wasserstein(std::span<const Bar> left, std::span<const Bar> right, Order order);

}  // namespace dualgraph
