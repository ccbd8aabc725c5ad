#include "graph/rows.hpp"
#include "jobs/shards/shard_file.hpp"
#include "parallel/delivery.hpp"
#include "parallel/stopwatch.hpp"
#include "region/region.hpp"

namespace dualgraph {
namespace {

/// Regions lie in the order of their patterns, and runs and jumps in that of the ranks.
class ShardWriter {
 public:
  ShardWriter(const DistributedGraph& graph, ResultWriter& writer, const GraphHeader& header,
              const Problem& problem, std::uint64_t first_jump)
      : graph_(graph),
        writer_(writer),
        header_(header),
        witness_bytes_(header.has_witnesses ? sizeof(double) * problem.domain.inputs() : 0),
        region_(problem.network, problem.domain),
        next_jump_(first_jump) {}

  void run(const Job& job) {
    const Team& ranks = graph_.ranks();
    const Stopwatch watch(ranks);
    for (std::uint64_t written = 0; !walk_.is_done_everywhere();) {
      ranks.together([&] { fill_batch(job); });
      write_batch();
      written += ranks.sum(rows_in(batch_.rows));
      ranks.together([&] {
        job.report({"writing", "regions", graph_.regions(), watch.seconds(),
                    static_cast<double>(written) / static_cast<double>(graph_.regions())});
      });
    }
    writer_.write("shard/runs", place_rows(ranks, runs_.size()),
                  Values(NumberType::uint64, runs_.data(), runs_.size() * ShardRun::columns));
  }

 private:
  struct Batch {
    std::vector<RowRange> rows;
    RowRange jump_rows;
    std::vector<std::uint8_t> patterns;
    std::vector<std::uint8_t> flips;
    std::vector<std::uint8_t> jumps;
    std::vector<double> witnesses;
  };

  void fill_batch(const Job& job) {
    batch_ = {};
    batch_.jump_rows.first = next_jump_;
    const std::size_t most_rows = graph_.round_rows(witness_bytes_);
    for (std::size_t row = 0; row + batch_.jump_rows.count < most_rows && !walk_.is_done();
         ++row, walk_.advance()) {
      if (walk_.starts_run()) {
        runs_.push_back({.regions = {walk_.id(), walk_.run().regions}, .jumps = {next_jump_, 0}});
      }
      if (walk_.starts_run() || row == 0) {
        batch_.rows.push_back({walk_.id(), 0});
      }
      ++batch_.rows.back().count;
      append(walk_.pattern(), batch_.patterns, runs_.back().patterns_checksum);
      if (header_.edge_mode == EdgeMode::exact) {
        add_neighbours(runs_.back());
      }
      if (header_.has_witnesses) {
        job.check_stop();
        add_witness(runs_.back());
      }
    }
  }

  void add_neighbours(ShardRun& run) {
    const std::size_t words = graph_.store().words();
    walk_.read_neighbours(neighbours_);
    mask_.assign(words, 0);
    for (const std::uint32_t neuron : neighbours_.flips) {
      flip(mask_, neuron);
    }
    append(mask_, batch_.flips, run.flips_checksum);
    for (SignView rest = neighbours_.patterns; !rest.empty(); rest = rest.subspan(words)) {
      append(walk_.pattern(), batch_.jumps, run.jumps_checksum);
      append(rest.first(words), batch_.jumps, run.jumps_checksum);
      ++run.jumps.count;
      ++batch_.jump_rows.count;
      ++next_jump_;
    }
  }

  void add_witness(ShardRun& run) {
    const std::vector<double> point = region_.move_to(walk_.pattern()).interior_point();
    batch_.witnesses.insert(batch_.witnesses.end(), point.begin(), point.end());
    add_to_checksum(run.witnesses_checksum, std::as_bytes(std::span(point)));
  }

  void append(SignView bits, std::vector<std::uint8_t>& bytes, std::uint64_t& checksum) const {
    append_packed(bits, graph_.store().neurons(), bytes);
    add_to_checksum(checksum,
                    std::as_bytes(std::span(bytes).last(bytes_for(graph_.store().neurons()))));
  }

  void write_batch() {
    writer_.write("regions/nsv", batch_.rows, batch_.patterns);
    if (header_.edge_mode == EdgeMode::exact) {
      writer_.write("shard/flips", batch_.rows, batch_.flips);
      writer_.write("shard/jumps", batch_.jump_rows, batch_.jumps);
    }
    if (header_.has_witnesses) {
      writer_.write("regions/witness", batch_.rows, batch_.witnesses);
    }
  }

  const DistributedGraph& graph_;
  ResultWriter& writer_;
  const GraphHeader& header_;
  std::size_t witness_bytes_;
  Region region_;
  RegionWalk walk_{graph_};
  std::uint64_t next_jump_;
  Neighbours neighbours_;
  SignVector mask_;
  Batch batch_;
  std::vector<ShardRun> runs_;
};

}  // namespace

void write_shard(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                 const GraphHeader& header, ShardOrigin origin, const Problem& problem) {
  const Team& ranks = graph.ranks();
  const JumpRows jumps = place_jumps(graph);
  const std::uint64_t flips = header.edge_mode == EdgeMode::exact ? graph.regions() : 0;
  const std::size_t width = bytes_for(graph.store().neurons());
  begin_graph(writer, problem, header, [&](Schema& root) {
    Schema& group = root["shard"];
    group.set_count("reference_method", origin.method == Method::reference ? 1 : 0);
    group.set_count("split", origin.split);
    if (origin.is_compact) {
      group.set_count("compact", 1);
    }
    group.reserve("runs", NumberType::uint64, {graph.run_count(), ShardRun::columns});
    group.reserve("flips", NumberType::uint8, {flips, width});
    group.reserve("jumps", NumberType::uint8, {jumps.total, 2 * width});
  });
  ShardWriter(graph, writer, header, problem, place_rows(ranks, jumps.own).first).run(job);
}

}  // namespace dualgraph
