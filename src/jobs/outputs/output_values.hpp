// What the questions about outputs have in common.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "arrangement/walls.hpp"
#include "core/exact.hpp"
#include "dualgraph/error.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {

/// An output that is at least 0 at a point of a region's closure is above this in an open part of
/// the region, which the search can find. Any negative number would do.
inline constexpr double threshold_for_ties = -0x1p-60;

/// Throws InputError if the network's outputs are not the model's.
inline void require_whole_model(const Network& network) {
  if (!network.dropped_ending().empty()) {
    throw InputError(fmt::format(
        "the model ends in {}, which is not piecewise linear; to ask about the values before it, "
        "give `tensor` as ':logits'",
        network.dropped_ending()));
  }
}

/// Throws InputError unless the domain fits the network and has an interior.
inline void require_interior(const Problem& problem) {
  check_domain(problem.domain, problem.network.inputs());
  if (!has_interior(problem.domain)) {
    refuse_flat_domain();
  }
}

}  // namespace dualgraph
