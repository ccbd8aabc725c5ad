#include "jobs/outputs/branch_and_bound.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "dualgraph/error.hpp"
#include "parallel/for_each.hpp"
#include "parallel/stopwatch.hpp"
#include "search/pruning/explorer.hpp"

namespace dualgraph {
extern double tune(int, double);
namespace {

/// Numbered results on their way to all ranks, as whole words.
class Letters {
 public:
  template <Plain T>
  void put(const T& value) {
    put_all(std::span(&value, 1));
  }
  template <Plain T>
  void put(const std::vector<T>& values) {
    put(values.size());
    put_all(std::span(values));
  }
  void put(const Finding& finding) { put_each(finding.score, finding.upper, finding.pattern); }
  void put_each(const auto&... values) { (put(values), ...); }

  /// Collective. Then those of all ranks can be taken, in the order in which they were put.
  void deliver(const Team& ranks) { bytes_ = ranks.concatenate<std::byte>(bytes_).items; }
  [[nodiscard]] bool is_empty() const { return taken_ == bytes_.size(); }

  template <Plain T>
  void take(T& value) {
    take_all(std::span(&value, 1));
  }
  template <Plain T>
  void take(std::vector<T>& values) {
    std::size_t count = 0;
    take(count);
    values.resize(count);
    take_all(std::span(values));
  }
  void take(Finding& finding) { take_each(finding.score, finding.upper, finding.pattern); }
  void take_each(auto&... values) { (take(values), ...); }

 private:
  template <class T>
  void put_all(std::span<T> values) {
    const auto bytes = std::as_bytes(values);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }
  template <class T>
  void take_all(std::span<T> values) {
    std::ranges::copy(std::span(bytes_).subspan(taken_, values.size_bytes()),
                      std::as_writable_bytes(values).begin());
    taken_ += values.size_bytes();
  }

  std::vector<std::byte> bytes_;
  std::size_t taken_ = 0;
};

class BranchAndBound {
 public:
  /// `advance` is told of boxes and cells.
  BranchAndBound(const Job& job, Question& question, double seconds)
      : job_(job),
        question_(question),
        seconds_(seconds),
        advance_(job.watch({"searched", "cells"}, job.ranks().size(),
                           [this](ProgressReport& now) { now.share = 1 - open_share_; })),
        explorer_(question, [this](std::uint64_t cells) {
          advance_(cells);
          return is_late();
        }) {}

  Conclusion run() {
    const Team& ranks = job_.ranks();
    best_ = ranks.together([&] { return question_.first_finding(); });
    open_.push_back({{}, Prefix::root(question_.network().bits())});
    do {
      explore(take_batch());
    } while (!open_.empty() && !is_content() && ranks.max(is_late() ? 1 : 0) == 0);
    double bound = best_.upper;
    for (const Subproblem& subproblem : open_) {
      bound = std::max(bound, subproblem.summary.bound);
    }
    return {best_, bound, open_.empty()};
  }

 private:
  [[nodiscard]] bool is_late() const { return clock_.seconds() >= seconds_; }

  /// Where any finding will do, a better one is worth about as much work again.
  [[nodiscard]] bool is_content() const {
    constexpr std::uint64_t least_patience = 50'000;
    return question_.traits().takes_any && best_.exists() &&
           work_ > 2 * work_before_finding_ + least_patience;
  }

  // Rounds grow with the work so far, so little is wasted on what a finding would have pruned. If
  // too many subproblems are open, the smallest come first, as in a depth-first search.
  std::vector<Subproblem> take_batch() {
    constexpr std::size_t most_taken = 2048;
    constexpr std::size_t most_open = 1 << 18;
    static const std::size_t growth = tune(8, 8);
    const bool is_crowded = open_.size() > most_open;
    std::ranges::stable_sort(open_, {}, [&](const Subproblem& subproblem) {
      return is_crowded ? -subproblem.prefix.share : subproblem.summary.priority;
    });
    const std::size_t count = std::min({open_.size(), 1 + explored_ / growth, most_taken});
    std::vector batch(std::make_move_iterator(open_.rbegin()),
                      std::make_move_iterator(open_.rbegin() + static_cast<std::ptrdiff_t>(count)));
    open_.resize(open_.size() - count);
    explored_ += count;
    return batch;
  }

  void explore(std::vector<Subproblem> batch) {
    constexpr std::uint64_t most_budget = 1 << 16;
    static const std::size_t part = tune(9, 4096);
    const std::uint64_t budget = std::min(1 + work_ / part, most_budget);
    Letters letters;
    std::size_t first_final = batch.size();
    for_each_stolen(job_.quiet(), {0, batch.size()}, {}, [&](std::uint64_t index) {
      if (index > first_final || (work_ > 0 && is_late())) {
        return;
      }
      const Exploration done = explorer_.explore(batch[index], best_, budget);
      first_final = is_final(done.best) ? index : first_final;
      letters.put_each(index, done.best, done.work, done.rest.size());
      for (const auto& [summary, prefix, box] : done.rest) {
        letters.put_each(summary, prefix.signs, prefix.length, prefix.share, box);
      }
    });
    letters.deliver(job_.ranks());
    job_.ranks().together([&] { learn(std::move(batch), letters); });
  }

