#include "jobs/shards/shard_file.hpp"

#include <utility>

#include "core/checksum.hpp"

namespace dualgraph {
namespace {

/// A run's rows of packed bits, one after another.
class PackedRows {
 public:
  PackedRows(const CheckedBlocks<std::uint8_t>& blocks, std::size_t width) : blocks_(blocks) {
    if (blocks_.width() != width) {
      throw InputError("its rows have the wrong width for its network");
    }
    load();
  }

  /// Empty after the last.
  [[nodiscard]] std::span<const std::uint8_t> row() const {
    return std::span(block_).subspan(offset_, is_done() ? 0 : blocks_.width());
  }
  [[nodiscard]] bool is_done() const { return offset_ == block_.size(); }

  void advance() {
    offset_ += row().size();
    load();
  }

 private:
  void load() {
    if (is_done() && blocks_.rest().count > 0) {
      block_ = blocks_.next();
      offset_ = 0;
    }
  }

  CheckedBlocks<std::uint8_t> blocks_;
  std::vector<std::uint8_t> block_;
  std::size_t offset_ = 0;
};

}  // namespace

void add_to_checksum(std::uint64_t& checksum, std::span<const std::byte> bytes) {
  checksum = crc32_of(bytes, static_cast<std::uint32_t>(checksum));
}

ShardFile::ShardFile(Datasets file)
    : file_(std::move(file)),
      patterns_(file_["regions/nsv"]),
      flips_(file_["shard/flips"]),
      jumps_(file_["shard/jumps"]),
      has_flips_(file_.text("edge_mode") == name_of(EdgeMode::exact)) {
  if (file_["regions"].has("witness")) {
    witnesses_.emplace(file_["regions/witness"]);
  }
}

ShardOrigin ShardFile::origin() const {
  const Datasets group = file_["shard"];
  return {group.count("reference_method") == 0 ? Method::automatic : Method::reference,
          group.count("split"), group.has_attribute("compact") && group.count("compact") != 0};
}

std::vector<ShardRun> ShardFile::runs() const {
  const auto table = file_["shard/runs"].read<std::uint64_t>();
  std::vector<ShardRun> runs(table.size() / ShardRun::columns);
  std::ranges::copy(std::as_bytes(std::span(table)).first(runs.size() * sizeof(ShardRun)),
                    std::as_writable_bytes(std::span(runs)).begin());
  std::ranges::sort(runs, {}, [](const ShardRun& run) { return run.regions.first; });
  std::uint64_t regions = 0;
  std::uint64_t jumps = 0;
  bool are_consecutive = true;
  for (const ShardRun& run : runs) {
    are_consecutive = are_consecutive && run.regions.first == regions && run.regions.count > 0;
    regions += run.regions.count;
    jumps += run.jumps.count;
  }
  if (!are_consecutive || regions != patterns_.shape(2)[0] || jumps != jumps_.shape(2)[0]) {
    throw InputError("/shard/runs does not account for its rows");
  }
  return runs;
}

void ShardFile::load(const ShardRun& run, RegionStore& store) const {
  const std::size_t width = bytes_for(store.neurons());
  PackedRows patterns({patterns_, run.regions, run.patterns_checksum}, width);
  PackedRows flips({flips_, has_flips_ ? run.regions : RowRange(), run.flips_checksum}, width);
  PackedRows jumps({jumps_, run.jumps, run.jumps_checksum}, 2 * width);
  SignVector pattern(store.words());
  Neighbours neighbours;
  for (std::uint64_t row = 0; row < run.regions.count; ++row, patterns.advance(), flips.advance()) {
    neighbours.clear();
    unpack(flips.row(), pattern);
    list_set_bits(pattern, neighbours.flips);
    for (; !jumps.is_done() && std::ranges::equal(jumps.row().first(width), patterns.row());
         jumps.advance()) {
      unpack(jumps.row().last(width), pattern);
      neighbours.patterns.insert(neighbours.patterns.end(), pattern.begin(), pattern.end());
    }
    unpack(patterns.row(), pattern);
    store.add(pattern, neighbours);
  }
  store.end_run();
  if (!jumps.is_done()) {
    throw InputError("/shard/jumps has an edge from a region that is not listed");
  }
}

CheckedBlocks<double> ShardFile::witnesses(const ShardRun& run) const {
  return {witnesses_.value(), run.regions, run.witnesses_checksum};
}

}  // namespace dualgraph
