// Those who do a job together: one thread, several threads, MPI processes, or threads in each of
// those. Each member is a rank, and all ranks run the same code.
//
// Every exchange here is collective: all ranks call it, in the same order. A rank that throws on
// its own would leave the others waiting, so whatever can fail on one rank goes inside `together`.
#pragma once

#include <cassert>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "parallel/mailbox.hpp"

namespace dualgraph {

/// What can travel as its bytes.
template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// Items sorted by rank: `counts[r]` of them go to rank r, or came from it.
template <Plain T>
struct Parcels {
  std::vector<T> items;
  std::vector<std::uint64_t> counts;
};

class Team {
 public:
  using Counts = std::span<const std::uint64_t>;
  enum class Reduction : std::uint8_t { sum, max };

  virtual ~Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  // A kind of team implements these. Counts are by rank, in items of `item_bytes`.

  [[nodiscard]] virtual std::uint64_t reduce(std::uint64_t value, Reduction reduction) const = 0;
  virtual void concatenate_bytes(std::span<const std::byte> own, std::span<std::byte> all,
                                 Counts counts, std::size_t item_bytes) const = 0;
  virtual void exchange_bytes(std::span<const std::byte> sent, Counts sent_counts,
                              std::span<std::byte> received, Counts received_counts,
                              std::size_t item_bytes) const = 0;
  /// Sends one count to each rank, and returns the one from each.
  [[nodiscard]] virtual std::vector<std::uint64_t> exchange_counts(Counts counts) const;
  /// Collective. No message of one mailbox arrives in another.
  [[nodiscard]] virtual std::unique_ptr<Mailbox> open_mailbox() const = 0;

  // Jobs tell the time and wait only through these, so that a simulated team has simulated time.
  [[nodiscard]] virtual double seconds() const;
  virtual void sleep(double duration) const;

  /// The team of each process's first thread, for that thread alone to use.
  [[nodiscard]] virtual const Team& processes() const { return *this; }
  /// Whether any thread of the process may use this team, one at a time.
  [[nodiscard]] virtual bool allows_threads() const { return true; }

  // The rest is built on those.

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// The threads of a process are consecutive ranks.
  [[nodiscard]] int threads() const { return size_ / processes().size(); }
  [[nodiscard]] bool is_first_thread() const { return rank_ % threads() == 0; }

  /// Runs `step` and returns its result. If it throws on any rank, all ranks throw an Error with
  /// the kind and the message of the lowest such rank's. A step must not throw before a collective
  /// call that other ranks make.
  template <std::invocable Step>
  auto together(Step&& step) const {
    if constexpr (std::is_void_v<std::invoke_result_t<Step>>) {
      std::exception_ptr failure;
      try {
        std::forward<Step>(step)();
      } catch (...) {
        failure = std::current_exception();
      }
      share_failure(failure);
    } else {
      std::optional<std::invoke_result_t<Step>> result;
      together([&] { result.emplace(std::forward<Step>(step)()); });
      return std::move(*result);
    }
  }

  /// The second half of `together`. `failure` is null on a rank that had none.
  void share_failure(const std::exception_ptr& failure) const;

  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const {
    return reduce(value, Reduction::sum);
  }
  [[nodiscard]] std::uint64_t max(std::uint64_t value) const {
    return reduce(value, Reduction::max);
  }
  /// Whether it holds on any rank.
  [[nodiscard]] bool any(bool condition) const { return max(condition ? 1 : 0) > 0; }
  void broadcast(std::string& text, int from = 0) const;

  /// One value from each rank, in the order of the ranks.
  template <Plain T>
  [[nodiscard]] std::vector<T> gather(const T& value) const {
    std::vector<T> all(size_);
    concatenate_bytes(std::as_bytes(std::span(&value, 1)), std::as_writable_bytes(std::span(all)),
                      std::vector<std::uint64_t>(size_, 1), sizeof(T));
    return all;
  }

  /// The items of all ranks, on every rank.
  template <Plain T>
  [[nodiscard]] Parcels<T> concatenate(std::span<const T> items) const {
    Parcels<T> all{{}, gather<std::uint64_t>(items.size())};
    make_room(all);
    concatenate_bytes(std::as_bytes(items), std::as_writable_bytes(std::span(all.items)),
                      all.counts, sizeof(T));
    return all;
  }

  /// Delivers every rank's parcels. The memory of `received` is reused.
  template <Plain T>
  void exchange(const Parcels<T>& sent, Parcels<T>& received) const {
    assert(std::ssize(sent.counts) == size_ && total(sent.counts) == sent.items.size());
    received.counts = exchange_counts(sent.counts);
    make_room(received);
    exchange_bytes(std::as_bytes(std::span(sent.items)), sent.counts,
                   std::as_writable_bytes(std::span(received.items)), received.counts, sizeof(T));
  }

 protected:
  Team(int rank, int size) : rank_(rank), size_(size) {}

  static std::uint64_t total(Counts counts) { return std::reduce(counts.begin(), counts.end()); }

  /// The consecutive parts of `bytes`, one for each count.
  template <class Byte>
  static std::vector<std::span<Byte>> parts_of(std::span<Byte> bytes, Counts counts,
                                               std::size_t item_bytes) {
    std::vector<std::span<Byte>> parts;
    for (const std::uint64_t count : counts) {
      parts.push_back(bytes.first(count * item_bytes));
      bytes = bytes.subspan(count * item_bytes);
    }
    return parts;
  }

 private:
  template <Plain T>
  void make_room(Parcels<T>& parcels) const {
    together([&] { parcels.items.resize(total(parcels.counts)); });
  }

  int rank_;
  int size_;
};

/// The team of one rank. Any thread may use it at any time.
const Team& solo_team();

}  // namespace dualgraph
