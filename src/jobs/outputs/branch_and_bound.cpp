#include "jobs/outputs/branch_and_bound.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "parallel/for_each.hpp"
#include "parallel/letters.hpp"
#include "parallel/stopwatch.hpp"
#include "search/pruning/explorer.hpp"

namespace dualgraph {
namespace {

/// How far a question has come. It is the same on all ranks.
struct QuestionState {
  Finding best;
  std::vector<Subproblem> open;
  std::size_t explored = 0;  ///< subproblems
  std::uint64_t work = 0;
  std::uint64_t work_before_finding = 0;

  static auto fields_of(auto& self) {
    return std::tie(self.best, self.open, self.explored, self.work, self.work_before_finding);
  }

  [[nodiscard]] bool is_complete() const { return explored > 0 && open.empty(); }

  [[nodiscard]] Conclusion conclusion() const {
    double bound = explored > 0 ? best.upper : lp::infinity;
    for (const Subproblem& subproblem : open) {
      bound = std::max(bound, subproblem.summary.bound);
    }
    return {best, bound, is_complete()};
  }
};

/// The rounds of one question.
class Rounds {
 public:
  /// Whatever is under way after `seconds` is cut short. `part` is as in `ProgressReport`.
  Rounds(const Job& job, Question& question, QuestionState& state, double seconds,
         std::string_view part)
      : job_(job),
        question_(question),
        state_(state),
        seconds_(seconds),
        advance_(job.watch({.verb = "searched", .noun = "cells", .part = part}, job.ranks().size(),
                           [this](ProgressReport& now) { now.share = 1 - open_share_; })),
        explorer_(question, [this](std::uint64_t cells) {
          advance_(cells);
          return is_late();
        }) {}

  /// Collective. A turn ends with a whole round, so turns change no result.
  void run(double turn) {
    const Team& ranks = job_.ranks();
    ranks.together([&] {
      advance_(0);
      if (state_.explored == 0) {
        state_.best = explorer_.first_finding();
        state_.open.push_back({{}, Prefix::root(question_.network().bits())});
      }
    });
    do {
      explore(take_batch());
    } while (!state_.open.empty() && !ranks.any(clock_.seconds() >= std::min(turn, seconds_)));
  }

 private:
  [[nodiscard]] bool is_late() const { return clock_.seconds() >= seconds_; }
  [[nodiscard]] bool is_final(const Finding& finding) const {
    return !question_.matters(lp::infinity, finding);
  }

  /// If any finding answers the question, the search for a better one ends after about as much work
  /// again as the first one took.
  [[nodiscard]] bool has_searched_enough() const {
    constexpr std::uint64_t least_extra_work = 50'000;
    return question_.traits().takes_any && state_.best.exists() &&
           state_.work > 2 * state_.work_before_finding + least_extra_work;
  }

  // Rounds grow with the work so far, so little is wasted on what a finding would have pruned. If
  // too many subproblems are open, the smallest come first, as in a depth-first search.
  std::vector<Subproblem> take_batch() {
    constexpr std::size_t explored_for_each_taken = 8;
    constexpr std::size_t most_taken = 2048;
    constexpr std::size_t most_open = 1 << 18;
    std::vector<Subproblem>& open = state_.open;
    const bool has_too_many = open.size() > most_open;
    // All ranks sort the same list, so they break ties in the same way.
    std::ranges::sort(open, {}, [&](const Subproblem& subproblem) {
      return has_too_many ? -subproblem.prefix.share : subproblem.summary.priority;
    });
    const std::size_t count =
        std::min({open.size(), 1 + state_.explored / explored_for_each_taken, most_taken});
    std::vector batch(std::make_move_iterator(open.rbegin()),
                      std::make_move_iterator(open.rbegin() + static_cast<std::ptrdiff_t>(count)));
    open.resize(open.size() - count);
    state_.explored += count;
    return batch;
  }

  void explore(std::vector<Subproblem> batch) {
    constexpr std::uint64_t work_for_each_budgeted = 4096;
    constexpr std::uint64_t most_budget = 1 << 16;
    const std::uint64_t budget = std::min(1 + state_.work / work_for_each_budgeted, most_budget);
    Letters letters;
    std::size_t first_final = batch.size();
    for_each_stolen(job_.quiet(), {0, batch.size()}, {}, [&](std::uint64_t index) {
      if (index < first_final && (state_.work == 0 || !is_late())) {
        const Exploration done = explorer_.explore(batch[index], state_.best, budget);
        first_final = is_final(done.best) ? index : first_final;
        letters.put(index, done);
      }
    });
    letters.deliver(job_.ranks());
    job_.ranks().together([&] { merge_explorations(std::move(batch), letters); });
  }

