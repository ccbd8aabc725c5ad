#include "analysis/loaded_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/verify/well_formed.hpp"
#include "geometry/locator.hpp"
#include "graph/answers.hpp"
#include "graph/region_finder.hpp"
#include "io/data/data_set.hpp"
#include "io/graph_rows.hpp"
#include "io/input_file.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph {
namespace {

void require_whole_and_exact(const GraphHeader& header) {
  if (!header.complete) {
    throw InputError("is only a part of a graph, in which distances could be too long");
  }
  if (header.edge_mode != EdgeMode::exact) {
    throw InputError(fmt::format(
        "was built with --edges {}, but bin distances need the true edges; build it without that",
        name_of(header.edge_mode)));
  }
  if (header.regions == 0 || header.edges < header.regions - 1) {
    throw InputError(fmt::format("is damaged: {} regions and {} edges are no connected graph",
                                 header.regions, header.edges));
  }
}

GraphReader open_whole_graph(const std::filesystem::path& file) {
  GraphReader reader(file);
  about(file.string(), [&] {
    require_whole_and_exact(reader.header());
    check_has_regions(reader.network());
  });
  return reader;
}

RegionStore read_own_regions(const GraphReader& reader, RowRange own) {
  about(reader.name() + ": is damaged", [&] { verification::check_region_rows(reader, own); });
  RegionStore store(reader.network().neurons());
  const Neighbours none;
  for (RegionRows rows(reader, own); !rows.is_done(); rows.advance()) {
    store.add(rows.pattern(), none);
  }
  return store;
}

/// Even among rows that do not ascend, bisection gives the ranks ranges that follow each other.
OwnEdges read_own_edges(const GraphReader& reader, const Blocks& blocks) {
  const std::uint64_t first = first_edge_from(reader, blocks.own().first);
  const std::uint64_t end = first_edge_from(reader, blocks.own().first + blocks.own().count);
  OwnEdges edges(blocks);
  for (EdgeRows rows(reader, {first, end - first}); !rows.is_done(); rows.advance()) {
    const auto [lower, higher] = rows.ends();
    if (lower >= higher || !blocks.owns(lower)) {
      throw InputError(fmt::format("{}: is damaged: the edge ({}, {}) is out of order",
                                   reader.name(), lower, higher));
    }
    edges.add(lower, higher);
  }
  return edges;
}

std::vector<Word> own_patterns(const GraphReader& reader, const DataSet& data, RowRange rows) {
  data.require_inside(reader.domain(), rows);
  const std::size_t words = words_for(reader.network().neurons());
  RegionLocator locator(reader.network(), reader.domain(), reader.centre());
  std::vector<Word> patterns(rows.count * words);
  std::vector<double> point(data.inputs());
  for (std::size_t row = 0; row < rows.count; ++row) {
    data.copy_point(rows.first + row, point);
    locator.locate(point, std::span(patterns).subspan(row * words, words));
  }
  return patterns;
}

}  // namespace

std::vector<std::uint8_t> RegionList::packed(RowRange rows, std::size_t neurons) const {
  const std::size_t width = bytes_for(neurons);
  std::vector<std::uint8_t> bytes(rows.count * width);
  for (std::size_t row = 0; row < rows.count; ++row) {
    pack(pattern(rows.first + row), std::span(bytes).subspan(row * width, width));
  }
  return bytes;
}

LoadedGraph::LoadedGraph(const Communicator& ranks, const std::filesystem::path& file)
    : reader_(ranks.together([&] { return open_whole_graph(file); })),
      regions_(ranks, ranks.together([&] {
        return read_own_regions(reader_, Blocks(ranks, header().regions).own());
      })),
      adjacency_(ranks, ranks.together([&] {
        return read_own_edges(reader_, Blocks(ranks, header().regions));
      })) {}

RegionList LoadedGraph::locate(const DataSet& data) const {
  const std::vector<Word> own =
      ranks().together([&] { return own_patterns(reader_, data, own_rows(ranks(), data.size())); });
  RegionList list{std::vector(data.size(), no_region), ranks().concatenate<Word>(own).items};
  const PatternList block = regions_.store().patterns();
  std::vector<Answer<RegionId>> found;
  for (std::size_t row = 0; row < data.size() && block.size() > 0; ++row) {
    const auto slot = block.floor(list.pattern(row), 0, block.size(), 0);
    if (slot && !precedes(block[*slot], list.pattern(row))) {
      found.push_back({row, adjacency_.id_of(static_cast<Slot>(*slot))});
    }
  }
  share_answers(ranks(), found, list.ids);
  if (const auto lost = std::ranges::find(list.ids, no_region); lost != list.ids.end()) {
    throw InputError(fmt::format(
        "{}: has no region for row {} of the data; 'verify' tells whether one is missing",
        reader_.name(), data.rows()[lost - list.ids.begin()]));
  }
  return list;
}

RegionList LoadedGraph::look_up(std::vector<RegionId> ids) const {
  const std::size_t words = regions_.store().words();
  std::vector<Answer<Word>> found;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] >= header().regions) {
      throw InputError(fmt::format("{}: has no region {}; its ids run from 0 to {}", reader_.name(),
                                   ids[row], header().regions - 1));
    }
    if (adjacency_.blocks().owns(ids[row])) {
      const SignView pattern = regions_.store().patterns()[adjacency_.blocks().slot_of(ids[row])];
      for (std::size_t word = 0; word < words; ++word) {
        found.push_back({row * words + word, pattern[word]});
      }
    }
  }
  std::vector<Word> patterns(ids.size() * words);
  share_answers(ranks(), found, patterns);
  return {std::move(ids), std::move(patterns)};
}

}  // namespace dualgraph
