#include "graph/bfs.hpp"

#include <algorithm>
#include <cassert>
#include <limits>
#include <map>
#include <utility>

#include "graph/answers.hpp"
#include "graph/wave.hpp"
#include "parallel/delivery.hpp"

namespace dualgraph {
namespace {

struct Source {
  RegionId region;
  Word word;
};

/// Waits for one of `bits` to arrive at a region.
struct Question {
  std::uint64_t row;
  RegionId region;
  Word bits;
};

/// What one wave starts from and answers.
struct Sweep {
  std::vector<Source> sources;
  std::vector<Question> questions;
  Word used = 0;
};

/// The answer to a question: when its bits first arrived, and which.
struct Arrival {
  std::int32_t level = no_distance;
  Word word = 0;
};

/// Sends out a wave until the sweep's rows of `arrivals` are known.
template <class Rule, class OnLevel>
void run_sweep(const Adjacency& graph, const Sweep& sweep, std::vector<Arrival>& arrivals,
               const Advance& advance, const OnLevel& on_level) {
  using Value = typename Rule::Value;
  const Team& ranks = graph.ranks();
  const Blocks& blocks = graph.blocks();
  Wave<Rule> wave(graph, static_cast<Value>(sweep.used), advance);
  for (const auto& [region, word] : sweep.sources) {
    wave.add_source(region, static_cast<Value>(word));
  }
  std::vector<Question> waiting = sweep.questions;
  std::erase_if(waiting, [&](const Question& question) { return !blocks.owns(question.region); });
  std::vector<Answer<Arrival>> answers;
  for (std::uint64_t unanswered = sweep.questions.size(); unanswered > 0;) {
    if (!wave.advance()) {
      if (graph.is_connected()) {
        refuse_unconnected();
      }
      break;
    }
    on_level(wave);
    Word awaited = 0;
    std::erase_if(waiting, [&](const Question& question) {
      const Word arrived = wave.value_at(blocks.slot_of(question.region)) & question.bits;
      if (arrived != 0) {
        answers.push_back({question.row, {wave.level(), arrived}});
      } else {
        awaited |= question.bits;
      }
      return arrived != 0;
    });
    const std::uint64_t before = std::exchange(unanswered, ranks.sum(waiting.size()));
    if (unanswered < before) {
      wave.keep_only(static_cast<Value>(bits_of_any_rank(ranks, awaited)));
      ranks.together([&] { advance(before - unanswered); });
    }
  }
  share_answers(ranks, answers, arrivals);
}

/// Calls `run` with the rule that serves a sweep of sets in the least memory.
template <class Run>
void with_rule_for_sets(const Sweep& sweep, const Run& run) {
  sweep.used <= std::numeric_limits<FewSets::Value>::max() ? run(FewSets()) : run(ManySets());
}

constexpr Word bit_of_set(std::size_t number) {
  return Word{1} << number % word_bits;
}

/// Gives a bit to each set that has both members and questions.
std::vector<Sweep> plan_sweeps(std::span<const RegionAndSet> members,
                               std::span<const RegionAndSet> questions) {
  constexpr std::size_t unasked = std::numeric_limits<std::size_t>::max();
  std::map<std::uint64_t, std::size_t> numbers;
  for (const RegionAndSet& member : members) {
    numbers.emplace(member.set, unasked);
  }
  std::vector<Sweep> sweeps;
  std::size_t asked = 0;
  for (std::size_t row = 0; row < questions.size(); ++row) {
    if (const auto found = numbers.find(questions[row].set); found != numbers.end()) {
      std::size_t& number = found->second;
      if (number == unasked) {
        number = asked++;
        sweeps.resize(words_for(asked));
        sweeps.back().used |= bit_of_set(number);
      }
      sweeps[number / word_bits].questions.push_back(
          {row, questions[row].region, bit_of_set(number)});
    }
  }
  for (const auto& [region, set] : members) {
    if (const std::size_t number = numbers[set]; number != unasked) {
      sweeps[number / word_bits].sources.push_back({region, bit_of_set(number)});
    }
  }
  return sweeps;
}

/// Each distinct region of `to` is a set with one member.
std::vector<Sweep> plan_pairs(std::span<const RegionId> from, std::span<const RegionId> to) {
  assert(from.size() == to.size());
  std::vector<RegionAndSet> members;
  std::vector<RegionAndSet> questions;
  for (std::size_t row = 0; row < from.size(); ++row) {
    members.push_back({to[row], to[row]});
    questions.push_back({from[row], to[row]});
  }
  return plan_sweeps(members, questions);
}

constexpr Word highest_label = std::numeric_limits<HighestLabel::Value>::max();

/// Labels count down, so that the lowest index wins a tie.
Sweep plan_nearest(std::span<const RegionId> targets, std::span<const RegionId> regions) {
  if (targets.size() >= highest_label) {
    throw InputError("one search can have fewer than 2^32 targets");
  }
  Sweep sweep{{}, {}, highest_label};
  for (Word index = 0; index < targets.size(); ++index) {
    sweep.sources.push_back({targets[index], highest_label - index});
  }
  for (std::size_t row = 0; row < regions.size() && !targets.empty(); ++row) {
    sweep.questions.push_back({row, regions[row], highest_label});
  }
  return sweep;
}

constexpr auto ignore_level = [](const auto& /*wave*/) {};

std::vector<Arrival> arrivals_of_sets(const Adjacency& graph, const std::vector<Sweep>& sweeps,
                                      std::size_t questions, const Advance& advance) {
  std::vector<Arrival> arrivals(questions);
  for (const Sweep& sweep : sweeps) {
    with_rule_for_sets(sweep, [&]<class Rule>(Rule /*rule*/) {
      run_sweep<Rule>(graph, sweep, arrivals, advance, ignore_level);
    });
  }
  return arrivals;
}

std::vector<std::int32_t> levels_of(const std::vector<Arrival>& arrivals) {
  std::vector<std::int32_t> levels(arrivals.size());
  std::ranges::transform(arrivals, levels.begin(), &Arrival::level);
  return levels;
}

/// The levels of neighbours differ by at most 1, so their remainders by 3 show the way back.
template <class Rule>
class Trail {
 public:
  using Value = typename Rule::Value;

