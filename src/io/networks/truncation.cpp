#include "io/networks/truncation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/containers/refuse.hpp"
#include "network/simplify.hpp"

namespace dualgraph {
namespace {

/// Whether the node is the upper bound of a clip, whose lower bound is the layer `first`.
bool ends_clip(std::span<const Node> nodes, std::size_t node, std::size_t first) {
  const auto* extremum = std::get_if<Extremum>(&nodes[node].operation);
  return extremum != nullptr && extremum->kind == Extremum::Kind::min &&
         extremum->source == first + 1 && nodes[first + 1].sources() == Shape{first};
}

}  // namespace

Network truncated_at(const Network& network, const std::string& name, CutPoints cut_points) {
  const std::span<const Node> nodes = network.nodes();
  std::vector<std::string> choices;
  std::vector<std::size_t> hidden;
  std::vector<std::size_t> affine;
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    if (!is_hidden(nodes[node]) && cut_points == CutPoints::hidden_layer) {
      continue;
    }
    choices.push_back(nodes[node].name);
    if (nodes[node].name == name) {
      if (!hidden.empty() && ends_clip(nodes, node, hidden.back())) {
        hidden.pop_back();
      }
      (is_hidden(nodes[node]) ? hidden : affine).push_back(node);
    }
  }
  const std::vector<std::size_t>& found = hidden.empty() ? affine : hidden;
  if (found.size() != 1) {
    refuse_tensor(name, found.size(), choices);
  }
  const std::span<const Node> kept = nodes.first(found[0] + 1);
  return simplified({kept.begin(), kept.end()});
}

void refuse_tensor(const std::string& name, std::size_t matches,
                   const std::vector<std::string>& choices) {
  constexpr std::size_t most_names_shown = 20;
  std::vector<std::string> listed;
  for (const std::string& choice : choices) {
    if (listed.size() <= most_names_shown && std::ranges::count(listed, choice) == 0) {
      listed.push_back(listed.size() < most_names_shown ? choice : "...");
    }
  }
  refuse("has {} named '{}' for `tensor` to end at; the names are [{}]",
         matches == 0 ? "no tensor" : fmt::format("{} tensors", matches), name,
         fmt::join(listed, ", "));
}

}  // namespace dualgraph
