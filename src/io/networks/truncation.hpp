// Cuts a network off after the layer that the option `tensor` names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "network/network.hpp"

namespace dualgraph {

/// A graph file's affine steps may have been merged, so only its hidden layers are sure to be what
/// their names say.
enum class CutPoints : std::uint8_t { any_layer, hidden_layer };

/// If a hidden layer and an affine one share the name, the hidden one is meant, and of a
/// clip's two layers the second. Throws InputError.
Network truncated_at(const Network& network, const std::string& name, CutPoints cut_points);

/// Refuses a name that does not pick one tensor: `matches` is 0 or more than 1.
[[noreturn]] void refuse_tensor(const std::string& name, std::size_t matches,
                                const std::vector<std::string>& choices);

}  // namespace dualgraph
