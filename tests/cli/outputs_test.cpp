// The network's outputs are 1 and 3 relu(x) + 4 relu(y), so every answer follows by hand.
#include <fmt/ranges.h>

#include "cli/program.hpp"

namespace dualgraph::testing {
namespace {

class OutputsTest : public ProgramTest {
 protected:
  OutputsTest() {
    write_file(folder_.path() / "ramp.json", ramp_with(4));
    write_file(folder_.path() / "a.csv", "-1,-1\n1,1\n");
  }

  static std::string ramp_with(int slope) {
    return fmt::format(R"({{"layers": [{{"weights": [[1, 0], [0, 1]]}},
                                       {{"weights": [[0, 0], [3, {}]], "bias": [1, 0]}}]}})",
                       slope);
  }

  /// The command for a formula, which the square from -1 to 1 is added to.
  [[nodiscard]] std::string check(const std::string& formula) const {
    write_file(folder_.path() / "p.vnnlib",
               "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) "
               "(declare-const Y_1 Real) (assert (and (<= -1 X_0 1) (<= -1 X_1 1) " +
                   formula + "))");
    return "check ramp.json p.vnnlib";
  }

  [[nodiscard]] std::vector<double> values_of(const std::string& dataset) const {
    return hdf5::open_to_read(folder_.path() / "out.h5").dataset(dataset).read<double>();
  }
};

TEST_F(OutputsTest, ChecksAProperty) {
  for (const int ranks : {0, 3}) {
    const Json corner = json_of(check("(>= Y_1 7)") + " -o result.txt", ranks);
    EXPECT_EQ(corner["verdict"], "sat");
    EXPECT_EQ(corner["input"], Json({1, 1}));
    EXPECT_EQ(corner["outputs"], Json({1, 7}));
    EXPECT_EQ(corner["holds_in_float32"], true);
    EXPECT_FALSE(corner.contains("exact_input"));
    EXPECT_TRUE(file_contents(folder_.path() / "result.txt").starts_with("sat\n((X_0 1"));

    const Json beyond = json_of(check("(> Y_1 7)") + " -o result.txt", ranks);
    EXPECT_EQ(beyond["verdict"], "unsat");
    EXPECT_EQ(beyond["complete"], true);
    EXPECT_FALSE(beyond.contains("input"));
    EXPECT_EQ(file_contents(folder_.path() / "result.txt"), "unsat\n");
  }
  EXPECT_EQ(json_of(check("(= X_1 0) (= Y_1 Y_0)"))["exact_input"], Json::array({"1/3", "0"}));
  EXPECT_TRUE(run(check("(> X_0 2)")).out.starts_with("verdict          unsat"));
}

TEST_F(OutputsTest, CountsAndStoresTheRegionsThatMeetAProperty) {
  const std::string job = check("(>= Y_1 3)") + " --all";
  EXPECT_EQ(json_of(job)["regions"], 3);
  for (const int ranks : {0, 3}) {
    EXPECT_EQ(json_of(job + " -o out.h5", ranks)["volume_share"], 0.75);
    EXPECT_EQ(values_of("regions/nsv"), (std::vector<double>{0x40, 0x80, 0xc0}));
    EXPECT_EQ(values_of("regions/volume"), (std::vector<double>{1, 1, 1}));
  }
}

TEST_F(OutputsTest, GivesRanges) {
  write_file(folder_.path() / "steeper.json", ramp_with(6));
  for (const int ranks : {0, 3}) {
    const Json square = json_of("range ramp.json --box -1:1", ranks);
    EXPECT_EQ(square["lower"], Json({1, 0}));
    EXPECT_EQ(square["upper"], Json({1, 7}));
    EXPECT_EQ(square["argmax"][1], Json({1, 1}));
    // On the diagonal, from (-1, -1) to (2, 2).
    const Json difference =
        json_of("range ramp.json --minus steeper.json --slice a.csv --box 0:1.5", ranks);
    EXPECT_EQ(difference["lower"], Json({0, -4}));
    EXPECT_EQ(difference["argmin"][1], Json::array({1.5}));
  }
  const Json plane = json_of("range ramp.json");
  EXPECT_EQ(plane["upper"], Json({1, nullptr}));
  EXPECT_EQ(plane["argmax"][1], nullptr);
  EXPECT_PRED_FORMAT2(IsSubstring, "output 1         0 to inf", run("range ramp.json").out);
}

TEST_F(OutputsTest, GivesLipschitzConstants) {
  EXPECT_NEAR(json_of("lipschitz ramp.json", 3)["lipschitz"], 5, 1e-12);
  EXPECT_EQ(json_of("lipschitz ramp.json --norm 1")["lipschitz"], 4);
  EXPECT_EQ(json_of("lipschitz ramp.json --norm inf")["lipschitz"], 7);
  EXPECT_EQ(json_of("lipschitz ramp.json --norm inf --box -1:1,1:1")["lipschitz"], 3);
}

