#pragma once

#include <optional>

#include "dualgraph/build_types.hpp"

namespace dualgraph::commands {

class Arguments;
class Report;

/// Reads --shard I/N. Throws InputError.
std::optional<Shard> shard_option(const Arguments& arguments);

/// Adds nothing for a whole job.
void report_shard(Report& report, std::optional<Shard> shard);

}  // namespace dualgraph::commands
