#include "graph/diameter.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "graph/wave.hpp"

namespace dualgraph {
namespace {

/// Above this many regions, the values of 64 searches at once would double the memory.
constexpr std::uint64_t most_regions_for_many_sets = std::uint64_t{1} << 26;

/// The least comes first.
struct Candidate {
  std::int32_t key;
  std::int32_t tie_break;
  RegionId region;

  auto operator<=>(const Candidate&) const = default;
};

class DiameterSearch {
 public:
  DiameterSearch(const Adjacency& graph, const std::function<bool()>& is_late,
                 const Advance& advance)
      : graph_(graph), is_late_(is_late), advance_(advance) {
    ranks_.together([&] { eccentricities_.resize(graph.blocks().own().count, {0, unbounded}); });
  }

  template <class Rule>
  DiameterBounds run() {
    std::uint64_t left = ranks_.sum(eccentricities_.size());
    for (std::size_t count = 1; left > 0;
         count = std::numeric_limits<typename Rule::Value>::digits) {
      const std::vector<RegionId> sources = choose_sources(count);
      const std::vector<std::int32_t> found = search_from<Rule>(sources);
      if (found.empty()) {
        break;
      }
      lower_the_bounds(sources, found);
      const std::uint64_t before = std::exchange(
          left, ranks_.sum(std::ranges::count_if(eccentricities_, [&](DiameterBounds bounds) {
            return bounds.upper > longest_;
          })));
      ranks_.together([&] { advance_(before - left); });
      may_stop_ = true;
    }
    std::int32_t upper = longest_;
    for (const DiameterBounds& bounds : eccentricities_) {
      upper = std::max(upper, bounds.upper);
    }
    return {longest_, static_cast<std::int32_t>(ranks_.max(upper))};
  }

 private:
  static constexpr std::int32_t unbounded = std::numeric_limits<std::int32_t>::max();

  [[nodiscard]] bool must_stop() const { return may_stop_ && ranks_.any(is_late_()); }

  /// Of the regions that still need a search, the first `count` by `candidate_of`.
  template <class CandidateOf>
  [[nodiscard]] std::vector<Candidate> first_candidates(std::size_t count,
                                                        const CandidateOf& candidate_of) const {
    std::vector<Candidate> heap;
    const auto offer = [&](const Candidate& candidate) {
      if (heap.size() < count || (count > 0 && candidate < heap.front())) {
        heap.push_back(candidate);
        std::ranges::push_heap(heap);
      }
      if (heap.size() > count) {
        std::ranges::pop_heap(heap);
        heap.pop_back();
      }
    };
    for (Slot slot = 0; slot < eccentricities_.size(); ++slot) {
      if (eccentricities_[slot].upper > longest_) {
        offer(candidate_of(eccentricities_[slot], graph_.blocks().id_of(slot)));
      }
    }
    const Parcels<Candidate> all = ranks_.concatenate<Candidate>(std::exchange(heap, {}));
    std::ranges::for_each(all.items, offer);
    return heap;
  }

  /// Half are likely ends of a longest path. The others are central, and so bound many regions.
  [[nodiscard]] std::vector<RegionId> choose_sources(std::size_t count) const {
    std::vector<Candidate> chosen =
        first_candidates(count - count / 2, [](DiameterBounds bounds, RegionId region) {
          return Candidate{-bounds.upper, -bounds.lower, region};
        });
    std::ranges::copy(first_candidates(count / 2,
                                       [](DiameterBounds bounds, RegionId region) {
                                         return Candidate{bounds.lower, bounds.upper, region};
                                       }),
                      std::back_inserter(chosen));
    std::vector<RegionId> sources(chosen.size());
    std::ranges::transform(chosen, sources.begin(), &Candidate::region);
    return sources;
  }

  /// The eccentricity of each source, or nothing if time ran out.
  template <class Rule>
  std::vector<std::int32_t> search_from(std::span<const RegionId> sources) {
    using Value = typename Rule::Value;
    Wave<Rule> wave(graph_, static_cast<Value>(~Word{0} >> (word_bits - sources.size())), advance_);
    for (std::size_t bit = 0; bit < sources.size(); ++bit) {
      wave.add_source(sources[bit], static_cast<Value>(Word{1} << bit));
    }
    std::vector<std::int32_t> found(sources.size());
    while (wave.advance()) {
      longest_ = std::max(longest_, wave.level());
      if (must_stop()) {
        return {};
      }
      Word spreading = 0;
      wave.for_each_reached([&](Slot slot) {
        spreading |= wave.value_at(slot);
        eccentricities_[slot].lower = std::max(eccentricities_[slot].lower, wave.level());
      });
      for_each_bit(bits_of_any_rank(ranks_, spreading),
                   [&](std::size_t bit) { found[bit] = wave.level(); });
    }
    return found;
  }

  /// One search, which each source joins at the level of its eccentricity, gives every region the
  /// least of their bounds.
  void lower_the_bounds(std::span<const RegionId> sources, std::span<const std::int32_t> found) {
    const std::int32_t least = std::ranges::min(found);
    Wave<FewSets> wave(graph_, 1, advance_);
    std::uint64_t reached = 0;
    for (std::int32_t bound = least;; ++bound) {
      for (std::size_t at = 0; at < sources.size(); ++at) {
        if (found[at] == bound) {
          wave.add_source(sources[at], 1);
        }
      }
      if (!wave.advance()) {
        break;
      }
      wave.for_each_reached([&](Slot slot) {
        eccentricities_[slot].upper = std::min(eccentricities_[slot].upper, bound);
        ++reached;
      });
    }
    if (ranks_.max(eccentricities_.size() - reached) > 0) {
      refuse_unconnected();
    }
  }

  const Adjacency& graph_;
  const Team& ranks_ = graph_.ranks();
  const std::function<bool()>& is_late_;
  const Advance& advance_;
  std::vector<DiameterBounds> eccentricities_;  ///< the lower bounds only guide the choice
  std::int32_t longest_ = 0;                    ///< of the distances that were found
  bool may_stop_ = false;
};

}  // namespace

DiameterBounds bound_diameter(const Adjacency& graph, const std::function<bool()>& is_late,
                              const Advance& advance) {
  DiameterSearch search(graph, is_late, advance);
  return graph.ranks().sum(graph.blocks().own().count) > most_regions_for_many_sets
             ? search.run<FewSets>()
             : search.run<ManySets>();
}

}  // namespace dualgraph
