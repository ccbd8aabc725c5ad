// tools/python/tests holds these commands to independent answers.
#include "cli/program.hpp"

namespace dualgraph::testing {
namespace {

TEST_F(ProgramTest, GivesLocalResultsAlikeAtAnyNumberOfRanks) {
  copy_file(known_graph("ternary").network_file, folder_.path() / "ternary.npz");
  ASSERT_EQ(run("build ternary.npz -o ternary.h5").status, 0);
  ASSERT_EQ(run("build net.npz -o g.h5").status, 0);
  write_file(folder_.path() / "a.csv", "x,y,label\n0,0,0\n1,2,1\n-3,1,0\n2,-2,1\n");
  for (const std::string job :
       {"explore net.npz --around a.csv --radius 5 --max-regions 70 --measures",
        "path net.npz --from a.csv --to a.csv --to-rows 3,2,1,0", "region g.h5 --id 7",
        "complexity net.npz --around a.csv --test a.csv --radius 2", "boundary ternary.h5",
        "generalization g.h5 --train a.csv --test a.csv"}) {
    ASSERT_EQ(run(job + " -o one.h5").status, 0) << job;
    ASSERT_EQ(run(job + " -o three.h5", 3).status, 0) << job;
    EXPECT_EQ(contents_of("one.h5"), contents_of("three.h5")) << job;
  }
}

TEST_F(ProgramTest, CompressesAndMeasuresAlikeInShards) {
  Json layer{{"weights", Json::array()}, {"bias", Json::array()}};
  for (int neuron = 0; neuron < 1200; ++neuron) {
    layer["weights"].push_back({1, 1});
    layer["bias"].push_back(-(neuron * 37 % 1201));
  }
  const Json output{{"weights", Json::array({std::vector(1200, 1)})}, {"bias", {0}}};
  write_file(folder_.path() / "wide.json", Json{{"layers", {layer, output}}}.dump());
  write_file(folder_.path() / "line.csv", "-5,0\n700,600\n");
  const std::string job = "build wide.json --slice line.csv --box 0:1 --measures";
  ASSERT_EQ(json_of(job + " -o one.h5")["regions"], 1201);
  ASSERT_EQ(run(job + " -o three.h5", 3).status, 0);
  ASSERT_EQ(run(job + " --shard 0/2 -o 0.h5", 2).status, 0);
  ASSERT_EQ(run(job + " --shard 1/2 -o 1.h5").status, 0);
  ASSERT_EQ(run("merge 0.h5 1.h5 -o merged.h5", 3).status, 0);
  EXPECT_EQ(contents_of("one.h5"), contents_of("three.h5"));
  EXPECT_EQ(contents_of("one.h5"), contents_of("merged.h5"));
  expect_refusal(job + " -o line.csv", "input of this job");
}

TEST_F(ProgramTest, NoCommandReplacesItsData) {
  write_file(folder_.path() / "a.csv", "x,y,label\n0,0,0\n1,2,1\n");
  copy_file(folder_.path() / "a.csv", folder_.path() / "b.csv");
  ASSERT_EQ(run("build net.npz -o g.h5").status, 0);
  for (const std::string job :
       {"build net.npz --slice a.csv", "eval net.npz a.csv",
        "explore net.npz --around a.csv --radius 1", "path net.npz --from a.csv --to b.csv",
        "path net.npz --from b.csv --to a.csv", "region net.npz --at a.csv --rows 0",
        "distance g.h5 --from a.csv --to b.csv", "distance g.h5 --from b.csv --to a.csv",
        "generalization g.h5 --train a.csv --test b.csv",
        "generalization net.npz --train b.csv --test a.csv", "occupancy g.h5 a.csv",
        "complexity net.npz --around a.csv --radius 1",
        "complexity net.npz --around b.csv --test a.csv --radius 1", "voronoi a.csv",
        "persistence a.csv", "persistence b.csv --to a.csv"}) {
    expect_refusal(job + " -o a.csv", "input of this job");
  }
}

TEST_F(ProgramTest, TakesATypedPointAndNeedsNoLabels) {
  const auto pattern_at = [&](const std::string& point) {
    return json_of("region net.npz -o out.h5 --at " + point)["pattern"];
  };
  write_file(folder_.path() / "plain.csv", "-0.5,1.25\n");
  const Json expected = pattern_at("plain.csv");
  write_file(folder_.path() / "words.csv", "x,y,label\n-0.5,1.25,cat\n");
  write_file(folder_.path() / "gaps.csv", "x,y,kind\n9,9,1\n-0.5,1.25,\n");
  write_file(folder_.path() / "7,-7", "-0.5,1.25\n");
  for (const std::string point :
       {"-0.5,1.25", "'-.5, 125e-2'", "-2,5 --scale 1/4", "words.csv", "words.csv --classes cat",
        "words.csv --per-class 1", "gaps.csv --labels kind --rows 1", "7,-7"}) {
    EXPECT_EQ(pattern_at(point), expected) << point;
  }
  EXPECT_NE(pattern_at("7,-7.0"), expected);
  const std::string region = "region net.npz -o out.h5 --at ";
  expect_refusal(region + "1,2,3", "the typed point");
  expect_refusal(region + "1,two", "'two' is not a number");
  expect_refusal(region + "1,", "'' is not a number");
  expect_refusal(region + "1,nan", "is nan");

  write_file(folder_.path() / "label.csv", "0\n");
  EXPECT_TRUE(json_of("eval net.npz 1,2 -o out.h5 --labels label.csv")["accuracy"].is_number());
  expect_refusal("eval net.npz 1,2 -o out.h5 --labels missing.csv", "no file of labels");
}

TEST_F(ProgramTest, RefusesBadFlats) {
  const std::string job = "complexity net.npz --around 0,0 -o out.h5";
  expect_refusal(job, "no radius");
  for (const std::string radius : {"0", "-1", "inf", "nan", "wide"}) {
    expect_refusal(fmt::format("{} --radius {}", job, radius), "--radius needs a finite number");
  }
  expect_refusal(job + " --radius 1 --dimensions 0", "--dimensions must be from 1 to 2");
  expect_refusal(job + " --radius 1 --dimensions 3", "--dimensions must be from 1 to 2", 2);
  EXPECT_FALSE(exists(folder_.path() / "out.h5"));
}

TEST_F(ProgramTest, RefusesBadLocalJobs) {
  write_file(folder_.path() / "a.csv", "0,0\n3,3\n");
  const std::string explore = "explore net.npz --around a.csv -o out.h5";
  expect_refusal(explore, "radius");
  expect_refusal(explore + " --radius 1 --max-regions 1", "--max-regions", 2);
  expect_refusal(explore + " --radius 1 --box 0:1", "outside the domain", 2);
  expect_refusal("path net.npz --from a.csv --to a.csv --to-rows 0 -o out.h5", "row i", 2);
  expect_refusal("region net.npz -o out.h5", "--id");
  expect_refusal("region net.npz --id 0 -o out.h5", "not a graph");
  ASSERT_EQ(run("build net.npz --shard 1/2 -o shard.h5").status, 0);
  expect_refusal("region shard.h5 --id 0 -o out.h5", "shard");
  expect_refusal("region net.npz --at a.csv -o out.h5", "one point");
  expect_refusal("build net.npz --count-only --measures", "--count-only");
}

}  // namespace
}  // namespace dualgraph::testing
