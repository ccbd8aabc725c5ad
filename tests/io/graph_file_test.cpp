#include <gtest/gtest.h>
#include <hdf5.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <csignal>
#include <numeric>

#include "io/hdf5/hdf5.hpp"
#include "jobs/build/graph_schema.hpp"
#include "parallel/team.hpp"
#include "results/graph_reader.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"
#include "system/output_file.hpp"

namespace dualgraph::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::IsSubstring;

/// Every kind of node and map, and 6 neurons.
Network varied_network() {
  Network network({1, 2, 3});
  const Convolution convolution{1,      2,      1,      {2, 3}, {1, 3},
                                {2, 1}, {2, 1}, {1, 3}, {0, 1}, {1, 2, 3, 4}};
  network.add({"convolution ü", {2, 1, 3}, Affine{{{0, convolution}}, std::vector(6, 0.1), {}}});
  network.add_rectifier("leaky", 0.01);
  const SparseMap sparse{6, {0, 2}, {1, 5}, {-1, 1e-300}};
  network.add({"", {}, Affine{{{2, sparse}, {0, DenseMap{1, 6, {1, 2, 3, 4, 5, 6}}}}, {0}, {3}}});
  return network;
}

/// The file of a path graph whose region i has the pattern i mod 251.
class GraphFileTest : public ::testing::Test {
 protected:
  GraphFileTest() {
    std::string shared = own_folder_.path();
    ranks_.broadcast(shared);
    folder_ = shared;
    file_ = folder_ / "graph.h5";
    domain_.lower[1] = -0.1;
    domain_.half_spaces = {{{1, 2, 3, 4, 5, 6}, 7}, {{0, 0, 0, 0, 0, -1}, 0.5}};
  }
  ~GraphFileTest() override {
    ranks_.together([] {});
  }

  void on_root(const std::function<void()>& step) const {
    ranks_.together([] {});
    ranks_.together(ranks_.is_root() ? step : [] {});
  }

  /// Deals out single rows, so that a rank has many ranges or none.
  void fill(ResultWriter& writer, std::uint32_t first, std::uint32_t end) const {
    std::vector<RowRange> ranges;
    std::vector<std::uint8_t> patterns;
    std::vector<std::uint32_t> pairs;
    std::vector<std::int32_t> neurons;
    for (std::uint32_t row = first + ranks_.rank(); row < end; row += ranks_.size()) {
      ranges.push_back({row, 1});
      patterns.insert(patterns.end(), network_.bits() > 0 ? 1 : 0, row % 251);
      if (row < header_.edges) {
        pairs.insert(pairs.end(), {row, row + 1});
        neurons.push_back(static_cast<std::int32_t>(row % 6));
      }
    }
    writer.write("regions/nsv", ranges, patterns);
    writer.write("edges/pairs", std::span(ranges).first(neurons.size()), pairs);
    writer.write("edges/neuron", std::span(ranges).first(neurons.size()), neurons);
  }

  void write() const {
    ResultWriter writer(world_.job, file_store(file_), {folder_ / "input"});
    begin_graph(writer, {network_, domain_}, header_);
    fill(writer, 1, header_.regions);
    fill(writer, 0, 1);
    writer.commit();
  }

  void expect_round_trip() const {
    write();
    const GraphReader reader = open_graph(file_);
    EXPECT_TRUE(reader.header() == header_);
    EXPECT_TRUE(reader.network() == network_);
    EXPECT_TRUE(reader.domain() == domain_);
    const auto patterns = reader.patterns({0, header_.regions});
    const auto pairs = reader.pairs({0, header_.edges});
    const auto neurons = reader.edge_neurons({0, header_.edges});
    for (std::size_t row = 0; row < header_.edges; ++row) {
      ASSERT_EQ(patterns[row + 1], (row + 1) % 251);
      ASSERT_EQ(pairs[2 * row], row);
      ASSERT_EQ(pairs[2 * row + 1], row + 1);
      ASSERT_EQ(neurons[row], row % 6);
    }
  }

