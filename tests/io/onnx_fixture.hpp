// Writes small ONNX models and reads them as networks.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <onnx/defs/parser.h>

#include <algorithm>

#include "dualgraph/build.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "io/networks/network_file.hpp"
#include "network/forward.hpp"
#include "parallel/team.hpp"
#include "results/graph_reader.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {

class OnnxTest : public ::testing::Test {
 protected:
  using Numbers = std::vector<double>;

  /// From ONNX's text form, in which an input named `none` is one that is left out.
  static onnx::ModelProto model_with(const std::string& signature, const std::string& constants,
                                     const std::string& nodes, int opset = 13) {
    const std::string text =
        fmt::format(R"(<ir_version: 8, opset_import: ["" : {}]> g {} {} {{ {} }})", opset,
                    signature, constants.empty() ? "" : "<" + constants + ">", nodes);
    onnx::ModelProto proto;
    const auto status = onnx::OnnxParser::Parse(proto, text.c_str());
    EXPECT_TRUE(status.IsOK()) << status.ErrorMessage();
    for (onnx::NodeProto& node : *proto.mutable_graph()->mutable_node()) {
      std::replace(node.mutable_input()->begin(), node.mutable_input()->end(), std::string("none"),
                   std::string());
    }
    return proto;
  }

  /// The input is `x` and the output `y`.
  static onnx::ModelProto model(const std::string& shape, const std::string& constants,
                                const std::string& nodes, int opset = 13) {
    return model_with("(float[" + shape + "] x) => (float[N] y)", constants, nodes, opset);
  }

  LoadedNetwork load(const onnx::ModelProto& proto) {
    write_file(file_, proto.SerializeAsString());
    return load_network_file(file_, reading_);
  }

  Numbers outputs(const onnx::ModelProto& proto, const Numbers& point) {
    return evaluate(load(proto).network, point).outputs;
  }

  void expect_refusal(const onnx::ModelProto& proto, const std::string& cause) {
    const std::string outcome = outcome_of([&] { load(proto); });
    EXPECT_TRUE(outcome.starts_with("bad input") && outcome.find(cause) != std::string::npos)
        << outcome << "\nlacks: " << cause;
  }

  /// All notices, one to a line.
  std::string notices(const onnx::ModelProto& proto) {
    return fmt::format("{}", fmt::join(load(proto).notices, "\n"));
  }

  /// The patterns and pairs from `build`, once `verify` has passed them.
  auto verified_graph(const onnx::ModelProto& proto) {
    load(proto);
    BuildOptions options;
    options.network = file_;
    options.output = folder_.path() / "graph.h5";
    build(options, MPI_COMM_SELF);
    EXPECT_GT(verify(read_graph(options.output, {}), {}, {}).checked_regions, 6);
    const GraphReader graph = open_graph(options.output);
    return std::pair(graph.patterns({0, graph.header().regions}),
                     graph.pairs({0, graph.header().edges}));
  }

  World world_{MPI_COMM_SELF};
  ReadingOptions reading_;
  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.path() / "model.onnx";
  const Numbers one_to_nine_{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::string layer_ = "float[2,2] w = {1,2,3,-4}, float[2] b = {1,-1}";
};

}  // namespace dualgraph::testing
