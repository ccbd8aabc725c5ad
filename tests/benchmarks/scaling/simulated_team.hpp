// The real MpiTeam on SimGrid's SMPI, which runs all ranks in turn on one thread. The processor
// time that a rank takes between two calls passes in simulated time before the second.
#pragma once

#include <cstdint>
#include <simgrid/s4u/Barrier.hpp>
#include <utility>
#include <vector>

#include "mpi/mpi_team.hpp"

namespace dualgraph::testing {

/// What one rank has done so far.
struct Usage {
  double computing_seconds = 0;
  std::uint64_t collectives = 0;
  std::uint64_t letters = 0;  ///< the messages that its mailboxes have received
  std::uint64_t parcels = 0;  ///< those that it has sent to others in exchanges
  std::uint64_t parcel_bytes = 0;
};

/// At 1,024 ranks, SMPI takes seconds to play one reduction or one exchange of counts, and a run
/// has thousands. Their messages are the same every time, so each is played once. After that, the
/// ranks meet here for the values, and leave as long after the last arrival as that first one took.
struct MeetingPlace {
  explicit MeetingPlace(int ranks) : barrier(simgrid::s4u::Barrier::create(ranks)), offers(ranks) {}

  simgrid::s4u::BarrierPtr barrier;
  std::vector<Team::Counts> offers;
};

class SimulatedTeam final : public Team {
 public:
  /// Collective, with the same `place` on all ranks. Both arguments must outlive this team.
  SimulatedTeam(const MpiTeam& mpi, MeetingPlace& place);

  [[nodiscard]] std::uint64_t reduce(std::uint64_t value, Reduction reduction) const override;
  void concatenate_bytes(std::span<const std::byte> own, std::span<std::byte> all, Counts counts,
                         std::size_t item_bytes) const override;
  void exchange_bytes(std::span<const std::byte> sent, Counts sent_counts,
                      std::span<std::byte> received, Counts received_counts,
                      std::size_t item_bytes) const override;
  [[nodiscard]] std::vector<std::uint64_t> exchange_counts(Counts counts) const override;
  [[nodiscard]] std::unique_ptr<Mailbox> open_mailbox() const override;

  /// The search asks at every region, so this does not call the simulator as MPI_Wtime would.
  [[nodiscard]] double seconds() const override { return Team::seconds() + clock_offset_; }
  void sleep(double duration) const override;

  /// Returns what was used since the last call.
  Usage take_usage() const { return std::exchange(usage_, {}); }

 private:
  class Call;
  class SimulatedMailbox;

  void resume() const;
  [[nodiscard]] std::vector<std::uint64_t> meet(Counts offer, int column, double duration) const;

  const MpiTeam& mpi_;
  MeetingPlace& place_;
  double reduce_seconds_ = 0;
  double exchange_counts_seconds_ = 0;
  mutable Usage usage_;
  mutable double clock_offset_ = 0;
  mutable double resumed_at_ = 0;  ///< in processor time
};

}  // namespace dualgraph::testing
