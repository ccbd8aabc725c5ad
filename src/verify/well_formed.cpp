#include "verify/well_formed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "core/sign_vector.hpp"
#include "dualgraph/error.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph::verification {
namespace {

constexpr std::uint64_t chunk_rows = 1 << 16;

/// Visits `rows` in chunks, each of which begins with the row before it, if there is one.
template <class Visit>
void for_each_overlapping_chunk(RowRange rows, std::uint64_t most, const Visit& visit) {
  const std::uint64_t end = rows.first + rows.count;
  for (std::uint64_t next = rows.first; next < end; next += most) {
    const std::uint64_t first = next == 0 ? 0 : next - 1;
    visit(RowRange{first, std::min(next + most, end) - first});
  }
}

void check_edge_chunk(const GraphReader& file, RowRange chunk) {
  const auto ids = file.pairs(chunk);
  if (!file.header().is_compact) {
    std::ignore = file.edge_neurons(chunk);  // the reader checks their range
  }
  for (std::size_t at = 0; at < chunk.count; ++at) {
    const std::pair edge(ids[2 * at], ids[2 * at + 1]);
    const auto fail = [&](std::string_view fault) {
      throw Error(fmt::format("{} {} ({}, {}) {}", file.header().is_compact ? "jump" : "edge",
                              chunk.first + at, edge.first, edge.second, fault));
    };
    if (edge.first >= edge.second) {
      fail("does not lead from a lower to a higher region");
    }
    if (at > 0) {
      const std::pair previous(ids[2 * at - 2], ids[2 * at - 1]);
      if (edge <= previous) {
        fail(edge == previous ? "repeats the one before it" : "is out of order");
      }
    }
  }
}

/// The bits of a row's last byte that belong to no neuron.
unsigned padding_for(std::size_t neurons) {
  return (1U << (8 * bytes_for(neurons) - neurons)) - 1;
}

}  // namespace

void check_region_rows(const GraphReader& file, RowRange rows) {
  const std::size_t neurons = file.network().bits();
  const std::size_t width = bytes_for(neurons);
  const unsigned padding = padding_for(neurons);
  for_each_overlapping_chunk(rows, chunk_rows, [&](RowRange chunk) {
    const auto bytes = file.patterns(chunk);
    const auto row = [&](std::size_t at) { return std::span(bytes).subspan(at * width, width); };
    for (std::size_t at = 0; at < chunk.count; ++at) {
      if (padding != 0 && (row(at).back() & padding) != 0) {
        throw Error(fmt::format("region {} has a bit set after its last neuron", chunk.first + at));
      }
      if (at > 0 && !std::ranges::lexicographical_compare(row(at - 1), row(at))) {
        throw Error(fmt::format("region {} {}", chunk.first + at,
                                std::ranges::equal(row(at - 1), row(at))
                                    ? "repeats the one before it"
                                    : "is out of order"));
      }
    }
  });
}

FacetCount check_facet_rows(const GraphReader& file, RowRange rows) {
  const std::size_t width = bytes_for(file.network().bits());
  const unsigned padding = padding_for(file.network().bits());
  const std::uint64_t step = 1 + 16 * chunk_rows / (1 + width);
  FacetCount count;
  for (std::uint64_t done = 0; done < rows.count; done += step) {
    const RowRange chunk{rows.first + done, std::min(step, rows.count - done)};
    std::vector<std::uint8_t> facets = file.facets(chunk);
    for (std::size_t at = 0; at < chunk.count && padding != 0; ++at) {
      if ((facets[(at + 1) * width - 1] & padding) != 0) {
        throw Error(fmt::format("region {} has a facet after its last neuron", chunk.first + at));
      }
    }
    const std::size_t all = count_bits(facets);
    std::ranges::transform(facets, file.patterns(chunk), facets.begin(), std::bit_and());
    const std::size_t falling = count_bits(facets);
    count = {count.rising + all - falling, count.falling + falling};
  }
  return count;
}

void check_facet_count(const GraphReader& file, FacetCount all) {
  const std::uint64_t flips = file.header().edges - file.header().jumps;
  if (all.rising != flips || all.falling != flips) {
    throw Error(fmt::format(
        "it counts {} edges that flip one bit, but {} facets lead to later regions and {} to "
        "earlier ones",
        flips, all.rising, all.falling));
  }
}

void check_edge_rows(const GraphReader& file, RowRange rows) {
  for_each_overlapping_chunk(rows, chunk_rows, [&](RowRange chunk) {
    try {
      check_edge_chunk(file, chunk);
    } catch (const InputError&) {
      // The reader refuses a whole chunk for one number out of range, so look for its row.
      for (std::uint64_t row = chunk.first; row < chunk.first + chunk.count; ++row) {
        try {
          for_each_overlapping_chunk({row, 1}, 1,
                                     [&](RowRange pair) { check_edge_chunk(file, pair); });
        } catch (const InputError& error) {
          throw Error(fmt::format("edge {} is invalid ({})", row, error.what()));
        }
      }
      throw;
    }
  });
}

}  // namespace dualgraph::verification
