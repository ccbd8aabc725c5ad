// Usage: scaling_benchmark PLATFORM.xml RANKS ROUND_BYTES < WEIGHTS
// Runs the stages of a compact `build`, without its file, on a simulated cluster, and prints one
// line of JSON. scaling.py supplies the weights.

#include <iostream>
#include <nlohmann/json.hpp>
#include <simgrid/s4u.hpp>

#include "graph/rows.hpp"
#include "jobs/build/parallel_search.hpp"
#include "jobs/build/visitors.hpp"
#include "parallel/stopwatch.hpp"
#include "simulated_team.hpp"

namespace dualgraph::testing {
namespace {

namespace s4u = simgrid::s4u;
using nlohmann::json;

/// A list of layers, each a list of its weights' rows and its bias.
Network read_weights(std::istream& input) {
  std::vector<AffineMap> maps;
  for (const json& layer : json::parse(input)) {
    AffineMap& map = maps.emplace_back();
    layer.at(0).get_to(map.weights);
    layer.at(1).get_to(map.bias);
  }
  return Network::from_arrays(maps);
}

/// Each byte counts by its place in the file, so the sum does not depend on who holds it.
std::uint64_t checksum_of(const RegionBatch& batch) {
  const std::size_t width = batch.patterns.size() / std::max<std::size_t>(rows_in(batch.rows), 1);
  std::uint64_t sum = 0;
  auto byte = batch.patterns.begin();
  for (const auto [first, count] : batch.rows) {
    for (std::uint64_t place = first * width; place < (first + count) * width;) {
      sum += ++place * *byte++;
    }
  }
  return sum;
}

/// One rank's part of a run. Only rank 0 fills the report.
class MeasuredBuild {
 public:
  MeasuredBuild(const Job& job, const SimulatedTeam& ranks, json& report)
      : job_(job), ranks_(ranks), report_(report) {}

  void run(const Problem& problem, std::size_t round_bytes) {
    RegionStore store = search(problem);
    note("runs", ranks_.sum(store.runs().size()));
    start_stage();
    const DistributedGraph graph(ranks_, std::move(store), round_bytes);
    end_stage("numbering");
    note("regions", graph.regions());
    note("edges", graph.edges());
    look_up(graph);
  }

 private:
  RegionStore search(const Problem& problem) {
    const auto search = make_search(problem.network, problem.domain);
    RegionStore store(problem.network.bits());
    GraphBuilder builder(true, &store, nullptr);
    start_stage();
    const SearchEffort effort =
        search_in_parallel(job_, *search, search->starting_prefixes(), builder);
    end_stage("search");
    note("steals", ranks_.sum(effort.steals));
    return store;
  }

  void look_up(const DistributedGraph& graph) {
    std::uint64_t rounds = 0;
    std::uint64_t checksum = 0;
    start_stage();
    stream_compact(
        graph, place_jumps(graph), [&](const EdgeBatch& /*jumps*/) { ++rounds; },
        [&](const RegionBatch& facets) { checksum += checksum_of(facets); });
    end_stage("look_up");
    note("rounds", rounds);
    note("checksum", ranks_.sum(checksum));
  }

  void start_stage() {
    wait_for_all();
    ranks_.take_usage();
    watch_.lap();
  }

  void end_stage(const char* stage) {
    wait_for_all();
    const double seconds = watch_.lap();
    Usage total;
    std::uint64_t most_letters = 0;
    const Usage own = ranks_.take_usage();
    for (const Usage& usage : ranks_.gather(own)) {
      total.computing_seconds += usage.computing_seconds;
      total.letters += usage.letters;
      total.parcels += usage.parcels;
      total.parcel_bytes += usage.parcel_bytes;
      most_letters = std::max(most_letters, usage.letters);
    }
    note(stage, {{"seconds", seconds},
                 {"computing_seconds", total.computing_seconds},
                 {"collectives", own.collectives},
                 {"messages", total.letters + total.parcels},
                 {"most_letters", most_letters},
                 {"bytes", total.parcel_bytes}});
  }

  void wait_for_all() const { std::ignore = ranks_.sum(0); }

  void note(const char* name, json value) {
    if (ranks_.is_root()) {
      report_[name] = std::move(value);
    }
  }

  const Job& job_;
  const SimulatedTeam& ranks_;
  json& report_;
  Stopwatch watch_{ranks_};
};

void run_rank(const Problem& problem, std::size_t round_bytes, MeetingPlace& place, json& report) {
  MPI_Init(nullptr, nullptr);
  {
    const MpiTeam mpi(MPI_COMM_WORLD);
    const SimulatedTeam ranks(mpi, place);
    const Context context;
    Job::StopRequest stop;
    MeasuredBuild(Job(ranks, context, stop), ranks, report).run(problem, round_bytes);
  }
  MPI_Finalize();
}

void start_ranks(s4u::Host* host, int ranks, const std::function<void()>& body) {
  SMPI_app_instance_register("build", nullptr, ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const s4u::ActorPtr actor = s4u::Actor::create("rank", host, body);
    actor->set_property("instance_id", "build");
    actor->set_property("rank", std::to_string(rank));
  }
}

void simulate(int argc, char** argv) {
  smpi_init_options();
  const s4u::Engine engine(&argc, argv);
  if (argc != 4) {
    throw std::invalid_argument("usage: PLATFORM.xml RANKS ROUND_BYTES < WEIGHTS");
  }
  const int ranks = std::stoi(argv[2]);
  const std::size_t round_bytes = std::stoull(argv[3]);
  if (ranks < 1) {
    throw std::invalid_argument("there must be at least one rank");
  }
  const Problem problem{read_weights(std::cin)};
  json report{{"ranks", ranks}, {"round_bytes", round_bytes}};
  engine.load_platform(argv[1]);
  SMPI_init();
  MeetingPlace place(ranks);
  start_ranks(engine.host_by_name("cores"), ranks,
              [&] { run_rank(problem, round_bytes, place, report); });
  engine.run();
  if (!report.contains("checksum")) {
    throw std::runtime_error("the ranks wait for each other for ever");
  }
  SMPI_finalize();
  std::cout << report << '\n';
}

}  // namespace
}  // namespace dualgraph::testing

int main(int argc, char** argv) {
  try {
    dualgraph::testing::simulate(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "scaling_benchmark: " << error.what() << '\n';
    return 1;
  }
}