  /// Changes a good file through HDF5 itself, and returns what reading it gives.
  [[nodiscard]] std::string read_after(const std::function<void(hid_t)>& change) const {
    write();
    on_root([&] { change(hdf5::Handle(H5Fopen(file_.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)).get()); });
    return outcome_of([&] { std::ignore = open_graph(file_).pairs({0, header_.edges}); });
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  ScratchFolder own_folder_;
  fs::path folder_;
  fs::path file_;
  Network network_ = varied_network();
  Domain domain_ = Domain::unbounded(6);
  GraphHeader header_{2000, 1999, EdgeMode::hamming, false};
};

TEST_F(GraphFileTest, ReadsBackWhatAllRanksWrote) {
  expect_round_trip();
  EXPECT_EQ(names_in(folder_), Names{"graph.h5"});
  const GraphReader reader = open_graph(file_);
  EXPECT_EQ(reader.pairs({7, 2}), (std::vector<std::uint64_t>{7, 8, 8, 9}));
  EXPECT_PRED_FORMAT2(IsSubstring, "out of range",
                      outcome_of([&] { std::ignore = reader.patterns({1999, 2}); }));
}

TEST_F(GraphFileTest, ChecksumsAreZlibsOfEachBlockHoweverTheRowsWereDealt) {
  constexpr std::size_t rows = 100'000;
  constexpr std::size_t range_rows = 7001;
  std::vector<std::uint32_t> stored(3 * rows);
  std::iota(stored.begin(), stored.end(), 1);
  ResultWriter file(world_.job, file_store(file_), {});
  file.begin("test", [&](Schema& root) { root.reserve("x", NumberType::uint32, {rows, 3}); });
  // The odd ranges go before the even ones, and all have to be converted.
  for (const std::size_t parity : {1, 0}) {
    std::vector<RowRange> ranges;
    std::vector<std::uint64_t> values;
    for (std::size_t first = (2 * ranks_.rank() + parity) * range_rows; first < rows;
         first += 2 * ranks_.size() * range_rows) {
      ranges.push_back({first, std::min(range_rows, rows - first)});
      const auto own = std::span(stored).subspan(3 * first, 3 * ranges.back().count);
      values.insert(values.end(), own.begin(), own.end());
    }
    file.write("x", ranges, values);
  }
  file.commit();

  const hdf5::Dataset written = hdf5::open_to_read(file_).dataset("x");
  const std::size_t block_rows = written.count("crc32_rows");
  std::vector<std::size_t> expected;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    expected.push_back(crc32_z(0, reinterpret_cast<const Bytef*>(&stored[3 * first]),
                               12 * std::min(block_rows, rows - first)));
  }
  EXPECT_EQ(expected.size(), 5);
  EXPECT_EQ(written.counts("crc32"), expected);
  EXPECT_EQ(written.read<std::uint32_t>(), stored);
}

TEST_F(GraphFileTest, HoldsOneRegionWithoutNeuronsOrEdges) {
  network_ = Network({1});
  domain_ = Domain::cube(1, 0, 0);
  header_ = {1, 0, EdgeMode::exact, true};
  expect_round_trip();
}

TEST_F(GraphFileTest, HoldsIdsOf64Bits) {
  network_ = Network({6});  // Without neurons, regions take no space.
  const std::uint64_t regions = std::uint64_t{1} << 33;
  const std::size_t share = ranks_.is_root() ? 1 : 0;
  const std::vector<std::uint64_t> pair{regions - 2, regions - 1};
  ResultWriter writer(world_.job, file_store(file_), {});
  begin_graph(writer, {network_, domain_}, {regions, 1, EdgeMode::exact, true});
  writer.write("regions/nsv", std::vector<RowRange>(share, {0, regions}), {});
  writer.write("edges/pairs", std::vector<RowRange>(share, {0, 1}),
               std::span(pair).first(2 * share));
  writer.write("edges/neuron", std::vector<RowRange>(share, {0, 1}),
               std::vector<std::int32_t>(share));
  writer.commit();
  EXPECT_EQ(open_graph(file_).pairs({0, 1}), pair);
}

TEST_F(GraphFileTest, TakesLongPathsAndColons) {
  for (const std::string& name : {std::string(250, 'x'), std::string("ufs:a b")}) {
    on_root([&] { fs::create_directory(folder_ / name); });
    file_ = folder_ / name / name;
    expect_round_trip();
  }
}

TEST_F(GraphFileTest, WritesThroughALinkAndKeepsPermissions) {
  const auto restricted = fs::perms::owner_read | fs::perms::owner_write;
  on_root([&] { fs::create_symlink("target.h5", file_); });
  expect_round_trip();
  on_root([&] { fs::permissions(file_, restricted); });
  expect_round_trip();
  EXPECT_TRUE(fs::is_symlink(file_));
  EXPECT_EQ(fs::status(folder_ / "target.h5").permissions(), restricted);
}

