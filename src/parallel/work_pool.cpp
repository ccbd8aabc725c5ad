#include "parallel/work_pool.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace dualgraph {
namespace {

// In seconds.
constexpr double poll_interval = 250e-6;
constexpr double shortest_back_off = 10e-6;
/// Refusals, receipts and barriers wait for idle ranks, so those must read their messages as often
/// as busy ones.
constexpr double longest_back_off = poll_interval;

constexpr int most_children = 16;

/// Unwinds a worker because another has failed.
struct Interruption : std::exception {};

}  // namespace

WorkPool::WorkPool(const Job& job)
    : job_(job),
      ranks_(job.ranks()),
      mailbox_(ranks_.open_mailbox()),
      random_(ranks_.rank() + 1),
      tallies_(std::clamp(ranks_.size() - first_child(), 0, most_children)) {}

int WorkPool::parent() const {
  return (ranks_.rank() - 1) / most_children;
}

int WorkPool::first_child() const {
  return ranks_.rank() * most_children + 1;
}

void WorkPool::run(Worker& worker, std::deque<Bytes> own_units) {
  worker_ = &worker;
  units_ = std::move(own_units);
  while (debt_ != Debt::none || !mailbox_->has_all_arrived()) {
    if (units_.empty()) {
      pay_debt();
      ask_for_work();
      guard([&] { report_progress(); });
      back_off();
    } else {
      run_next_unit();
    }
    read_mail();
  }
  drain_mail();
  ranks_.share_failure(failure_);
}

void WorkPool::poll_now() {
  read_mail();
  if (is_stopped_) {
    throw Interruption();
  }
  report_progress();
  next_poll_ = ranks_.seconds() + poll_interval;
  job_.check_stop();
}

void WorkPool::run_next_unit() {
  const Bytes unit = std::move(units_.front());
  units_.pop_front();
  const double start = ranks_.seconds();
  is_running_unit_ = true;
  guard([&] { worker_->run(unit); });
  is_running_unit_ = false;
  busy_ += ranks_.seconds() - start;
  back_off_ = 0;
}

/// After a failure every rank drops its work, so the job ends in the usual way.
template <class Step>
void WorkPool::guard(const Step& step) {
  try {
    step();
  } catch (...) {
    if (is_stopped_) {
      return;
    }
    failure_ = std::current_exception();
    stop_working();
  }
}

/// Each rank passes a stop on once, unless the work is done everywhere.
void WorkPool::stop_working() {
  units_.clear();
  if (std::exchange(is_stopped_, true) || is_draining_) {
    return;
  }
  if (!ranks_.is_root()) {
    mailbox_->send(parent(), Tag::stop, {});
  }
  for (int child = 0; child < std::ssize(tallies_); ++child) {
    mailbox_->send(first_child() + child, Tag::stop, {});
  }
}

void WorkPool::read_mail() {
  while (auto message = mailbox_->receive()) {
    switch (static_cast<Tag>(message->tag)) {
      case Tag::request:
        answer_request(message->from);
        break;
      case Tag::gift:
        accept_gift(std::move(*message));
        break;
      case Tag::refusal:
        is_asking_ = false;
        break;
      case Tag::receipt:
        --awaited_receipts_;
        break;
      case Tag::report:
        std::memcpy(&tallies_[message->from - first_child()], message->body.data(), sizeof(Tally));
        break;
      case Tag::stop:
        stop_working();
        break;
    }
  }
}

void WorkPool::answer_request(int thief) {
  std::optional<Bytes> unit;
  // A rank keeps the unit that it is about to start, or two could pass it to and fro for ever.
  if (units_.size() > (is_running_unit_ ? 0 : 1)) {
    unit = std::move(units_.back());
    units_.pop_back();
  } else if (is_running_unit_ && !is_stopped_) {
    guard([&] { unit = worker_->give_away(); });
  }
  if (unit) {
    ++awaited_receipts_;
    mailbox_->send(thief, Tag::gift, std::move(*unit));
  } else {
    mailbox_->send(thief, Tag::refusal, {});
  }
}

void WorkPool::accept_gift(Mailbox::Message message) {
  is_asking_ = false;
  ++steals_;
  if (!is_stopped_) {
    units_.push_back(std::move(message.body));
  }
  if (debt_ == Debt::none) {
    debt_ = Debt::to_victim;
    creditor_ = message.from;
  } else {
    mailbox_->send(message.from, Tag::receipt, {});
  }
}

void WorkPool::pay_debt() {
  if (awaited_receipts_ > 0) {
    return;
  }
  if (debt_ == Debt::to_barrier) {
    mailbox_->arrive();
  } else if (debt_ == Debt::to_victim) {
    mailbox_->send(creditor_, Tag::receipt, {});
  }
  debt_ = Debt::none;
}

void WorkPool::ask_for_work() {
  if (is_asking_ || is_stopped_ || ranks_.size() == 1) {
    return;
  }
  const int distance = std::uniform_int_distribution(1, ranks_.size() - 1)(random_);
  mailbox_->send((ranks_.rank() + distance) % ranks_.size(), Tag::request, {});
  is_asking_ = true;
}

void WorkPool::report_progress() {
  const double now = ranks_.seconds();
  if (now < next_report_ || is_stopped_) {
    return;
  }
  next_report_ = now + report_interval;
  Tally tally = worker_->tally();
  for (const Tally& below : tallies_) {
    tally.count += below.count;
    tally.share += below.share;
  }
  if (ranks_.is_root()) {
    worker_->show_progress(tally);
  } else {
    const auto bytes = std::as_bytes(std::span(&tally, 1));
    mailbox_->send(parent(), Tag::report, Bytes(bytes.begin(), bytes.end()));
  }
}

/// Sleeps, for longer each time, so that an idle rank leaves its core to the busy ones.
void WorkPool::back_off() {
  back_off_ = std::clamp(back_off_ + back_off_ / 4, shortest_back_off, longest_back_off);
  ranks_.sleep(back_off_);
}

/// The work is done, but requests, reports and stops may be under way. Only refusals are sent from
/// here on, and a rank arrives only when it has had its own, so the barrier leaves no message
/// unread.
void WorkPool::drain_mail() {
  is_draining_ = true;
  const auto serve_until = [&](const auto& is_done) {
    for (back_off_ = 0; !is_done(); read_mail()) {
      back_off();
    }
  };
  serve_until([&] { return !is_asking_ && mailbox_->is_delivered(); });
  mailbox_->arrive();
  serve_until([&] { return mailbox_->has_all_arrived() && mailbox_->is_delivered(); });
}

}  // namespace dualgraph
