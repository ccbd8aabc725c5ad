#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace dualgraph::verification {

/// What a neuron is to a region.
enum class Role : std::uint8_t {
  open,       ///< not proved
  vanishes,   ///< it is zero all over the region
  redundant,  ///< it is not, and it is zero all over no inner facet either
  facet,      ///< it is zero on an inner facet, and no other is but those that vanish
};

/// What has been proved about a pattern so far.
struct Findings {
  bool has_interior = false;  ///< until then, the roles mean nothing
  std::vector<Role> roles;    ///< by neuron

  [[nodiscard]] bool are_complete() const {
    return has_interior && std::ranges::find(roles, Role::open) == roles.end();
  }
};

}  // namespace dualgraph::verification
