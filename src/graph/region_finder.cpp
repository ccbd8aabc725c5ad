#include "graph/region_finder.hpp"

#include <array>
#include <ranges>

namespace dualgraph {

RegionFinder::RegionFinder(const DistributedGraph& graph, Incidences found)
    : graph_(graph),
      first_patterns_(graph.first_patterns()),
      patterns_(graph.store().patterns()),
      neurons_(graph.store().neurons()),
      found_(found),
      cursors_(2 * neurons_ + 1),
      outboxes_(graph.ranks().size()) {}

std::optional<std::size_t> RegionFinder::find_run(SignView pattern, Cursor& cursor) const {
  const auto place = first_patterns_.floor(pattern, 0, graph_.run_count(), cursor.run);
  if (place) {
    cursor.run = *place;
  }
  return place;
}

RegionId RegionFinder::find_in_run(SignView pattern, const PlacedRun& run,
                                   std::size_t cursor_number) {
  Cursor& cursor = cursors_[cursor_number];
  // The run's first pattern is not after this one, so there is a floor.
  cursor.index = *patterns_.floor(pattern, run.first_index, run.end_index(), cursor.index);
  if (precedes(patterns_[cursor.index].first(pattern.size()), pattern)) {
    return no_region;
  }
  found_.add(cursor.index, cursor_number < neurons_ ? cursor_number : Incidences::jump);
  return run.id_of(cursor.index);
}

[[gnu::flatten]] void RegionFinder::ask(SignView pattern, std::size_t neuron) {
  // The first call is compiled without any loop over words.
  if (pattern.size() == 1) {
    look_up(std::array{pattern[0]}, neurons_ + neuron);
  } else {
    look_up(pattern, neurons_ + neuron);
  }
}

[[gnu::flatten]] void RegionFinder::ask_for_flips(SignView pattern,
                                                  std::span<const std::uint32_t> neurons) {
  if (pattern.size() == 1) {
    for (const std::uint32_t neuron : std::views::reverse(neurons)) {
      look_up(std::array{pattern[0] ^ bit_of(neuron)}, neuron);
    }
    return;
  }
  target_.assign(pattern.begin(), pattern.end());
  for (const std::uint32_t neuron : std::views::reverse(neurons)) {
    flip(target_, neuron);
    look_up(target_, neuron);
    flip(target_, neuron);
  }
}

void RegionFinder::look_up(SignView pattern, std::size_t cursor_number) {
  const std::optional<std::size_t> place = find_run(pattern, cursors_[cursor_number]);
  RegionId id = no_region;
  if (const PlacedRun* run = place ? graph_.own_run(*place) : nullptr) {
    id = find_in_run(pattern, *run, cursor_number);
  } else if (place) {
    Outbox& outbox = outboxes_[graph_.owner_of(*place)];
    for (const Word word : pattern) {
      outbox.words.push_back(word);
    }
    outbox.words.push_back(cursor_number);
    outbox.slots.push_back(answers_.size());
  }
  answers_.push_back(id);
}

void RegionFinder::answer(std::vector<RegionId>& ids) {
  const Team& ranks = graph_.ranks();
  ranks.together([&] { pack_questions(); });
  ranks.exchange(sent_, received_);
  ranks.together([&] { answer_others(); });
  ranks.exchange(sent_, received_);
  store_replies();
  ids.swap(answers_);
  answers_.clear();
}

void RegionFinder::pack_questions() {
  sent_.items.clear();
  sent_.counts.clear();
  for (const Outbox& outbox : outboxes_) {
    sent_.items.insert(sent_.items.end(), outbox.words.begin(), outbox.words.end());
    sent_.counts.push_back(outbox.words.size());
  }
}

void RegionFinder::answer_others() {
  const std::size_t words = graph_.store().words();
  sent_.items.clear();
  for (SignView rest = received_.items; !rest.empty(); rest = rest.subspan(words + 1)) {
    const SignView pattern = rest.first(words);
    const std::size_t cursor_number = rest[words];
    const PlacedRun& run = *graph_.own_run(*find_run(pattern, cursors_[cursor_number]));
    sent_.items.push_back(find_in_run(pattern, run, cursor_number));
  }
  for (std::size_t rank = 0; rank < outboxes_.size(); ++rank) {
    sent_.counts[rank] = received_.counts[rank] / (words + 1);
  }
}

void RegionFinder::store_replies() {
  auto reply = received_.items.begin();
  for (Outbox& outbox : outboxes_) {
    for (const std::size_t slot : outbox.slots) {
      answers_[slot] = *reply++;
    }
    // Over many rounds, every outbox would keep the memory of its fullest.
    outbox = {};
  }
}

}  // namespace dualgraph
