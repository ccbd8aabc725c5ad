#include "jobs/build/parallel_search.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "dualgraph/error.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

struct PrefixHeading {
  std::size_t length;
  double share;
};

Bytes to_unit(const Prefix& prefix) {
  const PrefixHeading heading{prefix.length, prefix.share};
  const auto signs = std::as_bytes(std::span(prefix.signs));
  Bytes unit(sizeof heading + signs.size());
  std::memcpy(unit.data(), &heading, sizeof heading);
  std::memcpy(&unit[sizeof heading], signs.data(), signs.size());
  return unit;
}

Prefix to_prefix(const Bytes& unit) {
  PrefixHeading heading{};
  std::memcpy(&heading, unit.data(), sizeof heading);
  SignVector signs((unit.size() - sizeof heading) / sizeof(Word));
  std::memcpy(signs.data(), &unit[sizeof heading], unit.size() - sizeof heading);
  return {std::move(signs), heading.length, heading.share};
}

/// Stands between the search and its visitor, and answers the other ranks after every call. A rank
/// that prunes may see no region for a long time, so it answers at inner cells too.
class SearchWorker final : public Worker, Visitor {
 public:
  SearchWorker(WorkPool& pool, RegionSearch& search, Visitor& visitor, const SearchWatch& watch)
      : pool_(pool), search_(search), visitor_(visitor), watch_(watch) {}

  void run(const Bytes& unit) override {
    const bool is_whole = search_.run(to_prefix(unit), *this);
    if (interruption_) {
      std::rethrow_exception(interruption_);
    }
    if (!is_whole) {
      // The pool stops all ranks when one of them throws.
      is_stopped_ = true;
      throw Error("a visitor stopped the search");
    }
  }

  std::optional<Bytes> give_away() override {
    const auto prefix = search_.give_away();
    if (prefix) {
      give_away(*prefix);
    }
    return prefix ? std::optional(to_unit(*prefix)) : std::nullopt;
  }

  [[nodiscard]] Tally tally() const override {
    return {std::max(tally_.count, found_.count), std::max(tally_.share, found_.share)};
  }
  void show_progress(const Tally& total) override {
    if (watch_.show_progress) {
      watch_.show_progress(total);
    }
  }
  [[nodiscard]] std::uint64_t regions_visited() const { return tally_.count; }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }

 private:
  [[nodiscard]] Needs needs() const override { return visitor_.needs(); }
  void begin_run(const Prefix& prefix) override { visitor_.begin_run(prefix); }
  void give_away(const Prefix& gift) override { visitor_.give_away(gift); }
  void end_run() override { visitor_.end_run(); }

  Next enter(CellView& cell) override {
    const Next next = visitor_.enter(cell);
    tally_.share += next == Next::prune ? cell.share() : 0;
    return poll_before(next);
  }

  Next leaf(Region& region) override {
    ++tally_.count;
    tally_.share += region.share();
    return poll_before(visitor_.leaf(region));
  }

  Next wait_for(HeldBack held) override {
    found_ = {tally_.count + held.regions, tally_.share + held.share};
    return poll_before(visitor_.wait_for(held));
  }

  /// An exception is held back until the search has returned, so that the search can be used again.
  Next poll_before(Next next) {
    try {
      if (next != Next::stop && pool_.poll() && watch_.on_poll) {
        watch_.on_poll();
      }
      return next;
    } catch (...) {
      interruption_ = std::current_exception();
      return Next::stop;
    }
  }

  WorkPool& pool_;
  RegionSearch& search_;
  Visitor& visitor_;
  const SearchWatch& watch_;
  Tally tally_;
  Tally found_;  ///< with the regions that were last held back, so that progress shows those too
  std::exception_ptr interruption_;
  bool is_stopped_ = false;
};

void merge_visitors(const Team& ranks, Visitor& visitor) {
  const Visitor::Result own = ranks.together([&] { return visitor.result(); });
  const Parcels<std::byte> all = ranks.concatenate<std::byte>(own);
  ranks.together([&] {
    std::vector<Visitor::Result> results;
    for (auto next = all.items.begin(); const std::uint64_t count : all.counts) {
      next += std::ssize(results.emplace_back(next, next + static_cast<std::ptrdiff_t>(count)));
    }
    visitor.merge(results);
  });
}

}  // namespace

/// Stealing does the balancing, and this only lets all ranks start at once. The ranks and the work
/// are halved together, and a rank follows its own half. Neighbouring patterns thus go to one rank,
/// so that more edges have both ends there.
std::vector<Prefix> starting_part(RegionSearch& search, std::span<const Prefix> prefixes,
                                  std::size_t rank, std::size_t ranks) {
  if (ranks == 1 || prefixes.empty()) {
    return {prefixes.begin(), prefixes.end()};
  }
  if (prefixes.size() == 1) {
    const auto halves = search.halve(prefixes.front());
    return halves ? starting_part(search, *halves, rank, ranks)
                  : std::vector<Prefix>(rank == 0 ? 1 : 0, prefixes.front());
  }
  const std::size_t lower_ranks = ranks / 2;
  const std::size_t middle = std::max<std::size_t>(1, prefixes.size() * lower_ranks / ranks);
  return rank < lower_ranks ? starting_part(search, prefixes.first(middle), rank, lower_ranks)
                            : starting_part(search, prefixes.subspan(middle), rank - lower_ranks,
                                            ranks - lower_ranks);
}

SearchEffort search_in_parallel(const Job& job, RegionSearch& search,
                                std::span<const Prefix> prefixes, Visitor& visitor,
                                const SearchWatch& watch) {
  const Team& ranks = job.ranks();
  std::deque<Bytes> units;
  ranks.together([&] {
    std::ranges::transform(starting_part(search, prefixes, ranks.rank(), ranks.size()),
                           std::back_inserter(units), to_unit);
  });
  WorkPool pool(job);
  SearchWorker worker(pool, search, visitor, watch);
  bool is_stopped = false;
  try {
    pool.run(worker, std::move(units));
  } catch (const Error&) {
    is_stopped = ranks.any(worker.is_stopped());
    if (!is_stopped) {
      throw;
    }
  }
  merge_visitors(ranks, visitor);
  return {.regions = worker.regions_visited(),
          .steals = pool.steals(),
          .exact_decisions = search.exact_decisions(),
          .busy_seconds = pool.busy_seconds(),
          .is_stopped = is_stopped};
}

}  // namespace dualgraph
