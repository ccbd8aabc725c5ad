// The group /shard, which a shard has beyond a graph file, as docs/files.md describes it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/row_range.hpp"
#include "dualgraph/error.hpp"
#include "graph/distributed_graph.hpp"
#include "jobs/build/graph_schema.hpp"
#include "results/format.hpp"

namespace dualgraph {

/// A CRC-32 that is continued over more values.
void add_to_checksum(std::uint64_t& checksum, std::span<const std::byte> bytes);

/// A row of /shard/runs: regions that are consecutive in the whole graph too. A jump is an edge
/// whose ends differ in more than one bit.
struct ShardRun {
  static constexpr std::size_t columns = 8;

  RowRange regions;
  RowRange jumps;
  std::uint64_t patterns_checksum = 0;
  std::uint64_t flips_checksum = 0;
  std::uint64_t jumps_checksum = 0;
  std::uint64_t witnesses_checksum = 0;
};
static_assert(sizeof(ShardRun) == ShardRun::columns * sizeof(std::uint64_t));

/// What shards must share to fit together, besides that which any graph file records.
struct ShardOrigin {
  Method method = Method::automatic;
  std::uint64_t split = 0;  ///< the checksum of a ShardSplit
  bool is_compact = false;  ///< asks the merge for that form; the shards may differ in this
};

/// Collective. Begins the file and writes all its rows, as write_graph does, but leaves the far
/// ends of the edges as patterns.
void write_shard(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                 const GraphHeader& header, ShardOrigin origin, const Problem& problem);

/// A run's rows of one dataset, in blocks. The last block is given only if the checksum is right.
/// The dataset must outlive this.
template <class T>
class CheckedBlocks {
 public:
  CheckedBlocks(const Datasets& dataset, RowRange rows, std::uint64_t checksum)
      : dataset_(dataset), width_(dataset_.shape(2)[1]), rest_(rows), expected_(checksum) {}

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] RowRange rest() const { return rest_; }

  std::vector<T> next() {
    constexpr std::size_t block_bytes = 1 << 20;
    const std::uint64_t rows =
        std::min<std::uint64_t>(rest_.count, 1 + block_bytes / (1 + width_ * sizeof(T)));
    std::vector<T> block = dataset_.read<T>({rest_.first, rows});
    rest_ = {rest_.first + rows, rest_.count - rows};
    add_to_checksum(checksum_, std::as_bytes(std::span(block)));
    if (rest_.count == 0 && checksum_ != expected_) {
      throw InputError(dataset_.path() + " fails its checksum");
    }
    return block;
  }

 private:
  const Datasets& dataset_;
  std::size_t width_;
  RowRange rest_;
  std::uint64_t expected_;
  std::uint64_t checksum_ = 0;
};

/// Reads, on one rank, a file that GraphReader has found to be a shard. Errors do not name it.
class ShardFile {
 public:
  explicit ShardFile(Datasets file);

  [[nodiscard]] ShardOrigin origin() const;
  /// Throws unless the runs hold each region once. They are written last, so this also detects an
  /// unfinished shard.
  [[nodiscard]] std::vector<ShardRun> runs() const;

  /// Adds the regions and their neighbours as one run.
  void load(const ShardRun& run, RegionStore& store) const;
  [[nodiscard]] CheckedBlocks<double> witnesses(const ShardRun& run) const;

 private:
  Datasets file_;
  // Opening a dataset takes longer than reading a short run.
  Datasets patterns_;
  Datasets flips_;
  Datasets jumps_;
  std::optional<Datasets> witnesses_;
  bool has_flips_;
};

}  // namespace dualgraph
