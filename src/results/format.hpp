// What the formats of all results share, as docs/files.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/build_types.hpp"
#include "results/schema.hpp"

namespace dualgraph {

/// Sets the attributes that every result has. Its format is "dualgraph-" and `kind`.
void mark_result(Schema& root, const std::string& kind, const std::string& command_line);

/// What follows "dualgraph-" in the format, if it is a result.
std::optional<std::string> result_kind(const Datasets& root);

/// Whether it is a graph, plain or compact.
bool is_graph(const Datasets& root);

/// Throws InputError for a result in a version of the format that this program cannot read.
void check_result_version(const Datasets& root);

/// Records which output names the class.
void mark_winner(Schema& root, Winner winner);

/// Records the metric of a result's lengths, if the network is a slice.
void mark_metric(Schema& root, const Network& network, SliceMetric metric);
SliceMetric load_metric(const Datasets& root);

inline constexpr std::size_t most_shards = 10'000;

/// Throws InputError if there is no such shard.
void check_shard(Shard shard);
void mark_shard(Schema& root, Shard shard);
/// Returns nothing if the result is no shard. Throws InputError for one that cannot exist.
std::optional<Shard> load_shard(const Datasets& root);

/// Reserves a dataset with a packed bit for each neuron in each row.
Schema& reserve_bits(Schema& group, const std::string& name, std::uint64_t rows,
                     std::size_t neurons);
/// For each bit of a pattern: the node of its unit, and the unit's place in that node.
std::vector<std::size_t> units_of_bits(const Network& network);
/// Reserves a dataset, by default "nsv" (neuron sign vectors), for that many packed patterns.
/// For a network with extrema, it also writes "units".
void reserve_patterns(Schema& group, std::uint64_t rows, const Network& network,
                      const std::string& name = "nsv");
/// Reserves "nsv" for patterns `without_pooling`.
void reserve_neuron_signs(Schema& group, std::uint64_t rows, const Network& network);

}  // namespace dualgraph
