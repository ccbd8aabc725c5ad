// Runs the real program, alone and under mpirun.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/hdf5/hdf5.hpp"
#include "results/graph_reader.hpp"
#include "support/graphs.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {

using ::testing::IsSubstring;
using Json = nlohmann::json;

struct Ending {
  int status = 0;
  std::string out;
  std::string err;
};

class ProgramTest : public ::testing::Test {
 protected:
  ProgramTest() { copy_file(known_.network_file, folder_.path() / "net.npz"); }

  /// In the scratch folder; without a launcher for 0 ranks.
  [[nodiscard]] Ending run(const std::string& arguments, int ranks = 0) const {
    const std::string launcher = ranks == 0 ? "" : DUALGRAPH_LAUNCHER " " + std::to_string(ranks);
    return run_in_folder(launcher + " '" DUALGRAPH_PROGRAM "' " + arguments);
  }

  [[nodiscard]] Ending run_in_folder(const std::string& line) const {
    const std::string logs = logs_.path();
    const std::string command =
        fmt::format("cd '{0}' && timeout 120 {1} </dev/null >'{2}/out' 2>'{2}/err'",
                    folder_.path().string(), line, logs);
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), file_contents(logs + "/out"), file_contents(logs + "/err")};
  }

  [[nodiscard]] Json json_of(const std::string& arguments, int ranks = 0) const {
    const Ending ending = run(arguments + " --json", ranks);
    EXPECT_EQ(ending.status, 0) << arguments << ": " << ending.err;
    return Json::parse(ending.out);
  }

  void expect_refusal(const std::string& arguments, const std::string& cause, int ranks = 0) const {
    const Ending ending = run(arguments, ranks);
    EXPECT_EQ(ending.status, 2) << arguments;
    EXPECT_EQ(ending.out, "");
    EXPECT_PRED_FORMAT2(IsSubstring, cause, ending.err);
    // A launcher adds lines of its own.
    const auto is_ours = [&](std::string_view line) {
      return ranks == 0 ? !line.empty() : line.starts_with("dualgraph: ");
    };
    EXPECT_EQ(std::ranges::count_if(split(ending.err, '\n'), is_ours), 1) << ending.err;
  }

  [[nodiscard]] auto datasets_of(const std::string& name) const {
    const GraphReader reader = open_graph(folder_.path() / name);
    const RowRange edges{0, reader.header().edges};
    return std::tuple(reader.patterns({0, reader.header().regions}), reader.pairs(edges),
                      reader.edge_neurons(edges));
  }

  /// Every dataset, as bytes, so that NaN equals NaN.
  [[nodiscard]] std::map<std::string, std::string> contents_of(const std::string& name) const {
    const hdf5::Group file = hdf5::open_to_read(folder_.path() / name);
    std::map<std::string, std::string> contents;
    for (const std::string& path : file.dataset_paths()) {
      const std::vector<double> values = file.dataset(path).read<double>();
      contents[path].assign(reinterpret_cast<const char*>(values.data()),
                            sizeof(double) * values.size());
    }
    return contents;
  }

  KnownGraph known_ = known_graph("generic-2d");
  ScratchFolder folder_;
  ScratchFolder logs_;
};

}  // namespace dualgraph::testing
