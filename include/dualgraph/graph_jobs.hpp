// The jobs that make and check a whole graph. Options have the meaning that the manual gives for
// the commands of the same names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/graph.hpp"

namespace dualgraph {

struct GraphOptions {
  EdgeMode edges = EdgeMode::exact;
  Method method = Method::automatic;
  std::optional<Shard> shard = {};  ///< find only its regions, for `merge`
  bool count_only = false;          ///< store nothing
  bool witnesses = false;           ///< store a point well inside each region
  bool measures = false;            ///< store each region's size and Jacobian norm
  bool force = false;               ///< start even a job that plainly cannot finish

  /// The folder in which finished work is saved, and from which it is taken up again. With one, a
  /// job that is stopped throws Stopped.
  std::optional<std::filesystem::path> checkpoint = {};
  double checkpoint_interval = 60;        ///< seconds
  std::optional<double> time_limit = {};  ///< seconds

  /// Bytes for each process, including all that it holds when the job starts, but not a store in
  /// memory. The default is its share of what Slurm or the cgroup allows.
  std::optional<std::uint64_t> memory = {};
  /// For what does not fit. The default is the checkpoint's folder, or else the output's.
  std::optional<std::filesystem::path> scratch = {};

  /// Several MPI ranks need a file, so that none holds the whole graph.
  Store store = {};

  /// Store a bit for each facet in place of the list of edges. A shard passes this on to `merge`.
  bool compact = false;

  /// Store each region's affine map, and its vertices if the box is bounded and has at most 6
  /// dimensions. A shard passes these two on to `merge`.
  bool geometry = false;
  bool half_spaces = false;  ///< store the geometry, and each region's irredundant half-spaces
  SliceMetric metric = SliceMetric::slice;  ///< of the measures
};

struct BuildResult : BuildSummary {
  std::size_t threads = 1;  ///< in each rank
  Datasets datasets;

  /// Throws Error unless it was stored in memory.
  [[nodiscard]] Graph graph() const { return Graph(datasets); }
};

BuildResult build(const Problem& problem, const GraphOptions& options, const Context& context);

struct EstimateOptions {
  std::uint64_t population = 4000;  ///< cells to follow; more narrow the intervals
  std::uint64_t seed = 0;

  // These describe the build that is estimated, as in GraphOptions.
  EdgeMode edges = EdgeMode::exact;
  bool compact = false;
  bool witnesses = false;
  bool measures = false;
  bool geometry = false;
  bool half_spaces = false;

  bool boundary = false;  ///< also estimate `find_boundary` on the network
  // These describe that boundary, as in BoundaryOptions.
  Winner winner = Winner::highest;
  std::optional<std::size_t> output_index = {};
  std::optional<double> level = {};
};

/// With an interval of about 95 %.
struct Guess {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct EstimateResult {
  Guess regions;
  /// With EdgeMode::hamming, only those of the exact edges that flip one bit.
  Guess edges;
  Guess core_seconds;  ///< the only figure, besides the advice, that depends on the machine
  Guess bytes;         ///< of the graph file, before any compression
  /// It stopped early at a size that nobody can build, and the real figures are larger still.
  bool is_lower_bound = false;

  // In bytes, summed over the ranks, each of which needs about 40 MB more.
  Guess build_memory = {};
  Guess analysis_memory = {};  ///< of `analyse_generalization`; 0 without exact edges

  std::uint64_t ranks = 1;   ///< advised for one job
  std::uint64_t shards = 1;  ///< advised instead, if each gets one core

  struct Boundary {
    Guess pieces;
    Guess adjoining_pairs;
    Guess bytes;   ///< of its file
    Guess memory;  ///< as `build_memory`
  };
  std::optional<Boundary> boundary = {};  ///< if it was asked for, and this is no lower bound
};

/// What a build would find and cost, in less time than it would take.
EstimateResult estimate(const Problem& problem, const EstimateOptions& options,
                        const Context& context);

/// As in GraphOptions.
struct MergeOptions {
  std::optional<std::uint64_t> memory = {};
  std::optional<std::filesystem::path> scratch = {};
  Store store = {};
  bool compact = false;      ///< even if no shard was built with it
  bool geometry = false;     ///< likewise
  bool half_spaces = false;  ///< likewise
};

struct MergeResult {
  std::uint64_t regions = 0;
  std::optional<std::uint64_t> edges;  ///< absent with EdgeMode::none
  EdgeMode edge_mode = EdgeMode::exact;
  Datasets datasets;
};

/// Joins shards, given in any order, into the graph that `build` gives without shards. Throws
/// InputError, naming the shard, if one is missing, repeated, damaged or of another job.
MergeResult merge(const std::vector<ResultSource>& shards, const MergeOptions& options,
                  const Context& context);

struct ConvertOptions {
  Store store = {};
};

/// The plain form of a compact graph, or the compact form of a plain one: the datasets that `build`
/// gives. Throws InputError for a part of a graph.
Datasets convert(const Graph& graph, const ConvertOptions& options, const Context& context);

struct DetailOptions {
  bool affine_maps = false;
  bool vertices = false;  ///< these need a bounded domain of at most 6 dimensions
  bool measures = false;
  SliceMetric metric = SliceMetric::slice;  ///< of the measures
};

/// Those datasets of `geometry` and `measures`, as `build` would have stored them with the graph.
/// They are in memory, on every rank, and make no file of their own.
Datasets find_details(const Graph& graph, const DetailOptions& options, const Context& context);

struct VerifyOptions {
  std::optional<std::uint64_t> sample = {};  ///< how many random regions to check, instead of all
  std::uint64_t seed = 0;
};

struct VerifyResult {
  std::uint64_t checked_regions = 0;
  std::uint64_t checked_edges = 0;  ///< those from a checked region to a higher one
  std::uint64_t checked_witnesses = 0;
  /// What keeps the check from being a proof of the whole dual graph. Empty if it is one.
  std::vector<std::string> not_checked;
  /// What else is stored with the graph, and is covered by no proof.
  std::vector<std::string> also_not_checked;
};

/// Checks a graph in interval and exact arithmetic, with none of the search's code. Throws an Error
/// of the kind `wrong_graph` that names the first damaged dataset or wrong region or edge.
VerifyResult verify(const Graph& graph, const VerifyOptions& options, const Context& context);

struct CompareOptions {
  Store store = {};
};

/// A graph's regions or edges, against those of the graph before it. The first has none before it.
struct Turnover {
  std::uint64_t count = 0;
  std::uint64_t kept = 0;
  std::uint64_t born = 0;
  std::uint64_t lost = 0;
};

struct CompareResult {
  std::vector<Turnover> regions;
  std::vector<Turnover> edges;  ///< empty if the graphs have no edges
  Datasets datasets;
};

/// How the graph of one architecture changes, such as between epochs. Ids do not carry over, so a
/// region is known by its sign vector, and an edge by those at its ends.
CompareResult compare(const std::vector<ResultSource>& graphs, const CompareOptions& options,
                      const Context& context);

}  // namespace dualgraph