  [[nodiscard]] bool is_final(const Finding& finding) const {
    return !question_.matters(lp::infinity, finding);
  }

  void learn(std::vector<Subproblem> batch, Letters& letters) {
    std::vector<Exploration> all(batch.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
      all[index].rest.push_back(std::move(batch[index]));
    }
    while (!letters.is_empty()) {
      std::size_t index = 0;
      std::size_t count = 0;
      letters.take(index);
      letters.take_each(all[index].best, all[index].work, count);
      all[index].rest.resize(count);
      for (auto& [summary, prefix, box] : all[index].rest) {
        letters.take_each(summary, prefix.signs, prefix.length, prefix.share, box);
      }
    }
    // Those after a final finding may or may not have been explored.
    for (auto done = all.begin(); done != all.end() && !is_final(best_); ++done) {
      work_ += done->work;
      work_before_finding_ = best_.exists() ? work_before_finding_ : work_;
      best_.merge(done->best);
      std::ranges::move(done->rest, std::back_inserter(open_));
    }
    std::erase_if(open_, [&](const Subproblem& subproblem) {
      return !question_.matters(subproblem.summary.bound, best_);
    });
    open_share_ = 0;
    for (const Subproblem& subproblem : open_) {
      open_share_ += subproblem.prefix.share;
    }
  }

  const Job& job_;
  Question& question_;
  double seconds_;
  Stopwatch clock_{job_.ranks()};
  double open_share_ = 1;
  Advance advance_;
  Explorer explorer_;

  // These are the same on all ranks.
  Finding best_;
  std::vector<Subproblem> open_;
  std::size_t explored_ = 0;
  std::uint64_t work_ = 0;
  std::uint64_t work_before_finding_ = 0;
};

class Examination {
 public:
  Examination(const Job& job, const Questions& questions, double seconds)
      : job_(job), questions_(questions), seconds_(seconds), all_(questions.count) {}

  std::vector<Conclusion> run() {
    constexpr std::size_t questions_for_each_rank = 8;
    const Team& ranks = job_.ranks();
    std::vector<std::size_t> open = positions(all_.size());
    for (double last_part = 0; !open.empty();) {
      const bool are_dealt = open.size() >= questions_for_each_rank * ranks.size();
      const double part = ranks.gather(seconds_left()).front() * (are_dealt ? ranks.size() : 1) /
                          static_cast<double>(open.size());
      if (last_part > 0 && !(part > 1.5 * last_part)) {
        break;
      }
      last_part = std::max(part, std::numeric_limits<double>::min());
      are_dealt ? deal(open, part) : share(open, part);
      std::erase_if(open, [&](std::size_t index) { return all_[index].is_complete; });
      if (questions_.needs_one && std::ranges::any_of(all_, &Finding::exists, &Conclusion::best)) {
        break;
      }
    }
    return std::move(all_);
  }

 private:
  [[nodiscard]] double seconds_left() const { return seconds_ - clock_.seconds(); }

  Conclusion conclude(const Job& job, std::size_t index, double seconds) {
    Question* question = job.ranks().together([&] { return &questions_.ask(index); });
    return BranchAndBound(job, *question, std::min(seconds, seconds_left())).run();
  }

  void note(std::size_t index, const Conclusion& next) {
    Conclusion& known = all_[index];
    if (!next.is_complete) {
      known.best.merge(next.best);
      known.bound = std::max(known.best.upper, std::min(known.bound, next.bound));
    } else {
      known = next;
    }
  }

  void share(std::span<const std::size_t> open, double seconds) {
    for (const std::size_t index : open) {
      note(index, conclude(job_, index, seconds));
      if (questions_.needs_one && all_[index].best.exists()) {
        return;
      }
    }
  }

  void deal(std::span<const std::size_t> open, double seconds) {
    Letters letters;
    std::size_t first_found = open.size();
    for_each_stolen(job_, {0, open.size()}, {"answered", questions_.noun}, [&](std::size_t place) {
      if (place < first_found && (place == 0 || seconds_left() > 0)) {
        const Conclusion own = conclude(job_.alone(), open[place], seconds);
        first_found = questions_.needs_one && own.best.exists() ? place : first_found;
        letters.put_each(open[place], own.best, own.bound, own.is_complete);
      }
    });
    letters.deliver(job_.ranks());
    while (!letters.is_empty()) {
      std::size_t index = 0;
      Conclusion next;
      letters.take_each(index, next.best, next.bound, next.is_complete);
      note(index, next);
    }
  }

  const Job& job_;
  const Questions& questions_;
  double seconds_;
  Stopwatch clock_{job_.ranks()};
  std::vector<Conclusion> all_;
};

}  // namespace

void check_time_limit(std::optional<double> seconds) {
  if (seconds && !(*seconds > 0)) {
    throw InputError("`time_limit` must be above 0");
  }
}

std::vector<Conclusion> answer(const Job& job, const Questions& questions,
                               std::optional<double> time_limit) {
  return Examination(job, questions, time_limit.value_or(lp::infinity)).run();
}

}  // namespace dualgraph
