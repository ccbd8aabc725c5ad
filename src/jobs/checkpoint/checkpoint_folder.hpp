// The logs in a checkpoint's folder. Their names say which job they belong to, so there is no
// index that could be lost, and other files are told apart and left alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "dualgraph/graph_jobs.hpp"

namespace dualgraph {

/// Checksums of what a resumed job must share with the one that was stopped.
struct JobIdentity {
  std::uint32_t network = 0;
  std::uint32_t domain = 0;
  std::uint32_t settings = 0;
};

JobIdentity identity_of(const GraphOptions& options, const Problem& problem,
                        bool is_dealt_in_stages);

/// The names of the logs in `folder`. Throws Error with the cause alone if one is another job's.
std::vector<std::string> list_logs(const std::filesystem::path& folder, const JobIdentity& job);

std::string new_log_name(const JobIdentity& job);

/// Throws Error with the cause alone if the folder or one of its own files would take the place of
/// `output`, which is resolved already.
void check_apart(const std::filesystem::path& folder, const std::filesystem::path& output);

/// Removes what it can of the job's logs.
void remove_logs(const std::filesystem::path& folder, const JobIdentity& job);

}  // namespace dualgraph
