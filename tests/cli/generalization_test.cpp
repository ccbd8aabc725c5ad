#include "cli/program.hpp"
#include "io/hdf5/hdf5.hpp"

namespace dualgraph::testing {
namespace {

/// The neurons are x, -x, x - 2 and x - 4, and the class is 1 where x > 2.
///
///   region     0  |  1  |  2  |  3
///   pattern  0100 0 1000 2 1010 4 1011
class GeneralizationTest : public ProgramTest {
 protected:
  using Column = std::vector<double>;

  GeneralizationTest() {
    write_file(folder_.path() / "line.json",
               R"({"layers": [{"weights": [[1], [-1], [1], [1]], "bias": [0, 0, -2, -4]},
                              {"weights": [[0, 0, 1, 0]]}]})");
    write_file(folder_.path() / "train.csv", "x,label\n-1,0\n5,1\n3,0\n4.5,0\n");
    write_file(folder_.path() / "test.csv", "x,label\n0,0\n3,0\n2.5,1\n1,1\n");
    EXPECT_EQ(json_of("build line.json -o g.h5")["regions"], 4);
  }

  [[nodiscard]] Json analyse(const std::string& arguments, int ranks = 0) const {
    return json_of("generalization --train train.csv --test test.csv -o out.h5 " + arguments,
                   ranks);
  }

  void expect_columns(const std::map<std::string, Column>& columns) const {
    const hdf5::Group file = hdf5::open_to_read(folder_.path() / "out.h5");
    for (const auto& [name, values] : columns) {
      EXPECT_EQ(file.dataset(name).read<double>(), values) << name;
    }
  }
};

TEST_F(GeneralizationTest, MeasuresTheThreeGroupsInAGraph) {
  for (const int ranks : {0, 2, 5}) {
    const Json report = analyse("g.h5", ranks);
    EXPECT_EQ(report["metrics"]["hamming"], Json::parse(R"({"correct": 1.5, "wrong_to_true": 2.5,
                                                   "wrong_to_predicted": 1.5, "auc": 0.875})"));
    EXPECT_EQ(report["test"]["in_train_regions"], 2);
    expect_columns({{"test/predicted", {0, 1, 1, 0}},
                    {"test/region", {1, 2, 2, 1}},
                    {"test/bin/true_class", {1, 2, 1, 2}},
                    {"test/bin/predicted_class", {1, 1, 1, 1}},
                    {"test/hamming/true_class", {2, 3, 1, 2}},
                    {"test/hamming/predicted_class", {2, 1, 1, 2}},
                    {"test/euclidean/true_class", {1, 4, 2.5, 4}},
                    {"test/euclidean/predicted_class", {1, 2, 2.5, 2}},
                    {"test/euclidean/predicted_nearest", {0, 1, 1, 0}},
                    {"roc/hamming", {0, 0, 0, 0.5, 0.5, 1, 1, 1}},
                    {"occupancy/test/label_counts", {1, 1, 1, 1}}});
  }
}

TEST_F(GeneralizationTest, KeepsPredictorsWithoutTheLabelApart) {
  const Json report = analyse("g.h5", 2);
  EXPECT_EQ(report["predictors"]["hamming_to_predicted"],
            Json::parse(R"({"correct": 1.5, "wrong": 1.5, "auc": 0.5})"));
  EXPECT_EQ(report["predictors"]["margin"],
            Json::parse(R"({"correct": 0.25, "wrong": 0.5, "auc": 0.375})"));
  expect_columns({{"test/margin", {0, 1, 0.5, 0}},
                  {"roc/margin", {0, 0, 0.5, 0, 0.5, 0.5, 1, 1}},
                  {"roc/euclidean_to_predicted", {0, 0, 0, 0.5, 1, 0.5, 1, 1}}});
  const hdf5::Group file = hdf5::open_to_read(folder_.path() / "out.h5");
  EXPECT_EQ(report["uses_label"].size(), 9U);
  for (const auto& [name, uses_label] : report["uses_label"].items()) {
    EXPECT_EQ(uses_label, report["metrics"].contains(name));
    EXPECT_EQ(file.dataset("roc/" + name).count("uses_label"), uses_label == true ? 1U : 0U);
  }
}

TEST_F(GeneralizationTest, AddsTheDistanceToTheNearestOtherClassIfAsked) {
  for (const char* source : {"g.h5", "line.json"}) {
    const Json report = analyse(std::string(source) + " --nearest", 2);
    EXPECT_EQ(report["predictors"]["nearest"],
              Json::parse(R"({"correct": 1.25, "wrong": 1, "auc": 0.5})"));
    EXPECT_EQ(report["uses_label"]["nearest"], false);
    expect_columns(
        {{"test/nearest", {2, 1, 0.5, 1}}, {"roc/nearest", {0, 0, 0, 0.5, 1, 0.5, 1, 1}}});
  }
  // The output is never below 0, so the lowest wins for class 0 everywhere.
  EXPECT_TRUE(analyse("g.h5 --nearest --lowest-wins")["predictors"]["nearest"]["wrong"].is_null());
  expect_columns({{"test/nearest", {-1, -1, -1, -1}}});
}

