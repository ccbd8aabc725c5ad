#include "simulated_team.hpp"

#include <simgrid/actor.h>
#include <simgrid/engine.h>

#include <algorithm>
#include <ctime>

namespace dualgraph::testing {
namespace {

/// What any call costs, such as a look into an empty mailbox.
constexpr double call_seconds = 0.5e-6;
/// By default, Linux lets a thread oversleep by this much.
constexpr double timer_slack = 50e-6;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

/// Other ranks run only while one of these lives.
class SimulatedTeam::Call {
 public:
  explicit Call(const SimulatedTeam& team, double idle_seconds = 0) : team_(team) {
    const double computed = thread_seconds() - team.resumed_at_;
    team.usage_.computing_seconds += computed;
    sg_actor_sleep_for(computed + call_seconds + idle_seconds);
  }
  ~Call() { team_.resume(); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  const SimulatedTeam& team_;
};

/// The MPI_Ibarrier of SMPI 3.32 lets a rank pass once rank 0 has arrived, which would end the
/// search early. So the barrier is made of messages: in step k a rank signals the one 2^k after it,
/// and waits for the one 2^k before. As in a real MPI, it advances only when it is tested.
class SimulatedTeam::SimulatedMailbox final : public Mailbox {
 public:
  explicit SimulatedMailbox(const SimulatedTeam& team)
      : team_(team), mail_(team.mpi_.open_mailbox()), signals_(team.mpi_.native()) {}

  ~SimulatedMailbox() override {
    const Call call(team_);
    for (MPI_Request& request : sent_) {
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    mail_.reset();
  }

  void send(int to, int tag, Bytes body) override {
    const Call call(team_);
    mail_->send(to, tag, std::move(body));
  }

  std::optional<Message> receive() override {
    const Call call(team_);
    std::optional<Message> message = mail_->receive();
    team_.usage_.letters += message ? 1 : 0;
    return message;
  }

  bool is_delivered() override {
    const Call call(team_);
    return mail_->is_delivered();
  }

  void arrive() override {
    const Call call(team_);
    distance_ = 1;
    start_step();
  }

  bool has_all_arrived() override {
    const Call call(team_);
    while (distance_ < team_.size()) {
      int has_come = 0;
      MPI_Test(&signal_, &has_come, MPI_STATUS_IGNORE);
      if (has_come == 0) {
        return false;
      }
      distance_ *= 2;
      start_step();
    }
    return true;
  }

 private:
  void start_step() {
    const int size = team_.size();
    if (distance_ < size) {
      MPI_Irecv(nullptr, 0, MPI_BYTE, (team_.rank() + size - distance_) % size, 0,
                signals_.native(), &signal_);
      MPI_Isend(nullptr, 0, MPI_BYTE, (team_.rank() + distance_) % size, 0, signals_.native(),
                &sent_.emplace_back());
    }
  }

  const SimulatedTeam& team_;
  std::unique_ptr<Mailbox> mail_;
  MpiTeam signals_;
  MPI_Request signal_ = MPI_REQUEST_NULL;
  std::vector<MPI_Request> sent_;
  int distance_ = 0;
};

SimulatedTeam::SimulatedTeam(const MpiTeam& mpi, MeetingPlace& place)
    : Team(mpi.rank(), mpi.size()), mpi_(mpi), place_(place) {
  const auto duration_of = [&](const auto& collective) {
    place.barrier->wait();
    const double start = simgrid_get_clock();
    collective();
    place.barrier->wait();
    return simgrid_get_clock() - start;
  };
  reduce_seconds_ = duration_of([&] { return mpi.sum(0); });
  exchange_counts_seconds_ =
      duration_of([&] { return mpi.exchange_counts(std::vector<std::uint64_t>(size())); });
  resume();
}

/// Returns one column of the offers of all ranks.
std::vector<std::uint64_t> SimulatedTeam::meet(Counts offer, int column, double duration) const {
  ++usage_.collectives;
  place_.offers[rank()] = offer;
  place_.barrier->wait();
  std::vector<std::uint64_t> taken(size());
  std::ranges::transform(place_.offers, taken.begin(), [&](Counts other) { return other[column]; });
  // No time passes until all have read, so none leaves too early.
  sg_actor_sleep_for(std::max(duration, call_seconds));
  return taken;
}

void SimulatedTeam::resume() const {
  // glibc tidies up freed memory at the next large allocation. The simulator frees much, and the
  // first rank to allocate would be charged milliseconds for it.
  constexpr std::size_t large_bytes = 4096;
  void* volatile const large = ::operator new(large_bytes);
  ::operator delete(large);
  resumed_at_ = thread_seconds();
  clock_offset_ = simgrid_get_clock() - Team::seconds();
}

void SimulatedTeam::sleep(double duration) const {
  const Call call(*this, duration + timer_slack);
}

std::uint64_t SimulatedTeam::reduce(std::uint64_t value, Reduction reduction) const {
  const Call call(*this);
  const std::vector<std::uint64_t> values = meet({&value, 1}, 0, reduce_seconds_);
  return reduction == Reduction::sum ? total(values) : std::ranges::max(values);
}

void SimulatedTeam::concatenate_bytes(std::span<const std::byte> own, std::span<std::byte> all,
                                      Counts counts, std::size_t item_bytes) const {
  const Call call(*this);
  ++usage_.collectives;
  mpi_.concatenate_bytes(own, all, counts, item_bytes);
}

void SimulatedTeam::exchange_bytes(std::span<const std::byte> sent, Counts sent_counts,
                                   std::span<std::byte> received, Counts received_counts,
                                   std::size_t item_bytes) const {
  const Call call(*this);
  for (int other = 0; other < size(); ++other) {
    if (other != rank() && sent_counts[other] > 0) {
      ++usage_.parcels;
      usage_.parcel_bytes += sent_counts[other] * item_bytes;
    }
  }
  mpi_.exchange_bytes(sent, sent_counts, received, received_counts, item_bytes);
}

std::vector<std::uint64_t> SimulatedTeam::exchange_counts(Counts counts) const {
  const Call call(*this);
  return meet(counts, rank(), exchange_counts_seconds_);
}

std::unique_ptr<Mailbox> SimulatedTeam::open_mailbox() const {
  const Call call(*this);
  return std::make_unique<SimulatedMailbox>(*this);
}

}  // namespace dualgraph::testing