TEST_F(GraphFileTest, RefusesABadOutputAtOnce) {
  on_root([&] {
    write_file(folder_ / "input", "kept");
    fs::create_symlink("input", folder_ / "link");
    fs::create_symlink("loop", folder_ / "loop");
  });
  for (const auto& [name, cause] :
       std::vector<std::pair<std::string, std::string>>{{".", "is a directory"},
                                                        {"input", "is an input"},
                                                        {"link", "is an input"},
                                                        {"loop", "symbolic links"},
                                                        {"absent/graph.h5", "no directory"},
                                                        {"absent/", "no file name"},
                                                        {std::string(300, 'x'), "too long"}}) {
    const std::string outcome = outcome_of([&] {
      const ResultWriter writer(world_.job, file_store(folder_ / name), {folder_ / "input"});
    });
    EXPECT_TRUE(outcome.starts_with("bad input: cannot write")) << outcome;
    EXPECT_PRED_FORMAT2(IsSubstring, cause, outcome);
  }
  EXPECT_EQ(names_in(folder_), (Names{"input", "link", "loop"}));
}

TEST_F(GraphFileTest, AFailureLeavesTheOldFileAndNothingElse) {
  on_root([&] { write_file(file_, "kept"); });
  const auto expect_failure = [&](const std::string& cause, const auto& steps) {
    EXPECT_PRED_FORMAT2(IsSubstring, cause, outcome_of([&] {
                          ResultWriter writer(world_.job, file_store(file_), {});
                          steps(writer);
                        }));
    on_root([&] {
      EXPECT_EQ(file_contents(file_), "kept");
      EXPECT_EQ(names_in(folder_), Names{"graph.h5"});
    });
  };
  expect_failure("10 of the 1999 rows of /edges/neuron", [&](ResultWriter& writer) {
    begin_graph(writer, {network_, domain_}, header_);
    fill(writer, 0, 10);
    writer.commit();
  });
  expect_failure("out of range", [&](ResultWriter& writer) {
    begin_graph(writer, {network_, domain_}, header_);
    fill(writer, 1999, 2001);
  });
  header_.edges = std::uint64_t{1} << 58;
  expect_failure("no space left",
                 [&](ResultWriter& writer) { begin_graph(writer, {network_, domain_}, header_); });
}

TEST_F(GraphFileTest, RefusesForeignNewerAndDamagedFiles) {
  const auto set_version = [](hid_t file) {
    H5Adelete(file, "format_version");
    hdf5::Object(hdf5::Handle(H5Gopen2(file, "/", H5P_DEFAULT))).set_count("format_version", 2);
  };
  const auto spoil_edges = [&](hid_t file) {
    hdf5::Dataset(hdf5::Handle(H5Dopen2(file, "edges/pairs", H5P_DEFAULT)))
        .write(std::vector<std::uint32_t>(2 * header_.edges, 2000));
  };
  const auto spoil_widths = [&](hid_t file) {
    H5Adelete_by_name(file, "regions/nsv", "layer_widths", H5P_DEFAULT);
    hdf5::Object(hdf5::Handle(H5Dopen2(file, "regions/nsv", H5P_DEFAULT)))
        .set_counts("layer_widths", std::vector<std::size_t>{network_.bits(), 0});
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "layer_widths are not", read_after(spoil_widths));
  EXPECT_PRED_FORMAT2(IsSubstring, "format version 2", read_after(set_version));
  EXPECT_PRED_FORMAT2(IsSubstring, "names region 2000", read_after(spoil_edges));
  EXPECT_PRED_FORMAT2(IsSubstring, "not a graph",
                      read_after([](hid_t file) { H5Adelete(file, "format"); }));
  EXPECT_PRED_FORMAT2(IsSubstring, "'bias' is missing from /network/1", read_after([](hid_t file) {
                        H5Ldelete(file, "network/1/bias", H5P_DEFAULT);
                      }));
  on_root([&] { fs::resize_file(file_, fs::file_size(file_) - 1); });
  EXPECT_PRED_FORMAT2(IsSubstring, "cut off",
                      outcome_of([&] { const GraphReader reader = open_graph(file_); }));
}

TEST(PendingFile, IsRemovedWhenASignalEndsTheProcess) {
  const ScratchFolder folder;
  for (const int signal : {SIGINT, SIGTERM}) {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(signal, SIG_DFL);
      const PendingFile pending(folder.path() / "graph.h5");
      std::_Exit(exists(pending.path()) ? std::raise(signal) : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal);
    EXPECT_EQ(names_in(folder.path()), Names{});
  }
}

}  // namespace
}  // namespace dualgraph::testing