  explicit Trail(const Adjacency& graph)
      : graph_(graph), values_(graph.ranks().together([&] {
          return std::vector<Value>(period * graph.blocks().own().count);
        })) {}

  void mark(const Wave<Rule>& wave) {
    wave.for_each_reached(
        [&](Slot slot) { values_[period * slot + wave.level() % period] |= wave.value_at(slot); });
  }

  /// Collective. Takes each of `walkers` to its source, and records the way.
  void walk_back(std::vector<Question> walkers, std::span<const Arrival> arrivals,
                 std::vector<std::vector<RegionId>>& paths) {
    std::erase_if(
        walkers, [&](const Question& walker) { return arrivals[walker.row].level == no_distance; });
    for (std::int32_t step = 0; !walkers.empty(); ++step) {
      for (const Question& walker : walkers) {
        paths[walker.row].push_back(walker.region);
      }
      std::erase_if(walkers,
                    [&](const Question& walker) { return arrivals[walker.row].level == step; });
      std::vector<Answer<RegionId>> ways;
      for (const auto& [at, region] : neighbours_of(walkers)) {
        const auto& [level, word] = arrivals[walkers[at].row];
        const std::size_t slot = graph_.blocks().slot_of(region);
        if (Rule::holds(values_[period * slot + (level - step - 1) % period],
                        static_cast<Value>(word))) {
          ways.push_back({at, region});
        }
      }
      for (Question& walker : walkers) {
        walker.region = std::numeric_limits<RegionId>::max();
      }
      const Parcels<Answer<RegionId>> all = graph_.ranks().concatenate<Answer<RegionId>>(ways);
      for (const auto& [at, region] : all.items) {
        walkers[at].region = std::min(walkers[at].region, region);
      }
    }
  }

 private:
  static constexpr std::size_t period = 3;

  /// Collective. Those that this rank owns, each with the index of its walker.
  [[nodiscard]] std::vector<Answer<RegionId>> neighbours_of(
      std::span<const Question> walkers) const {
    const Blocks& blocks = graph_.blocks();
    std::vector<Answer<RegionId>> found;
    for (std::size_t at = 0; at < walkers.size(); ++at) {
      if (blocks.owns(walkers[at].region)) {
        for (const RegionId neighbour : graph_.neighbours(blocks.slot_of(walkers[at].region))) {
          found.push_back({at, neighbour});
        }
      }
    }
    return deliver(graph_.ranks(), std::move(found), 1,
                   [&](auto neighbour) { return blocks.owner(neighbour[0].value); });
  }

