#include "analysis/loaded_graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/eval.hpp"
#include "analysis/verify/well_formed.hpp"
#include "geometry/locator.hpp"
#include "graph/answers.hpp"
#include "graph/region_finder.hpp"
#include "io/input_file.hpp"

namespace dualgraph {
namespace {

/// Small enough for what is read to stay in the cache.
constexpr std::uint64_t rows_per_read = 1 << 15;

template <class Visit>
void for_each_read(RowRange rows, const Visit& visit) {
  for (std::uint64_t done = 0; done < rows.count; done += rows_per_read) {
    visit(RowRange{rows.first + done, std::min(rows_per_read, rows.count - done)});
  }
}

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
  const std::size_t width = bytes_for(store.neurons());
  const Neighbours none;
  SignVector pattern(store.words());
  for_each_read(own, [&](RowRange rows) {
    const std::vector<std::uint8_t> bytes = reader.patterns(rows);
    for (std::size_t row = 0; row < rows.count; ++row) {
      unpack(std::span(bytes).subspan(row * width, width), pattern);
      store.add(pattern, none);
    }
  });
  return store;
}

/// If the rows ascend, the first whose lower end is not below `region`. Even if they do not, the
/// result never falls as `region` grows, so the ranks still share out all the rows.
std::uint64_t first_edge_of(const GraphReader& reader, RegionId region) {
  if (region == reader.header().regions) {
    return reader.header().edges;
  }
  std::uint64_t low = 0;
  for (std::uint64_t count = reader.header().edges; count > 0; count /= 2) {
    if (reader.pairs({low + count / 2, 1}).front() < region) {
      low += count - count / 2;
    }
  }
  return low;
}

OwnEdges read_own_edges(const GraphReader& reader, const Blocks& blocks) {
  const std::uint64_t first = first_edge_of(reader, blocks.own().first);
  const std::uint64_t end = first_edge_of(reader, blocks.own().first + blocks.own().count);
  OwnEdges edges(blocks);
  std::pair<RegionId, RegionId> previous;
  for_each_read({first, end - first}, [&](RowRange rows) {
    const std::vector<RegionId> ids = reader.pairs(rows);
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::pair edge(ids[2 * row], ids[2 * row + 1]);
      if (edge <= previous || edge.first >= edge.second || !blocks.owns(edge.first)) {
        throw InputError(reader.name() +
                         ": is damaged: its edges are out of order; 'verify' says where");
      }
      edges.add(edge.first, edge.second);
      previous = edge;
    }
  });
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
