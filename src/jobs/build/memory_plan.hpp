#pragma once

#include <cstddef>
#include <optional>

#include "core/storage.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

/// How a rank divides its memory.
struct MemoryPlan {
  std::size_t round_bytes = 0;
  std::optional<MemoryBudget> budget;  ///< for the stored regions, if there is a limit

  [[nodiscard]] MemoryBudget* budget_or_null() { return budget ? &*budget : nullptr; }
};

/// Collective. The threads of a process divide the memory that it is not using yet. Throws
/// InputError if the memory that `options` give is too little to work in, or if their scratch
/// folder cannot be used.
MemoryPlan plan_memory(const Team& ranks, const GraphOptions& options);

}  // namespace dualgraph