  const Adjacency& graph_;
  std::vector<Value> values_;
};

/// Fills the sweep's rows of `paths`.
template <class Rule>
void find_paths(const Adjacency& graph, const Sweep& sweep,
                std::vector<std::vector<RegionId>>& paths, const Advance& advance) {
  std::vector<Arrival> arrivals(paths.size());
  Trail<Rule> trail(graph);
  run_sweep<Rule>(graph, sweep, arrivals, advance,
                  [&](const Wave<Rule>& wave) { trail.mark(wave); });
  trail.walk_back(sweep.questions, arrivals, paths);
}

}  // namespace

std::vector<std::int32_t> distances_to_sets(const Adjacency& graph,
                                            std::span<const RegionAndSet> members,
                                            std::span<const RegionAndSet> questions,
                                            const Advance& advance) {
  return levels_of(
      arrivals_of_sets(graph, plan_sweeps(members, questions), questions.size(), advance));
}

std::vector<std::int32_t> distances_from(const Adjacency& graph, std::span<const Slot> own_sources,
                                         const Advance& advance) {
  std::vector<std::int32_t> distances = graph.ranks().together(
      [&] { return std::vector<std::int32_t>(graph.blocks().own().count, no_distance); });
  Wave<FewSets> wave(graph, 1, advance);
  for (const Slot slot : own_sources) {
    wave.add_source(graph.blocks().id_of(slot), 1);
  }
  while (wave.advance()) {
    std::uint64_t reached = 0;
    wave.for_each_reached([&](Slot slot) {
      distances[slot] = wave.level();
      ++reached;
    });
    graph.ranks().together([&] { advance(reached); });
  }
  return distances;
}

// A shortest way to a goal passes through no other goal, so a flood from the starts that stops at
// the goals meets all that matter.
std::vector<std::int32_t> distances_to_goal(const Adjacency& graph,
                                            std::span<const RegionId> regions,
                                            const std::function<bool(Slot)>& is_goal,
                                            const Advance& advance) {
  Sweep back{{}, {}, 1};
  {
    Wave<FewSets> flood(graph, 1, advance);
    for (std::size_t row = 0; row < regions.size(); ++row) {
      flood.add_source(regions[row], 1);
      back.questions.push_back({row, regions[row], 1});
    }
    while (flood.advance()) {
      graph.ranks().together([&] {
        flood.for_each_reached([&](Slot slot) {
          if (is_goal(slot)) {
            flood.halt_at(slot);
            back.sources.push_back({graph.blocks().id_of(slot), 1});
          }
          advance(1);
        });
      });
    }
  }
  const bool has_goal = graph.ranks().max(back.sources.size()) > 0;
  return levels_of(arrivals_of_sets(graph, std::vector(has_goal ? 1 : 0, back), regions.size(),
                                    [&](std::uint64_t /*answers*/) { advance(0); }));
}

std::vector<NearestTarget> nearest_targets(const Adjacency& graph,
                                           std::span<const RegionId> targets,
                                           std::span<const RegionId> regions,
                                           const Advance& advance) {
  std::vector<Arrival> arrivals(regions.size());
  run_sweep<HighestLabel>(graph, plan_nearest(targets, regions), arrivals, advance, ignore_level);
  std::vector<NearestTarget> nearest(regions.size());
  std::ranges::transform(arrivals, nearest.begin(), [](const Arrival& arrival) {
    return arrival.level == no_distance
               ? NearestTarget()
               : NearestTarget{arrival.level,
                               static_cast<std::int64_t>(highest_label - arrival.word)};
  });
  return nearest;
}

std::vector<std::int32_t> pair_distances(const Adjacency& graph, std::span<const RegionId> from,
                                         std::span<const RegionId> to, const Advance& advance) {
  return levels_of(arrivals_of_sets(graph, plan_pairs(from, to), from.size(), advance));
}

std::vector<std::vector<RegionId>> shortest_paths(const Adjacency& graph,
                                                  std::span<const RegionId> from,
                                                  std::span<const RegionId> to,
                                                  const Advance& advance) {
  std::vector<std::vector<RegionId>> paths(from.size());
  for (const Sweep& sweep : plan_pairs(from, to)) {
    with_rule_for_sets(
        sweep, [&]<class Rule>(Rule /*rule*/) { find_paths<Rule>(graph, sweep, paths, advance); });
  }
  return paths;
}

std::vector<std::vector<RegionId>> paths_to_nearest(const Adjacency& graph,
                                                    std::span<const RegionId> targets,
                                                    std::span<const RegionId> regions,
                                                    const Advance& advance) {
  std::vector<std::vector<RegionId>> paths(regions.size());
  find_paths<HighestLabel>(graph, plan_nearest(targets, regions), paths, advance);
  return paths;
}

}  // namespace dualgraph
