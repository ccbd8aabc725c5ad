#include "jobs/checkpoint/checkpoint_folder.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <optional>
#include <random>

#include "core/checksum.hpp"
#include "core/overloaded.hpp"
#include "dualgraph/error.hpp"
#include "jobs/checkpoint/checkpoint_lock.hpp"
#include "network/network.hpp"
#include "system/mounts.hpp"

namespace dualgraph {
namespace {

void add_term(Checksum& sum, const Term& term) {
  sum.add(term.source).add(term.map.index()).add_all(weights_of(term.map));
  if (const auto* map = std::get_if<SparseMap>(&term.map)) {
    sum.add_all(map->row_starts).add_all(map->column_of);
  }
  if (const auto* map = std::get_if<Convolution>(&term.map)) {
    sum.add(map->input_channels).add(map->groups).add(map->input).add(map->output);
    sum.add(map->kernel).add(map->stride).add(map->dilation).add(map->padding_before);
  }
}

/// Covers all that decides the regions, which the names of the nodes do not.
std::uint32_t checksum_of(const Network& network) {
  Checksum sum;
  for (const Node& node : network.nodes()) {
    sum.add(node.size()).add(node.operation.index()).add_all(node.sources());
    std::visit(Overloaded{[](const Input&) {},
                          [&](const Affine& affine) {
                            for (const Term& term : affine.terms) {
                              add_term(sum, term);
                            }
                            sum.add_all(affine.bias).add_all(affine.divisors);
                          },
                          [&](const Rectifier& rectifier) { sum.add_all(rectifier.slopes); },
                          [&](const Extremum& pool) {
                            sum.add_all(pool.window_starts).add_all(pool.members).add(pool.kind);
                          }},
               node.operation);
  }
  return sum.value();
}

std::uint32_t checksum_of(const Domain& domain) {
  Checksum sum;
  sum.add_all(domain.lower).add_all(domain.upper);
  for (const HalfSpace& half : domain.half_spaces) {
    sum.add_all(half.normal).add(half.offset);
  }
  return sum.value();
}

std::string log_name(const JobIdentity& job, std::uint32_t high, std::uint32_t low) {
  return fmt::format("{:08x}-{:08x}-{:08x}-{:08x}{:08x}.checkpoint", job.network, job.domain,
                     job.settings, high, low);
}

std::optional<JobIdentity> job_of_log(const std::string& name) {
  JobIdentity job;
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const int fields = std::sscanf(name.c_str(), "%8x-%8x-%8x-%8x%8x", &job.network, &job.domain,
                                 &job.settings, &high, &low);
  return fields == 5 && name == log_name(job, high, low) ? std::optional(job) : std::nullopt;
}

/// Names what the two jobs differ in, or is null if they are the same job.
const char* difference_between(const JobIdentity& left, const JobIdentity& right) {
  if (left.network != right.network) {
    return "network";
  }
  if (left.domain != right.domain) {
    return "domain";
  }
  return left.settings != right.settings
             ? "`method`, `edges`, `count_only`, `shard` or program version"
             : nullptr;
}

}  // namespace

JobIdentity identity_of(const GraphOptions& options, const Problem& problem,
                        bool is_dealt_in_stages) {
  Checksum settings;
  settings.add(DUALGRAPH_VERSION).add(options.method).add(options.edges).add(options.count_only);
  settings.add(options.shard.has_value()).add(options.shard.value_or(Shard{}));
  if (is_dealt_in_stages) {
    settings.add("stages");  // The first release gave such a shard other regions.
  }
  return {checksum_of(problem.network), checksum_of(problem.domain), settings.value()};
}

std::vector<std::string> list_logs(const std::filesystem::path& folder, const JobIdentity& job) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (const auto owner = job_of_log(name)) {
      if (const char* difference = difference_between(*owner, job)) {
        throw Error(fmt::format("it belongs to a job with another {}", difference));
      }
      names.push_back(name);
    }
  }
  if (error) {
    throw Error(error.message());
  }
  return names;
}

std::string new_log_name(const JobIdentity& job) {
  std::random_device random;
  return log_name(job, random(), random());
}

void check_apart(const std::filesystem::path& folder, const std::filesystem::path& output) {
  const std::filesystem::path real_output = weakly_canonical(output);
  // Every folder on the way is made, even one that a ".." leaves again.
  std::filesystem::path real_folder;
  for (const std::filesystem::path& step : absolute(folder)) {
    real_folder = weakly_canonical(real_folder / step);
    if (lies_within(real_folder, real_output)) {
      throw Error("its folder would take the place of the output");
    }
  }
  const std::string name = output.filename();
  if (lies_within(real_output, real_folder) && (name == checkpoint_lock_name || job_of_log(name))) {
    throw Error("the output has the name of one of its own files");
  }
}

void remove_logs(const std::filesystem::path& folder, const JobIdentity& job) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const auto owner = job_of_log(entry.path().filename());
    if (owner && difference_between(*owner, job) == nullptr) {
      std::filesystem::remove(entry.path(), ignored);
    }
  }
}

}  // namespace dualgraph
