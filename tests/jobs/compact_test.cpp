// A compact graph must give every answer that the plain one gives.
#include <gtest/gtest.h>

#include <random>

#include "dualgraph/dualgraph.hpp"
#include "network/domain.hpp"
#include "support/contents.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/window_networks.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

class CompactTest : public ::testing::Test {
 protected:
  CompactTest() { world_.ranks.broadcast(folder_); }
  /// Rank 0's folder must outlast the other ranks' reading.
  void TearDown() override {
    world_.ranks.together([] {});
  }

  static Problem problem_of(const std::filesystem::path& file, const std::string& box) {
    Network network = read_network(file);
    Domain domain = parse_box(box, network.inputs());
    return {std::move(network), std::move(domain)};
  }
  static Problem known_problem(const std::string& name) {
    const KnownGraph known = known_graph(name);
    return problem_of(known.network_file, known.box);
  }

  /// What a job on all ranks writes to a new file.
  Datasets written(const std::function<void(const Store&)>& job) {
    const std::string file = folder_ + "/" + std::to_string(files_++) + ".h5";
    job(file_store(file));
    return read_result(file, context_);
  }

  Datasets built(const Problem& problem, GraphOptions options) {
    return written([&](const Store& store) {
      options.store = store;
      build(problem, options, context_);
    });
  }

  Points labelled_points(const Domain& domain) {
    constexpr std::size_t count = 12;
    std::vector<double> values;
    for (std::size_t at = 0; at < count * domain.inputs(); ++at) {
      const std::size_t input = at % domain.inputs();
      values.push_back(std::clamp(static_cast<double>(random_() % 201) / 100 - 1,
                                  domain.lower[input], domain.upper[input]));
    }
    return {values, domain.inputs(), std::vector<std::int64_t>(count)};
  }

  World world_;
  const Context& context_ = world_.context;
  ScratchFolder scratch_;
  std::string folder_ = scratch_.path();
  std::size_t files_ = 0;
  std::mt19937 random_{1};
};

TEST_F(CompactTest, GivesTheAnswersOfThePlainForm) {
  // With more ranks than cores, the many short collective steps would take minutes.
  const std::vector<std::string> names =
      world_.ranks.size() > 2 ? std::vector<std::string>{"decimals", "copied-negated-dead"}
                              : known_graph_names();
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    const Problem problem = known_problem(name);
    const Graph plain = build(problem, {}, {.threads = 1}).graph();
    const Graph compact(built(problem, {.compact = true}));
    ASSERT_TRUE(compact.is_compact());
    EXPECT_EQ(compact.edges(), plain.edges());

    const Points train = labelled_points(problem.domain);
    const Points test = labelled_points(problem.domain);
    const auto answers = [&](const Graph& graph, const Context& context) {
      const AuditResult audited = audit(graph, {.pairs = 200}, context);
      return std::tuple(
          contents_of(measure_distances(graph, test, train, {.paths = true}, context).datasets),
          contents_of(measure_distances(graph, test, train, {true, true}, context).datasets),
          contents_of(analyse_generalization(graph, train, test, {}, context).datasets),
          contents_of(stats(graph, {}, context).datasets), audited.false_edges,
          audited.multi_bit_edges, audited.random_pairs.bin_shorter,
          audited.random_pairs.bin_longer);
    };
    EXPECT_EQ(answers(compact, context_), answers(plain, {.threads = 1}));

    for (const auto& [from, to] : {std::pair{&plain, &compact}, {&compact, &plain}}) {
      const Graph& source = *from;
      EXPECT_EQ(
          contents_of(written([&](const Store& store) { convert(source, {store}, context_); })),
          contents_of(to->datasets()));
      EXPECT_EQ(compare({from->datasets(), to->datasets()}, {}, context_).edges[1].kept,
                plain.edges());
    }
    EXPECT_EQ(verify(compact, {.sample = 40}, context_).checked_edges,
              verify(plain, {.sample = 40}, context_).checked_edges);
  }
}

TEST_F(CompactTest, ConvertsAGraphWithMaxPoolingBothWays) {
  const Problem problem = image_slice(0);
  for (const bool compact : {false, true}) {
    const Graph source(built(problem, {.compact = compact}));
    EXPECT_EQ(contents_of(written([&](const Store& store) { convert(source, {store}, context_); })),
              contents_of(built(problem, {.compact = !compact})));
  }
}

TEST_F(CompactTest, MergeMakesItIfItOrAShardIsAsked) {
  const Problem problem = known_problem("decimals");
  const Contents expected = contents_of(built(problem, {.witnesses = true, .compact = true}));
  for (const bool of_shard : {false, true}) {
    const std::vector<ResultSource> shards{
        built(problem, {.shard = Shard{0, 2}, .witnesses = true}),
        built(problem, {.shard = Shard{1, 2}, .witnesses = true, .compact = of_shard})};
    EXPECT_EQ(contents_of(written([&](const Store& store) {
                merge(shards, {.store = store, .compact = !of_shard}, context_);
              })),
              expected);
    EXPECT_EQ(
        outcome_of([&] { convert(Graph(shards[0].open()), {}, context_); }),
        "bad input: " + shards[0].name + ": is only a part of a graph, which has no compact form");
  }
}

TEST_F(CompactTest, ResumesThePlainFormsCheckpoint) {
  const Problem problem = known_problem("decimals");
  GraphOptions options{.checkpoint = folder_ + "/saved", .store = file_store(folder_ + "/no.h5")};
  Context impatient = context_;
  impatient.on_progress = [&](const ProgressReport& now) {
    if (now.verb == "writing") {
      throw Error("no more");
    }
  };
  EXPECT_EQ(outcome_of([&] { build(problem, options, impatient); }), "failed: no more");
  options.compact = true;
  const Datasets resumed = written([&](const Store& store) {
    options.store = store;
    const BuildResult result = build(problem, options, context_);
    EXPECT_EQ(result.resumed_regions, result.regions);
  });
  EXPECT_EQ(contents_of(resumed), contents_of(built(problem, {.compact = true})));
}

// This graph is read in several rounds, and has jumps in each.
TEST_F(CompactTest, JoinsLargeGraphsOfBothForms) {
  const Problem whole = problem_of(data_file("everyday/mirrored-4-40-40-1.npz"), "-1:1");
  const Graph plain(built(whole, {}));
  const Graph compact(built(whole, {.compact = true}));
  ASSERT_GT(compact.datasets()["edges/jumps"].shape()[0], 1000);
  EXPECT_EQ(contents_of(written([&](const Store& store) { convert(compact, {store}, context_); })),
            contents_of(plain.datasets()));
  EXPECT_EQ(compare({plain.datasets(), compact.datasets()}, {}, context_).edges[1].kept,
            plain.edges());
}

}  // namespace
}  // namespace dualgraph::testing