  void merge_explorations(std::vector<Subproblem> batch, Letters& letters) {
    std::vector<Exploration> all(batch.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
      all[index].rest.push_back(std::move(batch[index]));
    }
    for (std::uint64_t index = 0; !letters.is_empty(); letters.take(all[index])) {
      letters.take(index);
    }
    auto& [best, open, explored, work, work_before_finding] = state_;
    // Whether the subproblems after a final finding were explored depends on the team, so they are
    // ignored.
    for (auto done = all.begin(); done != all.end() && !is_final(best); ++done) {
      work += done->work;
      work_before_finding = best.exists() ? work_before_finding : work;
      best.merge(done->best);
      std::ranges::move(done->rest, std::back_inserter(open));
    }
    std::erase_if(open, [&, is_over = has_searched_enough()](const Subproblem& subproblem) {
      return is_over || !question_.matters(subproblem.summary.bound, state_.best);
    });
    open_share_ = 0;
    for (const Subproblem& subproblem : open) {
      open_share_ += subproblem.prefix.share;
    }
  }

  const Job& job_;
  Question& question_;
  QuestionState& state_;
  double seconds_;
  Stopwatch clock_{job_.ranks()};
  double open_share_ = 1;
  Advance advance_;
  Explorer explorer_;
};

class Turns {
 public:
  Turns(const Job& job, const Questions& questions, double seconds)
      : job_(job), questions_(questions), seconds_(seconds), states_(questions.count) {}

  std::vector<Conclusion> run() {
    constexpr std::size_t questions_for_each_rank = 8;
    const Team& ranks = job_.ranks();
    std::vector<std::size_t> open = positions(states_.size());
    for (bool goes_on = !open.empty(); goes_on; goes_on = !open.empty() && !is_late_anywhere()) {
      const double turn = seconds_left() / static_cast<double>(open.size());
      if (open.size() / ranks.size() >= questions_for_each_rank) {
        take_turns_apart(open, turn * ranks.size());
      } else {
        take_turns_together(open, turn);
      }
      const auto found = std::ranges::find_if(states_, &Finding::exists, &QuestionState::best);
      std::erase_if(open, [&](std::size_t index) {
        return states_[index].is_complete() ||
               (questions_.needs_one && std::cmp_greater(index, found - states_.begin()));
      });
    }
    std::vector<Conclusion> conclusions(states_.size());
    std::ranges::transform(states_, conclusions.begin(), &QuestionState::conclusion);
    return conclusions;
  }

 private:
  [[nodiscard]] double seconds_left() const { return seconds_ - clock_.seconds(); }
  [[nodiscard]] bool is_late_anywhere() const {
    return job_.ranks().max(seconds_left() > 0 ? 0 : 1) > 0;
  }

  /// Says whether the later questions still need an answer.
  bool take_turn(const Job& job, std::size_t index, double turn) {
    Question* question = job.ranks().together([&] { return &questions_.ask(index); });
    const std::string part =
        questions_.count == 1 ? "" : fmt::format("search {} of {}", index + 1, questions_.count);
    Rounds(job, *question, states_[index], seconds_left(), part).run(turn);
    return !(questions_.needs_one && states_[index].best.exists());
  }

  void take_turns_together(std::span<const std::size_t> open, double turn) {
    for (const std::size_t index : open) {
      if (!take_turn(job_, index, turn) || is_late_anywhere()) {
        return;
      }
    }
  }

  void take_turns_apart(std::span<const std::size_t> open, double turn) {
    Letters letters;
    std::size_t end = open.size();
    for_each_stolen(job_, {0, open.size()}, {"searched", questions_.noun}, [&](std::size_t place) {
      if (place < end && (place == 0 || seconds_left() > 0)) {
        end = take_turn(job_.alone(), open[place], turn) ? end : place;
        letters.put(open[place], states_[open[place]]);
      }
    });
    letters.deliver(job_.ranks());
    for (std::size_t index = 0; !letters.is_empty(); letters.take(states_[index])) {
      letters.take(index);
    }
  }

  const Job& job_;
  const Questions& questions_;
  double seconds_;
  Stopwatch clock_{job_.ranks()};
  std::vector<QuestionState> states_;
};

}  // namespace

std::vector<Conclusion> answer(const Job& job, const Questions& questions,
                               std::optional<double> time_limit) {
  return Turns(job, questions, time_limit.value_or(lp::infinity)).run();
}

}  // namespace dualgraph
