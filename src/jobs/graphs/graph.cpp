#include "dualgraph/graph.hpp"

#include "results/graph_rows.hpp"

namespace dualgraph {

Graph::Graph(const Datasets& datasets) : reader_(std::make_shared<GraphReader>(datasets)) {}

const Problem& Graph::problem() const& {
  return reader_->problem();
}

std::uint64_t Graph::regions() const {
  return reader_->header().regions;
}

std::optional<std::uint64_t> Graph::edges() const {
  const bool has_edges = edge_mode() != EdgeMode::none && !shard();
  return has_edges ? std::optional(reader_->header().edges) : std::nullopt;
}

EdgeMode Graph::edge_mode() const {
  return reader_->header().edge_mode;
}

bool Graph::is_complete() const {
  return reader_->header().complete;
}

bool Graph::is_compact() const {
  return reader_->header().is_compact;
}

std::optional<Shard> Graph::shard() const {
  return reader_->header().shard;
}

Datasets Graph::datasets() const {
  return reader_->root();
}

std::string Graph::sign_vector(std::uint64_t region) const {
  return to_text(pattern_of(*reader_, region), problem().network.bits());
}

}  // namespace dualgraph
