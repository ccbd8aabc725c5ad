#include "jobs/graphs/loaded_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/about.hpp"
#include "jobs/graphs/edge_reader.hpp"

namespace dualgraph {
namespace {

void require_whole_and_exact(const GraphHeader& header, Rim rim) {
  if (!header.complete && !(header.has_rim && rim == Rim::allowed)) {
    throw InputError("is only a part of a graph, in which distances could be too long");
  }
  if (header.edge_mode != EdgeMode::exact) {
    throw InputError(fmt::format(
        "was built with `edges` {}, but bin distances need the true edges; build it without that",
        name_of(header.edge_mode)));
  }
  if (header.regions == 0 || (header.complete && header.edges < header.regions - 1)) {
    throw InputError(fmt::format("is damaged: {} regions and {} edges are no connected graph",
                                 header.regions, header.edges));
  }
}

OwnEdges read_own_edges(const LoadedRegions& loaded) {
  OwnEdges edges(Tiles(loaded.ranks(), loaded.header().regions), loaded.network().bits());
  const Advance advance =
      loaded.job().watch({"read", "edges"}, loaded.header().edges, loaded.ranks().size());
  for (EdgeReader reader(loaded); reader.next();) {
    loaded.ranks().together([&] {
      const EdgeBatch& batch = reader.batch();
      for (std::size_t at = 0; at < batch.size(); ++at) {
        edges.add(batch.sources[at], batch.targets[at], batch.neurons[at]);
      }
      advance(batch.size());
    });
  }
  return edges;
}

}  // namespace

const GraphReader& whole_graph(const Job& job, const Graph& graph, Rim rim) {
  const GraphReader& reader = graph.reader();
  about(reader.name(), [&] { require_whole_and_exact(reader.header(), rim); });
  job.announce("reading the graph");
  return reader;
}

LoadedGraph::LoadedGraph(const Job& job, const Graph& graph, Rim rim)
    : LoadedRegions(job, whole_graph(job, graph, rim)),
      adjacency_(ranks(), read_own_edges(*this), header().complete) {
  const std::vector<std::uint8_t> flags = ranks().together([&] { return reader().rim(); });
  for (RegionId region = 0; region < flags.size(); ++region) {
    if (flags[region] != 0) {
      rim_.push_back(region);
    }
  }
}

void LoadedGraph::for_each_edge(const ProgressReport& stage,
                                const std::function<void(SignView, SignView)>& visit) const {
  const Advance advance = watch_regions(stage);
  const Tiles& tiles = adjacency_.tiles();
  const PatternList own = own_patterns();
  const std::size_t words = regions().store().words();
  const std::size_t tiles_per_round = 1 + (std::size_t{1} << 10) / words;
  for (std::size_t first = 0; first < tiles.per_rank(); first += tiles_per_round) {
    // The edges that end on other ranks wait for those patterns.
    std::vector<std::size_t> waiting;
    std::vector<RegionId> wanted;
    ranks().together([&] {
      for (std::size_t tile = first; tile < std::min(first + tiles_per_round, tiles.per_rank());
           ++tile) {
        adjacency_.for_each_rising(tile, [&](Word near, TilePart far) {
          const RegionId first_far = tiles.first_id(far.tile);
          for_each_match(near, far.mask, [&](std::size_t from, std::size_t to) {
            if (tiles.owns(far.tile)) {
              visit(own[tile * tile_size + from], own[blocks().slot_of(first_far + to)]);
            } else {
              waiting.push_back(tile * tile_size + from);
              wanted.push_back(first_far + to);
            }
          });
        });
      }
      advance(tiles_per_round * tile_size);
    });
    const std::vector<Word> fetched = patterns_of(wanted);
    for (std::size_t at = 0; at < waiting.size(); ++at) {
      visit(own[waiting[at]], PatternList(fetched, words)[at]);
    }
  }
}

}  // namespace dualgraph