TEST_F(OutputsTest, FindsTheNearestOtherClass) {
  const std::string job = "nearest ramp.json --at a.csv -o out.h5 ";
  for (const int ranks : {0, 3}) {
    EXPECT_NEAR(json_of(job, ranks)["distance"]["mean"], (1.25 + 1.2) / 2, 1e-9);
    EXPECT_EQ(values_of("class"), (std::vector<double>{1, 0}));
    EXPECT_EQ(values_of("bin_upper"), (std::vector<double>{1, 0}));
  }
  EXPECT_NEAR(json_of(job + "--norm inf")["distance"]["least"], 6.0 / 7, 1e-12);
  ASSERT_EQ(run(job + "--lowest-wins").status, 0);
  EXPECT_EQ(values_of("class"), (std::vector<double>{0, 1}));
  const Json none = json_of(job + "--rows 0 --box -1:0 --target 1");
  EXPECT_EQ(none["found"], 0);
  EXPECT_EQ(none["distance"]["mean"], nullptr);
  EXPECT_EQ(values_of("distance"), std::vector{HUGE_VAL});
}

TEST_F(OutputsTest, EndsWellAtATimeLimit) {
  copy_file(DUALGRAPH_SOURCE_DIR "/tests/data/everyday/cube-32-64-64-10.npz",
            folder_.path() / "large.npz");
  std::string property;
  for (int input = 0; input < 32; ++input) {
    property += fmt::format("(declare-const X_{0} Real) (assert (<= 0 X_{0} 1))", input);
  }
  write_file(folder_.path() / "p.vnnlib", property);
  write_file(folder_.path() / "middle.csv",
             fmt::format("{}\n", fmt::join(std::vector(32, 0.5), ",")));
  for (const int ranks : {0, 2}) {
    const Json range = json_of("range large.npz --box 0:1 --time-limit 0.2", ranks);
    EXPECT_EQ(range["complete"], false);
    EXPECT_LE(range["lower"][0], range["lowest_found"][0]);
    const Json slope = json_of("lipschitz large.npz --box 0:1 --time-limit 0.2", ranks);
    EXPECT_EQ(slope["lipschitz"], nullptr);
    EXPECT_LT(slope["lower"], slope["upper"]);
    EXPECT_EQ(json_of("check large.npz p.vnnlib --all --time-limit 0.2", ranks)["complete"], false);
    const Json nearest =
        json_of("nearest large.npz --at middle.csv --time-limit 1e-9 -o out.h5", ranks);
    EXPECT_EQ(nearest["unfinished"], 1);
  }
}

TEST_F(OutputsTest, RefusesBadInput) {
  const std::string job = check("(>= Y_1 3)");
  write_file(folder_.path() / "one.json", R"({"layers": [{"weights": [[1, 0]]}]})");
  for (const auto& [words, cause] : std::vector<std::array<std::string, 2>>{
           {"check ramp.json", "no property"},
           {"check ramp.json absent.vnnlib", "absent.vnnlib"},
           {"check ramp.json net.npz", "expected VNN-LIB"},
           {"check one.json p.vnnlib", "p.vnnlib: declares 2 outputs"},
           {job + " -o out.h5", "needs --all"},
           {job + " -o p.vnnlib", "input of this job"},
           {job + " -o ramp.json", "input of this job"},
           {job + " --time-limit 0", "--time-limit"},
           {"range ramp.json --minus one.json", "outputs"},
           {"lipschitz ramp.json --norm 3", "--norm must be one of"},
           {"nearest ramp.json --at a.csv", "no output"},
           {"nearest ramp.json --at a.csv -o a.csv", "input of this job"},
           {"nearest ramp.json --at a.csv --target 2 -o out.h5", "--target"}}) {
    expect_refusal(words, cause);
  }
  expect_refusal("check one.json p.vnnlib", "declares 2 outputs", 2);
}

TEST_F(OutputsTest, NotesAPropertyBeyondTheNetworksOwnBox) {
  write_file(folder_.path() / "raw.nnet", "1,1,1,1,\n1,1,\n0,\n1,\n9,\n4,5,\n3,7,\n2,\n0.25,\n");
  write_file(folder_.path() / "p.vnnlib", "(declare-const X_0 Real) (assert (<= -1 X_0 1))");
  EXPECT_PRED_FORMAT2(IsSubstring, "same raw units", run("check raw.nnet p.vnnlib").err);
}

}  // namespace
}  // namespace dualgraph::testing
