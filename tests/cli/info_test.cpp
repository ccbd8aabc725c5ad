#include "program.hpp"

namespace dualgraph::testing {
namespace {

TEST_F(ProgramTest, CountsTheParametersOfADenseLayerOnSeveralAxesOnce) {
  const auto parameters = [&](const std::string& name) {
    return json_of("info '" DUALGRAPH_SOURCE_DIR "/tests/data/faults/" + name + "'")["parameters"];
  };
  EXPECT_EQ(parameters("parameters.onnx"), (2 * 4 + 4) + (4 * 2 + 2));
  EXPECT_EQ(parameters("conv-transpose.onnx"), (2 * 2 + 2) + (8 * 2 + 2));
  EXPECT_EQ(parameters("tile.onnx"), (4 * 6 + 6) + (6 * 5 + 5) + (5 * 2 + 2));
}

TEST_F(ProgramTest, DoesNotIgnoreATensorOfAGraph) {
  ASSERT_EQ(run("build net.npz -o g.h5").status, 0);
  expect_refusal("info g.h5 --tensor relu1", "--tensor");
}

}  // namespace
}  // namespace dualgraph::testing
