// Work stealing without a master. An idle rank asks a random other, which answers when it next
// polls: with a unit from its queue, a part of the unit in hand, or a refusal. See Blumofe and
// Leiserson, "Scheduling multithreaded computations by work stealing", Journal of the ACM 46
// (1999).
//
// The end is detected as in Dijkstra and Scholten, "Termination detection for diffusing
// computations", Information Processing Letters 11 (1980). A thief owes its victim a receipt, which
// it sends once it is idle and has the receipts for its own gifts; a rank that is already in debt
// sends it at once, so debts form trees. Each rank starts as the root of one, and pays that first
// debt by arriving at a barrier.
//
// Progress and stops travel along a fixed tree below rank 0, so that no rank hears from all.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "parallel/job.hpp"

namespace dualgraph {

/// How much is done: a number of results, and their part of the whole job.
struct Tally {
  std::uint64_t count = 0;
  double share = 0;
};

class Worker {
 public:
  virtual ~Worker() = default;

  /// Does one unit, calling `WorkPool::poll` often and letting its exceptions pass.
  virtual void run(const Bytes& unit) = 0;
  /// Called within `poll`: takes a part out of the unit in hand, if it has one to spare.
  virtual std::optional<Bytes> give_away() = 0;
  /// What this rank has done so far.
  [[nodiscard]] virtual Tally tally() const = 0;
  /// Called on rank 0 a few times a second, with the latest sum over all ranks.
  virtual void show_progress(const Tally& total) = 0;
};

/// Serves one job.
class WorkPool {
 public:
  /// Collective.
  explicit WorkPool(const Job& job);

  /// Collective. Returns when the units of all ranks are done. If a worker throws or the job is
  /// stopped, the others end at their next poll, and all ranks throw as in `Team::together`.
  void run(Worker& worker, std::deque<Bytes> own_units);

  /// Costs a look at the clock, unless it is time to answer the other ranks. Says whether it was.
  bool poll() {
    const bool is_time = ranks_.seconds() >= next_poll_;
    if (is_time) {
      poll_now();
    }
    return is_time;
  }

  /// Units that this rank took from others.
  [[nodiscard]] std::uint64_t steals() const { return steals_; }
  [[nodiscard]] double busy_seconds() const { return busy_; }

 private:
  enum Tag : std::uint8_t { request, gift, refusal, receipt, report, stop };
  enum class Debt : std::uint8_t { to_barrier, to_victim, none };

  void poll_now();
  void run_next_unit();
  template <class Step>
  void guard(const Step& step);
  void stop_working();
  [[nodiscard]] int parent() const;
  [[nodiscard]] int first_child() const;
  void read_mail();
  void answer_request(int thief);
  void accept_gift(Mailbox::Message message);
  void pay_debt();
  void ask_for_work();
  void report_progress();
  void back_off();
  void drain_mail();

  const Job& job_;
  const Team& ranks_;
  std::unique_ptr<Mailbox> mailbox_;
  Worker* worker_ = nullptr;
  std::deque<Bytes> units_;
  bool is_running_unit_ = false;
  bool is_asking_ = false;
  bool is_stopped_ = false;
  bool is_draining_ = false;
  std::exception_ptr failure_;

  Debt debt_ = Debt::to_barrier;
  int creditor_ = 0;
  std::uint64_t awaited_receipts_ = 0;

  std::minstd_rand random_;
  double next_poll_ = 0;
  double next_report_ = 0;
  double back_off_ = 0;
  std::vector<Tally> tallies_;  ///< of each child, with all ranks below it
  std::uint64_t steals_ = 0;
  double busy_ = 0;
};

}  // namespace dualgraph
