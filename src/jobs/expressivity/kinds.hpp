// Samples with equal diagrams, or equal Betti numbers, are of one kind. Distances then only have to
// be measured between kinds.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "jobs/expressivity/study.hpp"

namespace dualgraph {

/// Collective. Returns the distinct values of `list` among all ranks' samples, ascending, and sets
/// each sample's entry in `kind_of` to the place of its own value.
template <class Item>
std::vector<std::vector<Item>> find_kinds(const Team& ranks, const Samples& own,
                                          std::vector<Item> NetworkSample::* list,
                                          std::span<std::size_t> kind_of) {
  std::vector<RowRange> sizes;
  std::vector<Item> items;
  for (const auto& [number, sample] : own) {
    sizes.push_back({number, (sample.*list).size()});
    std::ranges::copy(sample.*list, std::back_inserter(items));
  }
  sizes = ranks.concatenate<RowRange>(sizes).items;
  items = ranks.concatenate<Item>(items).items;
  return ranks.together([&] {
    std::map<std::vector<Item>, std::vector<std::size_t>> samples_with;
    auto next = items.begin();
    for (const auto [number, size] : sizes) {
      samples_with[std::vector<Item>(next, next + size)].push_back(number);
      next += size;
    }
    std::vector<std::vector<Item>> kinds;
    while (!samples_with.empty()) {
      auto entry = samples_with.extract(samples_with.begin());
      for (const std::size_t number : entry.mapped()) {
        kind_of[number] = kinds.size();
      }
      kinds.push_back(std::move(entry.key()));
    }
    return kinds;
  });
}

}  // namespace dualgraph
