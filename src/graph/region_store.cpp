#include "graph/region_store.hpp"

#include "dualgraph/error.hpp"

namespace dualgraph {

void RegionStore::add(SignView pattern) {
  if (!is_in_run_) {
    runs_.push_back({.first_index = size_, .log_offset = log_.size()});
    is_in_run_ = true;
  } else if (!precedes(patterns()[size_ - 1], pattern)) {
    throw Error("the search gave the region " + to_text(pattern, neurons_) + " out of order");
  }
  patterns_.append(pattern);
  ++size_;
  ++runs_.back().regions;
}

void RegionStore::add(SignView pattern, const Neighbours& neighbours) {
  add(pattern);
  log_.append(pattern, neighbours);
  runs_.back().edges += edge_count(neighbours, words());
}

void RegionStore::add_run(SignView patterns, std::span<const std::uint8_t> records,
                          std::uint64_t edges) {
  runs_.push_back({size_, log_.size(), patterns.size() / words(), edges});
  patterns_.append(patterns);
  log_.append_records(records);
  size_ += runs_.back().regions;
  end_run();
}

void RegionStore::drop_pages() const {
  if (budget_ != nullptr) {
    budget_->drop_pages();
  }
}

}  // namespace dualgraph
