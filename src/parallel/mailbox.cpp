#include "parallel/mailbox.hpp"

#include <utility>

namespace dualgraph {
namespace {

bool is_complete(MPI_Request& request) {
  int complete = 0;
  check_mpi(MPI_Test(&request, &complete, MPI_STATUS_IGNORE));
  return complete != 0;
}

}  // namespace

void Mailbox::send(int to, int tag, Bytes body) {
  while (!sendings_.empty() && is_complete(sendings_.front().request)) {
    sendings_.pop_front();
  }
  Sending& sending = sendings_.emplace_back(Sending{.body = std::move(body)});
  // A synchronous send completes only when it is received, which `is_delivered` relies on.
  check_mpi(MPI_Issend(sending.body.data(), static_cast<int>(sending.body.size()), MPI_BYTE, to,
                       tag, ranks_.native(), &sending.request));
}

std::optional<Mailbox::Message> Mailbox::receive() {
  int has_come = 0;
  MPI_Status status;
  // Open MPI's probe looks before it reads the network, so a new message shows only the second
  // time.
  for (int attempt = 0; attempt < 2 && has_come == 0; ++attempt) {
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_.native(), &has_come, &status));
  }
  if (has_come == 0) {
    return std::nullopt;
  }
  int length = 0;
  check_mpi(MPI_Get_count(&status, MPI_BYTE, &length));
  Message message{status.MPI_SOURCE, status.MPI_TAG, Bytes(length)};
  check_mpi(MPI_Recv(message.body.data(), length, MPI_BYTE, message.from, message.tag,
                     ranks_.native(), MPI_STATUS_IGNORE));
  return message;
}

bool Mailbox::is_delivered() {
  sendings_.remove_if([](Sending& sending) { return is_complete(sending.request); });
  return sendings_.empty();
}

void Mailbox::arrive() {
  check_mpi(MPI_Ibarrier(ranks_.native(), &barrier_));
}

bool Mailbox::has_all_arrived() {
  return is_complete(barrier_);
}

}  // namespace dualgraph
