#include "graph/shared_vertices.hpp"

#include <algorithm>
#include <limits>

#include "parallel/delivery.hpp"

namespace dualgraph {
namespace {

constexpr std::uint64_t not_known = std::numeric_limits<std::uint64_t>::max();

/// Answers each record of a name and a value with the least value that came with that name.
Parcels<Word> least_values_of(const Parcels<Word>& records, std::size_t words) {
  NameTable names(words);
  std::vector<Word> least;
  Parcels<Word> replies{{}, records.counts};
  for (SignView rest = records.items; !rest.empty(); rest = rest.subspan(words + 1)) {
    const Word number = replies.items.emplace_back(names.insert(rest.first(words)));
    least.resize(names.size(), not_known);
    least[number] = std::min(least[number], rest[words]);
  }
  for (Word& reply : replies.items) {
    reply = least[reply];
  }
  for (std::uint64_t& count : replies.counts) {
    count /= words + 1;
  }
  return replies;
}

}  // namespace

// A name's hash chooses the rank that compares its values, and the round in which it does.
void SharedVertices::share_least(const Team& ranks, std::span<std::uint64_t> values) const {
  if (ranks.size() == 1) {
    return;
  }
  constexpr std::size_t words_per_round = std::size_t{1} << 18;
  constexpr std::uint64_t most_rounds = 64;
  const std::uint64_t rounds =
      std::min(most_rounds, 1 + ranks.max(size() * (names_.words() + 1)) / words_per_round);
  const std::size_t homes = ranks.size();
  std::vector<std::vector<std::uint32_t>> by_round(rounds);
  const auto bucket_of = [&](std::uint32_t vertex) {
    return static_cast<std::uint32_t>(NameTable::hash_of(names_[vertex])) % (rounds * homes);
  };
  ranks.together([&] {
    for (std::uint32_t vertex = 0; vertex < size(); ++vertex) {
      by_round[bucket_of(vertex) / homes].push_back(vertex);
    }
  });
  for (const std::vector<std::uint32_t>& round : by_round) {
    std::vector<std::vector<std::uint32_t>> by_home(homes);
    Parcels<Word> records;
    ranks.together([&] {
      for (const std::uint32_t vertex : round) {
        by_home[bucket_of(vertex) % homes].push_back(vertex);
      }
      for (const std::vector<std::uint32_t>& asked : by_home) {
        records.counts.push_back(asked.size() * (names_.words() + 1));
        for (const std::uint32_t vertex : asked) {
          records.items.insert(records.items.end(), names_[vertex].begin(), names_[vertex].end());
          records.items.push_back(values[vertex]);
        }
      }
    });
    Parcels<Word> received;
    ranks.exchange(records, received);
    ranks.exchange(ranks.together([&] { return least_values_of(received, names_.words()); }),
                   records);
    for (auto reply = records.items.begin(); const std::vector<std::uint32_t>& asked : by_home) {
      for (const std::uint32_t vertex : asked) {
        values[vertex] = *reply++;
      }
    }
  }
}

void SharedVertices::number(const Team& ranks, const RaggedLists& lists) {
  ranks.together([&] {
    std::ranges::fill(first_places_.extend(size()), not_known);
    std::ranges::fill(ids_.extend(size()), not_known);
  });
  const std::span<std::uint64_t> first_places = first_places_.writable_items();
  for (std::size_t index = 0; index < lists.size(); ++index) {
    for (std::uint64_t place = lists.place_of(index).first;
         const std::uint32_t vertex : lists[index]) {
      first_places[vertex] = std::min(first_places[vertex], place++);
    }
  }
  share_least(ranks, first_places);

  const auto for_each_new_in = [&](const Stretch& stretch, const auto& visit) {
    for (std::size_t row = 0; row < stretch.rows.count; ++row) {
      for_each_new(lists, stretch.first_index + row, visit);
    }
  };
  std::vector<RowGroup> groups;
  for (const Stretch& stretch : lists.stretches()) {
    groups.push_back({stretch.rows.first});
    for_each_new_in(stretch, [&](std::uint32_t /*vertex*/) { ++groups.back().rows; });
  }
  std::vector<std::uint64_t> next = place_groups(ranks, groups);
  total_ = next.back();
  for (auto id = next.begin(); const Stretch& stretch : lists.stretches()) {
    for_each_new_in(stretch,
                    [&](std::uint32_t vertex) { ids_.writable_items()[vertex] = (*id)++; });
    ++id;
  }
  share_least(ranks, ids_.writable_items());
}

}  // namespace dualgraph
