#include "results/graph_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

RowRange block_from(std::uint64_t row, std::uint64_t end, std::size_t row_bytes) {
  constexpr std::size_t block_bytes = 1 << 20;
  return {row, std::min<std::uint64_t>(end - row, 1 + block_bytes / (1 + row_bytes))};
}

template <class IsBefore>
std::uint64_t first_row_not(std::uint64_t rows, const IsBefore& is_before) {
  std::uint64_t first = 0;
  while (first < rows) {
    const std::uint64_t middle = first + (rows - first) / 2;
    if (is_before(middle)) {
      first = middle + 1;
    } else {
      rows = middle;
    }
  }
  return first;
}

}  // namespace

RegionRows::RegionRows(const GraphReader& graph, RowRange rows)
    : graph_(graph),
      id_(rows.first),
      end_(rows.first + rows.count),
      block_{rows.first, 0},
      pattern_(words_for(graph.network().bits())),
      previous_(pattern_) {
  load();
}

void RegionRows::load() {
  if (is_done()) {
    return;
  }
  const std::size_t row_bytes = bytes_for(graph_.network().bits());
  if (id_ == block_.first + block_.count) {
    block_ = block_from(id_, end_, row_bytes);
    bytes_ = graph_.patterns(block_);
  }
  unpack(std::span(bytes_).subspan((id_ - block_.first) * row_bytes, row_bytes), pattern_);
}

void RegionRows::advance() {
  previous_.swap(pattern_);
  ++id_;
  load();
  if (!is_done() && pattern_ <= previous_) {
    throw InputError(fmt::format("{}: is damaged: region {} is out of order", graph_.name(), id_));
  }
}

SignVector pattern_of(const GraphReader& graph, std::uint64_t id) {
  if (graph.header().shard) {
    throw InputError(fmt::format(
        "{}: is a shard, whose regions have no ids until 'merge' joins it with the others",
        graph.name()));
  }
  if (id >= graph.header().regions) {
    throw InputError(fmt::format("{}: has no region {}; there are {}, from 0", graph.name(), id,
                                 graph.header().regions));
  }
  const RegionRows rows(graph, {id, 1});
  return {rows.pattern().begin(), rows.pattern().end()};
}

std::uint64_t first_region_from(const GraphReader& graph, SignView pattern) {
  return first_row_not(graph.header().regions, [&](std::uint64_t row) {
    return std::ranges::lexicographical_compare(RegionRows(graph, {row, 1}).pattern(), pattern);
  });
}

std::uint64_t first_edge_from(const GraphReader& graph, std::uint64_t region) {
  return first_row_not(graph.header().listed_edges(),
                       [&](std::uint64_t row) { return graph.pairs({row, 1})[0] < region; });
}

}  // namespace dualgraph