TEST_F(GeneralizationTest, WarnsOfChanceAndOfDroppedClasses) {
  const auto notes_with = [&](const std::string& rows, const std::string& options) {
    std::string table = "x,label\n";
    for (int copy = 0; copy < 20; ++copy) {
      table += rows;
    }
    write_file(folder_.path() / "d.csv", table);
    return run("generalization g.h5 --train d.csv --test d.csv -o out.h5 --quiet " + options).err;
  };
  EXPECT_EQ(notes_with("1,0\n1,0\n3,1\n3,0\n", "--classes 0,1"), "");
  EXPECT_EQ(notes_with("1,0\n1,0\n1,0\n3,0\n", ""), "");
  // Always naming the commonest class is no better than chance.
  EXPECT_PRED_FORMAT2(IsSubstring, "test accuracy of 75.0% is near chance (75.0%)",
                      notes_with("1,0\n1,0\n1,0\n1,1\n", ""));
  EXPECT_PRED_FORMAT2(IsSubstring, "--classes drops 20 rows of the test set",
                      notes_with("1,0\n3,1\n3,7\n", "--classes 0,1 --rows 0-9"));
}

TEST_F(GeneralizationTest, SkipsPointsOutsideTheDomainIfAsked) {
  EXPECT_EQ(json_of("build line.json --box 0.5:4.5 -o part.h5")["regions"], 3);
  const std::string sets = " part.h5 --train train.csv --test test.csv";
  expect_refusal("generalization -o out.h5" + sets, "--skip-outside", 2);
  const Json report = analyse("part.h5 --skip-outside", 2);
  EXPECT_EQ(report["train"]["skipped_outside"], 2);
  EXPECT_EQ(report["test"]["skipped_outside"], 1);
  expect_columns({{"train/row", {2, 3}}, {"test/row", {1, 2, 3}}, {"test/label", {0, 1, 1}}});
  EXPECT_EQ(json_of("audit --skip-outside" + sets)["skipped_outside"], 3);
  EXPECT_EQ(json_of("occupancy part.h5 test.csv --skip-outside -o out.h5")["points"], 3);
  expect_refusal("occupancy part.h5 test.csv --skip-outside --scale 100 -o out.h5", "every point");
}

TEST_F(GeneralizationTest, TakesPlainPatternsFromANetwork) {
  EXPECT_FALSE(analyse("line.json", 2)["metrics"].contains("bin"));
  expect_columns({{"test/hamming/true_class", {1, 3, 1, 2}}});
}

TEST_F(GeneralizationTest, HandlesMissingClassesAndOneRegion) {
  EXPECT_EQ(analyse("g.h5 --train-rows 0,2")["missing_distances"], 3);
  expect_columns({{"test/bin/true_class", {1, 2, -1, -1}},
                  {"test/euclidean/predicted_class", {1, -1, -1, 2}}});

  EXPECT_EQ(json_of("build line.json --box 2.5:3 -o one.h5")["regions"], 1);
  expect_refusal("generalization one.h5 --train train.csv --test test.csv -o out.h5", "outside");
  write_file(folder_.path() / "train.csv", "x,label\n2.75,1\n");
  EXPECT_EQ(analyse("one.h5 --test-rows 1,2", 2)["metrics"]["bin"]["auc"], 1);
  expect_columns({{"test/bin/true_class", {-1, 0}}});

  write_file(folder_.path() / "test.csv", "x,label\n");
  EXPECT_TRUE(analyse("g.h5", 2)["metrics"]["bin"]["auc"].is_null());
  expect_columns({{"test/bin/true_class", {}}, {"roc/bin", {}}});
}

TEST_F(GeneralizationTest, CountsOccupancy) {
  const Json report = json_of("occupancy g.h5 train.csv -o out.h5", 2);
  EXPECT_EQ(report["with_one_point"], 2);
  EXPECT_EQ(report["with_several_labels"], 1);
  expect_columns({{"region", {0, 3, 2, 3}},
                  {"occupancy/region", {0, 2, 3}},
                  {"occupancy/points", {1, 1, 2}},
                  {"occupancy/label_counts", {1, 0, 1, 0, 1, 1}}});
  write_file(folder_.path() / "bare.csv", "x\n1\n7\n");
  EXPECT_TRUE(json_of("occupancy g.h5 bare.csv -o out.h5")["with_several_labels"].is_null());
}

}  // namespace
}  // namespace dualgraph::testing
