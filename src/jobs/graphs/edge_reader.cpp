#include "jobs/graphs/edge_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/about.hpp"
#include "parallel/for_each.hpp"
#include "results/graph_rows.hpp"
#include "verify/well_formed.hpp"

namespace dualgraph {

void check_all_facets(const GraphReader& file, const Team& ranks) {
  const verification::FacetCount own = ranks.together(
      [&] { return verification::check_facet_rows(file, own_rows(ranks, file.header().regions)); });
  verification::check_facet_count(file, {ranks.sum(own.rising), ranks.sum(own.falling)});
}

EdgeReader::EdgeReader(const Job& job, const GraphReader& file, RowRange regions,
                       const LoadedRegions* patterns)
    : job_(job),
      file_(file),
      patterns_(patterns),
      next_region_(regions.first),
      end_region_(regions.first + regions.count) {
  const Team& ranks = job.ranks();
  ranks.together([&] { next_row_ = first_edge_from(file, next_region_); });
  if (!file.header().has_facets()) {
    return;
  }
  if (patterns_ == nullptr) {
    patterns_ = (own_patterns_ = std::make_unique<LoadedRegions>(job, file)).get();
  }
  // Each edge is read at its lower end, so the other ends are only counted.
  about(file.name() + ": is damaged", [&] { check_all_facets(file, ranks); });
  ranks.together([&] { finder_.emplace(patterns_->regions()); });
}

bool EdgeReader::next_if(bool is_wanted) {
  const Team& ranks = job_.ranks();
  const RowRange regions = is_wanted ? next_regions() : RowRange();
  if (is_wanted) {
    batch_.clear();
  }
  if (ranks.max(regions.count) == 0) {
    return false;
  }
  EdgeBatch jumps;
  ranks.together([&] {
    job_.check_stop();
    if (regions.count > 0) {
      read_listed(regions, finder_ ? jumps : batch_);
    }
    if (regions.count > 0 && finder_) {
      ask_for_flips(regions);
    }
  });
  next_region_ += regions.count;
  if (finder_) {
    std::vector<RegionId> none;
    finder_->answer(is_wanted ? batch_.targets : none);
    ranks.together([&] { check_flips(); });
    if (file_.header().jumps > 0) {
      add_jumps(jumps);
    }
  }
  return true;
}

RowRange EdgeReader::next_regions() const {
  constexpr std::uint64_t bytes_per_round = std::uint64_t{1} << 23;
  const GraphHeader& header = file_.header();
  const std::uint64_t pattern_bytes = sizeof(Word) * words_for(file_.network().bits());
  const std::uint64_t edges_each = 1 + header.edges / std::max<std::uint64_t>(header.regions, 1);
  const std::uint64_t count = 1 + bytes_per_round / (edges_each * (pattern_bytes + 32));
  return {next_region_, std::min(count, end_region_ - next_region_)};
}

// Even in a damaged file whose rows do not ascend, bisection gives consecutive ranges, so every row
// is read and checked.
void EdgeReader::read_listed(RowRange regions, EdgeBatch& edges) {
  const std::uint64_t end = first_edge_from(file_, regions.first + regions.count);
  const RowRange rows{next_row_, end - next_row_};
  next_row_ = end;
  const std::vector<RegionId> pairs = file_.pairs(rows);
  edges.neurons =
      file_.header().is_compact ? std::vector<std::int32_t>(rows.count) : file_.edge_neurons(rows);
  edges.sources.resize(rows.count);
  edges.targets.resize(rows.count);
  std::pair<RegionId, RegionId> previous;
  for (std::size_t at = 0; at < rows.count; ++at) {
    const std::pair edge(pairs[2 * at], pairs[2 * at + 1]);
    if (edge.first >= edge.second || edge <= previous || !regions.holds(edge.first)) {
      refuse(fmt::format("the edge ({}, {}) is out of order", edge.first, edge.second));
    }
    std::tie(edges.sources[at], edges.targets[at]) = previous = edge;
  }
}

void EdgeReader::ask_for_flips(RowRange regions) {
  const std::size_t neurons = file_.network().bits();
  const std::size_t width = bytes_for(neurons);
  const std::vector<std::uint8_t> patterns = file_.patterns(regions);
  const std::vector<std::uint8_t> facets = file_.facets(regions);
  SignVector pattern(words_for(neurons));
  SignVector rising(pattern.size());
  std::vector<std::uint32_t> flips;
  for (std::size_t row = 0; row < regions.count; ++row) {
    unpack(std::span(patterns).subspan(row * width, width), pattern);
    unpack(std::span(facets).subspan(row * width, width), rising);
    std::ranges::transform(rising, pattern, rising.begin(),
                           [](Word facet, Word active) { return facet & ~active; });
    flips.clear();
    list_set_bits(rising, flips);
    finder_->ask_for_flips(pattern, flips);
    batch_.sources.insert(batch_.sources.end(), flips.size(), regions.first + row);
    batch_.neurons.insert(batch_.neurons.end(), flips.rbegin(), flips.rend());
  }
}

void EdgeReader::check_flips() const {
  if (const auto lost = std::ranges::find(batch_.targets, no_region);
      lost != batch_.targets.end()) {
    const auto at = lost - batch_.targets.begin();
    refuse(fmt::format("the facet of region {} at neuron {} leads to no region", batch_.sources[at],
                       batch_.neurons[at]));
  }
}

void EdgeReader::add_jumps(const EdgeBatch& jumps) {
  const std::vector<Word> lower_words = patterns_->patterns_of(jumps.sources);
  const std::vector<Word> higher_words = patterns_->patterns_of(jumps.targets);
  job_.ranks().together([&] {
    const std::size_t words = words_for(file_.network().bits());
    const PatternList lower(lower_words, words);
    const PatternList higher(higher_words, words);
    const EdgeBatch flips = std::exchange(batch_, {});
    std::size_t next = 0;
    const auto add_flips_before = [&](std::pair<RegionId, RegionId> end) {
      for (; next < flips.size() && std::pair(flips.sources[next], flips.targets[next]) < end;
           ++next) {
        batch_.add(flips.sources[next], flips.targets[next], flips.neurons[next]);
      }
    };
    for (std::size_t at = 0; at < jumps.size(); ++at) {
      if (hamming_distance(lower[at], higher[at]) == 1) {
        refuse(fmt::format("the jump ({}, {}) flips only one bit", jumps.sources[at],
                           jumps.targets[at]));
      }
      add_flips_before({jumps.sources[at], jumps.targets[at]});
      batch_.add(jumps.sources[at], jumps.targets[at],
                 static_cast<std::int32_t>(first_difference(lower[at], higher[at])));
    }
    add_flips_before({no_region, 0});
  });
}

void EdgeReader::refuse(const std::string& fault) const {
  throw InputError(fmt::format("{}: is damaged: {}", file_.name(), fault));
}

}  // namespace dualgraph
