#include "verify/listed_graph.hpp"

#include <algorithm>
#include <utility>

#include "results/graph_reader.hpp"

namespace dualgraph::verification {
namespace {

constexpr std::uint64_t usual_page_rows = 1024;
constexpr std::uint64_t witness_page_rows = 32;
constexpr std::size_t most_pages = 1024;

/// The values of a row, valid until the next call.
template <std::uint64_t PageRows = usual_page_rows, class Pages, class Read>
auto cached_row(Pages& pages, std::uint64_t row, std::uint64_t rows, std::size_t width,
                const Read& read) {
  const std::uint64_t number = row / PageRows;
  // Bisection visits pages that are a power of two apart, and these must not share a slot.
  auto& page = pages[(number + number / most_pages * 317) & (pages.size() - 1)];
  if (const std::uint64_t first = number * PageRows; page.first != first || page.values.empty()) {
    page = {first, read(RowRange{first, std::min(PageRows, rows - first)})};
  }
  return std::span(page.values).subspan(row % PageRows * width, width);
}

std::vector<Word> unpacked(std::span<const std::uint8_t> bytes, std::size_t rows,
                           std::size_t words) {
  std::vector<Word> result(rows * words);
  const std::size_t width = bytes.size() / rows;
  for (std::size_t row = 0; row < rows; ++row) {
    unpack(bytes.subspan(row * width, width), std::span(result).subspan(row * words, words));
  }
  return result;
}

/// Bisects the smallest aligned block around `near` that holds the answer, among blocks that grow
/// sixteenfold. Being aligned, different searches read the same pages.
template <class IsBefore>
std::uint64_t first_row_not_before(std::uint64_t rows, std::uint64_t near,
                                   const IsBefore& is_before) {
  const auto precedes = [&](std::uint64_t end) { return end <= rows && is_before(end - 1); };
  std::uint64_t size = 1;
  std::uint64_t low = near;
  while ((low > 0 && !precedes(low)) || precedes(low + size)) {
    size *= 16;
    low = near & ~(size - 1);
  }
  while ((size /= 2) > 0) {
    low += precedes(low + size) ? size : 0;
  }
  return low;
}

}  // namespace

ListedGraph::ListedGraph(const GraphReader& file)
    : file_(file),
      words_(words_for(file.network().bits())),
      pattern_pages_(most_pages),
      facet_pages_(most_pages),
      edge_pages_(most_pages),
      witness_pages_(1),
      no_facets_(words_) {}

SignView ListedGraph::pattern(std::uint64_t region) {
  return cached_row(pattern_pages_, region, file_.header().regions, words_, [&](RowRange rows) {
    return unpacked(file_.patterns(rows), rows.count, words_);
  });
}

SignView ListedGraph::facets(std::uint64_t region) {
  if (!file_.header().has_facets()) {
    return no_facets_;
  }
  return cached_row(facet_pages_, region, file_.header().regions, words_, [&](RowRange rows) {
    return unpacked(file_.facets(rows), rows.count, words_);
  });
}

std::span<const double> ListedGraph::witness(std::uint64_t region) {
  return cached_row<witness_page_rows>(witness_pages_, region, file_.header().regions,
                                       file_.network().inputs(),
                                       [&](RowRange rows) { return file_.witnesses(rows); });
}

std::optional<std::uint64_t> ListedGraph::find_region(SignView signs, std::uint64_t near) {
  const std::uint64_t regions = file_.header().regions;
  const std::uint64_t found = first_row_not_before(regions, near, [&](std::uint64_t region) {
    return std::ranges::lexicographical_compare(pattern(region), signs);
  });
  if (found == regions || !std::ranges::equal(pattern(found), signs)) {
    return std::nullopt;
  }
  return found;
}

ListedEdge ListedGraph::edge(std::uint64_t row) {
  return cached_row(edge_pages_, row, file_.header().listed_edges(), 1, [&](RowRange rows) {
    const auto pairs = file_.pairs(rows);
    const auto neurons =
        file_.header().is_compact ? std::vector<std::int32_t>() : file_.edge_neurons(rows);
    std::vector<ListedEdge> edges(rows.count);
    for (std::size_t at = 0; at < edges.size(); ++at) {
      edges[at] = {pairs[2 * at], pairs[2 * at + 1],
                   neurons.empty() ? std::nullopt : std::optional<std::size_t>(neurons[at])};
    }
    return edges;
  })[0];
}

std::uint64_t ListedGraph::first_edge_from(std::uint64_t from, std::uint64_t to) {
  latest_edge_ =
      first_row_not_before(file_.header().listed_edges(), latest_edge_, [&](std::uint64_t row) {
        const ListedEdge listed = edge(row);
        return std::pair(listed.from, listed.to) < std::pair(from, to);
      });
  return latest_edge_;
}

bool ListedGraph::has_edge(std::uint64_t from, std::uint64_t to) {
  const std::uint64_t row = first_edge_from(from, to);
  return row < file_.header().listed_edges() && edge(row).from == from && edge(row).to == to;
}

}  // namespace dualgraph::verification
