#include "verify/region_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph::verification {

RegionCheck::RegionCheck(const GraphReader& file, bool is_exhaustive)
    : file_(file),
      listed_(file),
      prover_(file.network(), file.domain()),
      rim_(file.rim()),
      lower_end_suffices_(is_exhaustive && file.header().complete) {}

void RegionCheck::run(std::uint64_t region) {
  const SignView listed = listed_.pattern(region);
  const SignVector pattern(listed.begin(), listed.end());
  const std::optional<ProvenRegion> proven = prover_.prove(pattern);
  if (!proven) {
    throw Error(fmt::format("region {} has no interior; its pattern is {}", region,
                            to_text(pattern, file_.network().bits())));
  }
  check_witness(region, pattern, *proven);
  check_listed_edges(region, pattern, *proven);
  check_listed_facets(region, pattern, *proven);
  if (file_.header().complete || (!rim_.empty() && rim_[region] == 0)) {
    check_facets(region, pattern, *proven);
    if (file_.header().edge_mode == EdgeMode::hamming) {
      check_flips(region, pattern);
    }
  }
}

void RegionCheck::check_witness(std::uint64_t region, SignView pattern,
                                const ProvenRegion& proven) {
  if (!file_.header().has_witnesses) {
    return;
  }
  const std::span<const double> point = listed_.witness(region);
  if (std::ranges::all_of(point, [](double value) { return std::isnan(value); })) {
    return;
  }
  if (!prover_.contains(pattern, proven, point)) {
    throw Error(fmt::format("region {} does not have its witness in its interior", region));
  }
  ++checked_witnesses_;
}

void RegionCheck::check_listed_edges(std::uint64_t region, SignView pattern,
                                     const ProvenRegion& proven) {
  const GraphHeader& header = file_.header();
  for (std::uint64_t row = listed_.first_edge_from(region, 0);
       row < header.listed_edges() && listed_.edge(row).from == region; ++row) {
    const ListedEdge edge = listed_.edge(row);
    const SignView other = listed_.pattern(edge.to);
    const auto fail = [&](std::string_view fault) {
      throw Error(fmt::format("{} {} ({}, {}) {}", header.is_compact ? "jump" : "edge", row,
                              edge.from, edge.to, fault));
    };
    if (header.edge_mode == EdgeMode::hamming) {
      if (hamming_distance(pattern, other) != 1) {
        fail("joins patterns that differ in more than one bit");
      }
    } else if (!proven.borders(other)) {
      fail(prover_.prove(other)
               ? "joins regions that share no facet"
               : fmt::format("leads to region {}, which has no interior", edge.to));
    }
    const std::size_t lowest = first_difference(pattern, other);
    if (edge.neuron && *edge.neuron != lowest) {
      fail(fmt::format("names neuron {}, but the lowest that differs is {}", *edge.neuron, lowest));
    }
    if (header.is_compact && hamming_distance(pattern, other) == 1) {
      fail("flips only one bit");
    }
    ++checked_edges_;
  }
}

void RegionCheck::check_listed_facets(std::uint64_t region, SignVector pattern,
                                      const ProvenRegion& proven) {
  std::vector<std::uint32_t> neurons;
  list_set_bits(listed_.facets(region), neurons);
  for (const std::uint32_t neuron : neurons) {
    flip(pattern, neuron);
    if (file_.header().edge_mode == EdgeMode::hamming ? !listed_.find_region(pattern, region)
                                                      : !proven.borders(pattern)) {
      throw Error(fmt::format("region {} lists a facet at neuron {}, whose flip gives no neighbour",
                              region, neuron));
    }
    checked_edges_ += is_active(pattern, neuron) ? 1 : 0;
    flip(pattern, neuron);
  }
}

void RegionCheck::check_facets(std::uint64_t region, SignView pattern, const ProvenRegion& proven) {
  for (const SignVector& neighbour : proven.neighbours) {
    const std::optional<std::uint64_t> other = listed_.find_region(neighbour, region);
    if (!other) {
      throw Error(fmt::format("a region is missing: {}, which borders region {} at neuron {}",
                              to_text(neighbour, file_.network().bits()), region,
                              first_difference(pattern, neighbour)));
    }
    if (file_.header().edge_mode == EdgeMode::exact) {
      require_edge(region, *other, pattern, neighbour, "share a facet");
    }
  }
}

void RegionCheck::check_flips(std::uint64_t region, SignView pattern) {
  SignVector flipped(pattern.begin(), pattern.end());
  for (std::size_t neuron = 0; neuron < file_.network().bits(); ++neuron) {
    if (lower_end_suffices_ && is_active(pattern, neuron)) {
      continue;
    }
    flip(flipped, neuron);
    if (const std::optional<std::uint64_t> other = listed_.find_region(flipped, region)) {
      require_edge(region, *other, pattern, flipped, "differ in one bit");
    }
    flip(flipped, neuron);
  }
}

void RegionCheck::require_edge(std::uint64_t region, std::uint64_t other, SignView pattern,
                               SignView beyond, const char* reason) {
  if (lower_end_suffices_ && other < region) {
    return;
  }
  const auto [from, to] = std::minmax(region, other);
  const std::size_t neuron = first_difference(pattern, beyond);
  if (file_.header().is_compact && hamming_distance(pattern, beyond) == 1
          ? !is_active(listed_.facets(from), neuron) || !is_active(listed_.facets(to), neuron)
          : !listed_.has_edge(from, to)) {
    throw Error(fmt::format("an edge is missing: regions {} and {} {}", from, to, reason));
  }
}

}  // namespace dualgraph::verification
