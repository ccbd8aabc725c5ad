#include "jobs/outputs/meeting_regions.hpp"

#include <map>

#include "jobs/geometry/exact_sum.hpp"
#include "jobs/outputs/branch_and_bound.hpp"
#include "jobs/outputs/witness_search.hpp"
#include "parallel/letters.hpp"
#include "region/measures/witness.hpp"
#include "results/format.hpp"

namespace dualgraph {
namespace {

/// Keeps the regions that meet the case. It reports no finding, so that the search goes on to the
/// end.
class RegionCollector final : public WitnessSearch {
 public:
  /// Consecutive regions in file order.
  struct Run {
    std::uint64_t count = 0;
    std::vector<std::uint8_t> patterns;
    std::vector<double> volumes;
  };

  RegionCollector(const Network& model, const Property::Case& part, bool keeps_regions)
      : WitnessSearch(model, part),
        has_volumes(has_interior(part.domain) && has_vertices(domain())),
        keeps_regions_(keeps_regions) {}

  [[nodiscard]] Traits traits() const override { return {.bisects = false}; }
  void begin_run() override { run_ = nullptr; }

  Finding examine(SignView pattern, const Finding& /*best*/) override {
    if (!has_witness(pattern)) {
      return {};
    }
    ++count;
    const std::optional<double> own_volume =
        has_volumes ? region().measures().volume : std::nullopt;
    is_too_large |= !std::isfinite(own_volume.value_or(0));
    volume += is_too_large ? 0 : own_volume.value_or(0);
    if (keeps_regions_) {
      run_ = run_ != nullptr ? run_ : &runs[SignVector(pattern.begin(), pattern.end())];
      ++run_->count;
      append_packed(pattern, network().bits(), run_->patterns);
      run_->volumes.insert(run_->volumes.end(), own_volume ? 1 : 0, own_volume.value_or(0));
    }
    return {};
  }

  bool has_volumes;
  bool is_too_large = false;  ///< a volume is beyond doubles
  std::uint64_t count = 0;
  Rational volume;                 ///< an exact sum does not depend on its order
  std::map<SignVector, Run> runs;  ///< by their first patterns

 private:
  bool keeps_regions_;
  Run* run_ = nullptr;
};

/// Collective. It is absent if a volume is beyond doubles.
std::optional<double> volume_share(const Team& ranks, const RegionCollector& collector) {
  const double whole = ranks.together([&] {
    const Network no_neurons({collector.domain().inputs()});
    return Region(no_neurons, collector.domain())
        .move_to(SignVector(1))
        .measures()
        .volume.value_or(0);
  });
  const Rational volume = sum_over_ranks(ranks, collector.volume);
  if (ranks.any(collector.is_too_large) || !std::isnormal(whole)) {
    return std::nullopt;
  }
  return std::min(1.0, nearest_double(volume / whole));
}

/// Collective. A run starts after all regions of the runs whose first patterns are lower.
void write_runs(const Team& ranks, const RegionCollector& collector, ResultWriter& writer) {
  Letters letters;
  for (const auto& [first, run] : collector.runs) {
    letters.put(first, run.count);
  }
  letters.deliver(ranks);
  std::map<SignVector, std::uint64_t> counts;
  for (SignVector first; !letters.is_empty(); letters.take(counts[first])) {
    letters.take(first);
  }
  std::vector<RowRange> ranges;
  RegionCollector::Run own;
  for (std::uint64_t row = 0; const auto& [first, count] : counts) {
    if (const auto run = collector.runs.find(first); run != collector.runs.end()) {
      append_range(ranges, {row, count});
      std::ranges::copy(run->second.patterns, std::back_inserter(own.patterns));
      std::ranges::copy(run->second.volumes, std::back_inserter(own.volumes));
    }
    row += count;
  }
  writer.write("regions/nsv", ranges, own.patterns);
  if (collector.has_volumes) {
    writer.write("regions/volume", ranges, own.volumes);
  }
}

}  // namespace

void list_meeting_regions(const Job& job, const Network& network,
                          std::span<const Property::Case> cases, std::optional<double> time_limit,
                          ResultWriter* writer, CheckResult& result) {
  const Team& ranks = job.ranks();
  std::optional<RegionCollector> collector;
  ranks.together([&] {
    const Property::Case nothing{Domain::unbounded(network.inputs()), {}};
    collector.emplace(network, cases.empty() ? nothing : joined_case(cases), writer != nullptr);
  });
  if (result.verdict == Verdict::sat) {
    const auto ask = [&](std::size_t /*index*/) -> Question& { return *collector; };
    result.is_complete = answer(job, {1, ask}, time_limit).front().is_complete;
  }
  result.regions = ranks.sum(collector->count);
  if (collector->has_volumes) {
    result.volume_share = volume_share(ranks, *collector);
  }
  if (writer == nullptr) {
    return;
  }
  writer->begin("check", [&](Schema& root) {
    root.set_text("verdict", name_of(result.verdict));
    root.set_count("complete", result.is_complete ? 1 : 0);
    reserve_patterns(root["regions"], result.regions, network);
    if (collector->has_volumes) {
      root.reserve("regions/volume", NumberType::float64, {result.regions});
    }
  });
  write_runs(ranks, *collector, *writer);
  result.datasets = writer->commit();
}

}  // namespace dualgraph
