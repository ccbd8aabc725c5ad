#include "cli/program.hpp"
#include "commands/command.hpp"

namespace dualgraph::testing {
namespace {

TEST_F(ProgramTest, ListsEachCommandUnderItsTask) {
  const std::string help = run("--help").out;
  std::size_t place = 0;
  for (const commands::CommandGroup& group : commands::command_groups()) {
    place = help.find("\n\n" + group.task + ":\n", place);
    for (const commands::Command& command : group.commands) {
      place = help.find("\n  " + command.name + "  ", place);
      ASSERT_NE(place, std::string::npos) << command.name;
    }
  }
}

TEST_F(ProgramTest, ListsSharedOptionsUnderHeadings) {
  const std::string help = run("build --help").out;
  for (const char* start : {"\n\nOptions:\n  -o, --output ", "\n\nHow to read DATA:\n      --part ",
                            "\n\nOptions of every command:\n      --config "}) {
    EXPECT_PRED_FORMAT2(IsSubstring, start, help);
  }
  // All its options are shared, so it has no section of its own.
  EXPECT_EQ(run("info --help").out.find("Options:"), std::string::npos);
}

/// Has the files that the examples name.
class ExampleTest : public ProgramTest {
 protected:
  void SetUp() override {
    std::filesystem::copy_file(DUALGRAPH_SOURCE_DIR "/tests/data/faces/hardtanh-ties.onnx",
                               folder_.path() / "network.onnx");
    write_file(folder_.path() / "train.csv", labelled_points(7));
    write_file(folder_.path() / "test.csv", labelled_points(5));
    write_file(folder_.path() / "property.vnnlib",
               "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) "
               "(declare-const Y_1 Real) (assert (and (<= 0 X_0 1) (<= 0 X_1 1) (<= Y_0 Y_1)))");
    for (const std::string graph : {"graph.h5", "before.h5", "after.h5"}) {
      ASSERT_EQ(run("build network.onnx -o " + graph).status, 0);
    }
  }

  /// Twelve points in the unit square, which `step` scatters.
  static std::string labelled_points(int step) {
    std::string table = "x,y,label\n";
    for (int row = 1; row <= 12; ++row) {
      table += fmt::format("{},{},{}\n", row / 13.0, row * step % 13 / 13.0, row % 2);
    }
    return table;
  }
};

TEST_F(ExampleTest, EveryCommandsExampleRuns) {
  const std::string heading = "\nExample:\n";
  for (const commands::Command& command : commands::all_commands()) {
    const std::string help = run(command.name + " --help").out;
    const std::size_t start = help.find(heading);
    ASSERT_NE(start, std::string::npos) << command.name;
    const std::string example = help.substr(start + heading.size());
    EXPECT_PRED_FORMAT2(IsSubstring, "  dualgraph " + command.name + " ", example);

    write_file(folder_.path() / "example.sh",
               "dualgraph() { '" DUALGRAPH_PROGRAM "' \"$@\"; }\n" + example);
    const Ending ending = run_in_folder("sh -e example.sh");
    EXPECT_EQ(ending.status, 0) << example << ending.err;
  }
}

}  // namespace
}  // namespace dualgraph::testing
