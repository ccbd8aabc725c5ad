#include "verify/listed_graph.hpp"

#include <algorithm>
#include <utility>

#include "results/graph_reader.hpp"

namespace dualgraph::verification {
namespace {

constexpr std::uint64_t page_rows = 256;
constexpr std::size_t most_pages = 4096;

/// The page that holds `row`, valid until the next call.
template <class Pages, class Read>
const auto& page_with(Pages& pages, std::uint64_t row, std::uint64_t rows, const Read& read) {
  const std::uint64_t first = row - row % page_rows;
  if (const auto found = pages.find(first); found != pages.end()) {
    return found->second;
  }
  if (pages.size() == most_pages) {
    pages.clear();
  }
  return pages[first] = read(RowRange{first, std::min(page_rows, rows - first)});
}

template <class IsBefore>
std::uint64_t first_row_not_before(std::uint64_t rows, const IsBefore& is_before) {
  std::uint64_t low = 0;
  for (std::uint64_t high = rows; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

const std::uint8_t* ListedGraph::bytes_of(std::uint64_t region) {
  const auto& page = page_with(pattern_pages_, region, file_.header().regions,
                               [&](RowRange rows) { return file_.patterns(rows); });
  return page.data() + region % page_rows * bytes_for(file_.network().neurons());
}

SignVector ListedGraph::pattern(std::uint64_t region) {
  const std::size_t neurons = file_.network().neurons();
  SignVector signs(words_for(neurons));
  unpack({bytes_of(region), bytes_for(neurons)}, signs);
  return signs;
}

SignVector ListedGraph::facets(std::uint64_t region) {
  const std::size_t width = bytes_for(file_.network().neurons());
  SignVector bits(words_for(file_.network().neurons()));
  if (file_.header().has_facets()) {
    const auto& page = page_with(facet_pages_, region, file_.header().regions,
                                 [&](RowRange rows) { return file_.facets(rows); });
    unpack(std::span(page).subspan(region % page_rows * width, width), bits);
  }
  return bits;
}

std::optional<std::uint64_t> ListedGraph::find_region(SignView signs) {
  std::vector<std::uint8_t> sought(bytes_for(file_.network().neurons()));
  pack(signs, sought);
  const std::uint64_t regions = file_.header().regions;
  const std::uint64_t found = first_row_not_before(regions, [&](std::uint64_t region) {
    return std::ranges::lexicographical_compare(std::span(bytes_of(region), sought.size()), sought);
  });
  if (found == regions || !std::ranges::equal(pattern(found), signs)) {
    return std::nullopt;
  }
  return found;
}

ListedEdge ListedGraph::edge(std::uint64_t row) {
  return page_with(edge_pages_, row, file_.header().listed_edges(), [&](RowRange rows) {
    const auto pairs = file_.pairs(rows);
    const auto neurons =
        file_.header().is_compact ? std::vector<std::int32_t>() : file_.edge_neurons(rows);
    std::vector<ListedEdge> edges(rows.count);
    for (std::size_t at = 0; at < edges.size(); ++at) {
      edges[at] = {pairs[2 * at], pairs[2 * at + 1],
                   neurons.empty() ? std::nullopt : std::optional<std::size_t>(neurons[at])};
    }
    return edges;
  })[row % page_rows];
}

std::uint64_t ListedGraph::first_edge_from(std::uint64_t from, std::uint64_t to) {
  return first_row_not_before(file_.header().listed_edges(), [&](std::uint64_t row) {
    const ListedEdge listed = edge(row);
    return std::pair(listed.from, listed.to) < std::pair(from, to);
  });
}

bool ListedGraph::has_edge(std::uint64_t from, std::uint64_t to) {
  const std::uint64_t row = first_edge_from(from, to);
  return row < file_.header().listed_edges() && edge(row).from == from && edge(row).to == to;
}

}  // namespace dualgraph::verification
