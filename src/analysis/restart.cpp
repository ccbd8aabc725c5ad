#include "analysis/restart.hpp"

#include <fmt/format.h>

#include <string_view>

#include "io/checksum.hpp"

namespace dualgraph {
namespace {

constexpr const char* stop_on_request = "stopped on request";
constexpr const char* stop_on_time = "stopped at the time limit";

JobIdentity identity_of(const BuildOptions& options, const Problem& problem) {
  Checksum settings;
  settings.add(DUALGRAPH_VERSION).add(options.method).add(options.edges).add(options.count_only);
  settings.add(options.shard.has_value()).add(options.shard.value_or(Shard{}));
  return {checksum_of(problem.network), checksum_of(problem.domain), settings.value()};
}

}  // namespace

std::unique_ptr<Checkpoint> open_checkpoint(const Communicator& ranks, const BuildOptions& options,
                                            const Problem& problem) {
  const Limits& limits = options.limits;
  if (!limits.checkpoint) {
    return nullptr;
  }
  return std::make_unique<Checkpoint>(
      ranks, *limits.checkpoint, options.count_only ? std::nullopt : std::optional(options.output),
      identity_of(options, problem), problem.network.neurons(), limits.checkpoint_interval);
}

Checkpoint::Restored resume(const Communicator& ranks, const BuildOptions& options,
                            Checkpoint& checkpoint, RegionStore* store) {
  const Checkpoint::Restored own = checkpoint.restore(store);
  const std::uint64_t regions = ranks.sum(own.regions);
  const std::uint64_t damaged = ranks.sum(own.damaged_parts);
  ranks.together([&] {
    if (ranks.is_root() && options.on_notice && regions + damaged > 0) {
      options.on_notice(fmt::format(
          "resuming with {} saved regions{}", regions,
          damaged == 0 ? "" : fmt::format("; damaged or cut-off parts are redone: {}", damaged)));
    }
  });
  return own;
}

void StopCheck::check() const {
  if (limits_.should_stop && limits_.should_stop()) {
    throw Error(stop_on_request);
  }
  if (minds_time_ && limits_.seconds && watch_.seconds() >= *limits_.seconds) {
    throw Error(stop_on_time);
  }
}

void StopCheck::throw_if_stop(const Error& error) const {
  // Only its message travels between ranks.
  const std::string_view cause = error.what();
  if (cause != stop_on_request && cause != stop_on_time) {
    return;
  }
  if (!limits_.checkpoint) {
    throw Error(fmt::format("{}; nothing was saved, for want of --checkpoint", cause));
  }
  throw Stopped(fmt::format("{}; the work is saved in {}, and the same command resumes it", cause,
                            limits_.checkpoint->string()));
}

}  // namespace dualgraph
