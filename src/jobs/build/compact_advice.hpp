// Suggests the compact form where a plain file does not fit.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "graph/distributed_graph.hpp"
#include "jobs/build/graph_schema.hpp"

namespace dualgraph {

/// Collective. As `begin_graph`, but if only a compact file would fit, the failure says so.
void begin_graph_or_advise(ResultWriter& writer, const Problem& problem, GraphHeader header,
                           const DistributedGraph& graph,
                           const std::function<void(Schema&)>& add_more);

/// A note for the user, if a plain file of that size would not fit there and a compact one is
/// smaller. It uses no other rank.
std::optional<std::string> warning_about_room(const std::filesystem::path& file,
                                              const Problem& problem, GraphHeader header,
                                              GraphSize size);

}  // namespace dualgraph
