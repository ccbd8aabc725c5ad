#include "verify/unproved_contents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "results/graph_reader.hpp"
#include "results/stored_node.hpp"

namespace dualgraph::verification {
namespace {

/// Whether the proofs check the dataset, or start from it.
bool is_used_by_proofs(std::string_view path) {
  constexpr auto of_graph = std::to_array<std::string_view>(
      {"/regions/nsv", "/regions/units", "/regions/witness", "/regions/rim", "/edges/pairs",
       "/edges/neuron", "/regions/facets", "/edges/jumps", "/domain/lower", "/domain/upper",
       "/domain/A", "/domain/b"});
  constexpr auto of_network =
      std::to_array<std::string_view>({"weights", "row_starts", "column_of", "bias", "divisors",
                                       "slopes", "window_starts", "members"});
  return path.starts_with("/network/")
             ? std::ranges::count(of_network, path.substr(path.rfind('/') + 1)) > 0
             : std::ranges::count(of_graph, path) > 0;
}

struct Purpose {
  std::string_view phrase;
  std::vector<std::string_view> datasets;
};

std::vector<Purpose> unproved_purposes() {
  return {{"the measures",
           {"/regions/bounded", "/regions/centre", "/regions/inradius", "/regions/jacobian_norm",
            "/regions/spectral_norm", "/regions/volume"}},
          {"the geometry",
           {"/regions/weights", "/regions/bias", "/vertices/points", "/regions/vertices/ids",
            "/regions/vertices/offsets", "/regions/half_spaces/A", "/regions/half_spaces/b",
            "/regions/half_spaces/neuron", "/regions/half_spaces/offsets"}},
          {"the domain's centre", {"/domain/centre"}},
          {"the slice's points", {"/slice/points"}},
          {"the neighbourhood's starts, depths and radius",
           {"/around/region", "/around/row", "/regions/depth"}},
          {"the shard's edges and runs", {"/shard/flips", "/shard/jumps", "/shard/runs"}}};
}

}  // namespace

std::vector<std::string> unproved_contents(const GraphReader& file,
                                           std::uint64_t checked_witnesses) {
  std::vector<std::string> phrases{
      "the output weights, and all else behind the last hidden layer (no region depends on them)"};
  const auto add = [&](std::string_view phrase, const std::vector<std::string>& datasets) {
    if (!datasets.empty()) {
      phrases.push_back(fmt::format("{} ({})", phrase, fmt::join(datasets, ", ")));
    }
  };
  if (file.header().has_witnesses && checked_witnesses < file.header().regions) {
    phrases.push_back(fmt::format("{} of the witnesses (they are NaN, or outside the sample)",
                                  file.header().regions - checked_witnesses));
  }

  const std::vector<std::string> paths = file.root().dataset_paths();
  std::vector<std::string> unproved;
  std::vector<std::string> without_checksum;
  for (const std::string& path : paths) {
    if (!is_used_by_proofs("/" + path)) {
      unproved.push_back("/" + path);
    }
    if (!file.root()[path].node().has_checksums()) {
      without_checksum.push_back("/" + path);
    }
  }
  for (const Purpose& purpose : unproved_purposes()) {
    std::vector<std::string> present;
    for (const std::string_view dataset : purpose.datasets) {
      if (std::erase(unproved, dataset) > 0) {
        present.emplace_back(dataset);
      }
    }
    add(purpose.phrase, present);
  }
  add("datasets that verify does not know", unproved);
  if (without_checksum.size() == paths.size()) {
    without_checksum = {"all of them"};
  }
  add("damage to datasets that have no checksum", without_checksum);
  phrases.emplace_back("how the file was made (its command_line)");
  return phrases;
}

}  // namespace dualgraph::verification
