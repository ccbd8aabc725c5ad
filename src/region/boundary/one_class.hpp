#pragma once

#include "network/classes.hpp"
#include "network/domain.hpp"

namespace dualgraph {

/// True if interval arithmetic, or the weights of the last layer, prove that one class wins all
/// over the domain. There is then no decision boundary to search for.
bool has_plainly_one_class(const Network& network, const Domain& domain, Winner winner);

}  // namespace dualgraph
