#include "jobs/graphs/loaded_regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/about.hpp"
#include "graph/answers.hpp"
#include "graph/region_finder.hpp"
#include "jobs/graphs/locate.hpp"
#include "parallel/delivery.hpp"
#include "parallel/for_each.hpp"
#include "results/graph_rows.hpp"
#include "verify/well_formed.hpp"

namespace dualgraph {
namespace {

RegionStore read_own_regions(const Job& job, const GraphReader& reader, RowRange own) {
  constexpr std::uint64_t rows_per_step = 1 << 16;
  const Advance advance =
      job.watch({"read", "regions"}, reader.header().regions, job.ranks().size());
  RegionStore store(reader.network().bits());
  for (std::uint64_t done = 0; done < own.count; done += rows_per_step) {
    const RowRange step{own.first + done, std::min(rows_per_step, own.count - done)};
    about(reader.name() + ": is damaged", [&] { verification::check_region_rows(reader, step); });
    for (RegionRows rows(reader, step); !rows.is_done(); rows.advance()) {
      store.add(rows.pattern());
    }
    advance(step.count);
  }
  return store;
}

}  // namespace

std::vector<std::uint8_t> RegionList::packed(RowRange rows, std::size_t neurons) const {
  std::vector<std::uint8_t> bytes;
  for (std::size_t row = 0; row < rows.count; ++row) {
    append_packed(pattern(rows.first + row), neurons, bytes);
  }
  return bytes;
}

LoadedRegions::LoadedRegions(const Job& job, const GraphReader& reader)
    : job_(job),
      reader_(reader),
      blocks_(ranks(), header().regions),
      regions_(ranks(),
               ranks().together([&] { return read_own_regions(job, reader, blocks_.own()); })) {}

RegionList LoadedRegions::locate(const Points& data) const {
  RegionList list{
      std::vector(data.size(), no_region),
      locate_points(job_, problem(), ranks().together([&] { return reader_.centre(); }), data)};
  const PatternList block = own_patterns();
  std::vector<Answer<RegionId>> found;
  for (std::size_t row = 0; row < data.size() && block.size() > 0; ++row) {
    const auto slot = block.floor(list.pattern(row), 0, block.size(), 0);
    if (slot && !precedes(block[*slot], list.pattern(row))) {
      found.push_back({row, blocks_.own().first + *slot});
    }
  }
  share_answers(ranks(), found, list.ids);
  if (const auto lost = std::ranges::find(list.ids, no_region); lost != list.ids.end()) {
    throw InputError(fmt::format("{}: has no region for row {} of the data; {}", reader_.name(),
                                 data.rows()[lost - list.ids.begin()],
                                 header().has_rim ? "it lies outside this neighbourhood"
                                                  : "'verify' tells whether one is missing"));
  }
  return list;
}

RegionList LoadedRegions::look_up(std::vector<RegionId> ids) const {
  for (const RegionId id : ids) {
    if (id >= header().regions) {
      throw InputError(fmt::format("{}: has no region {}; its ids run from 0 to {}", reader_.name(),
                                   id, header().regions - 1));
    }
  }
  const RowRange own = own_rows(ranks(), ids.size());
  std::vector<Word> patterns =
      ranks().concatenate<Word>(patterns_of(std::span(ids).subspan(own.first, own.count))).items;
  return {std::move(ids), std::move(patterns)};
}

std::vector<Word> LoadedRegions::patterns_of(std::span<const RegionId> ids) const {
  const PatternList own = own_patterns();
  return ask_owners<Word>(
      ranks(), ids, regions_.store().words(), [&](RegionId id) { return blocks_.owner(id); },
      [&](RegionId id, std::vector<Word>& words) {
        std::ranges::copy(own[id - blocks_.own().first], std::back_inserter(words));
      });
}

}  // namespace dualgraph
