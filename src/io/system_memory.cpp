#include "io/system_memory.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "core/text.hpp"

namespace dualgraph {
namespace {

/// 0 if it is not set.
std::uint64_t number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoull(text, nullptr, 10);
}

/// Those of the process's memory cgroup and its ancestors, in either version. "max" reads as 0.
std::vector<std::uint64_t> cgroup_limits() {
  std::vector<std::uint64_t> limits;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() != 3 || (!fields[1].empty() && fields[1] != "memory")) {
      continue;
    }
    std::filesystem::path folder = std::filesystem::path("/sys/fs/cgroup") / fields[1];
    for (const std::string_view name : split(fields[2], '/')) {
      folder /= name;
      std::ifstream(folder / (fields[1].empty() ? "memory.max" : "memory.limit_in_bytes")) >>
          limits.emplace_back();
    }
  }
  return limits;
}

}  // namespace

std::string node_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::uint64_t resident_memory() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::optional<std::uint64_t> granted_memory(std::size_t ranks_on_node) {
  std::vector<std::uint64_t> limits = cgroup_limits();
  // Slurm counts in MiB.
  limits.push_back(number_in_variable("SLURM_MEM_PER_NODE") << 20);
  const std::uint64_t cpus = std::max(
      number_in_variable("SLURM_CPUS_ON_NODE"),
      ranks_on_node * std::max<std::uint64_t>(1, number_in_variable("SLURM_CPUS_PER_TASK")));
  limits.push_back(cpus * number_in_variable("SLURM_MEM_PER_CPU") << 20);
  std::erase(limits, 0);
  return limits.empty() ? std::nullopt : std::optional(std::ranges::min(limits) / ranks_on_node);
}

}  // namespace dualgraph
