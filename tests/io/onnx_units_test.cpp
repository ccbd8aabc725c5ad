// Clips, maxima and minima. The expected values are worked out by hand.
#include "onnx_fixture.hpp"

namespace dualgraph::testing {
namespace {

const std::string unit_bounds =
    "float zero = {0}, float two = {2}, float huge = {3.40282347e38}, float[3] c = {1,2,3}";

TEST_F(OnnxTest, ClipsWithABitForEachBound) {
  const auto expect = [&](const std::string& nodes, int opset, const Numbers& values,
                          std::size_t bits) {
    const auto proto = model("N,3", unit_bounds, nodes, opset);
    EXPECT_EQ(outputs(proto, {-4, 1, 5}), values) << nodes;
    EXPECT_EQ(load(proto).network.neurons(), bits) << nodes;
  };
  expect("y = Clip(x,zero,two)", 13, {0, 1, 2}, 6);
  expect("y = Clip(x,none,two)", 13, {-4, 1, 2}, 3);
  expect("y = Clip(x,two)", 13, {2, 2, 5}, 3);
  expect("y = Clip(x,two,zero)", 13, {0, 0, 0}, 6);
  expect("n = Neg(huge) y = Clip(x,n,huge)", 13, {-4, 1, 5}, 0);
  expect("y = Clip<min=-1.0, max=1.5>(x)", 9, {-1, 1, 1.5}, 6);
  expect("y = HardSigmoid<alpha=0.25, beta=0.125>(x)", 13, {0, 0.375, 1}, 6);
  expect("y = HardSigmoid(x)", 13, {0, 0.5 + 0.2F * 1.0, 1}, 6);
  expect("y = Abs(x)", 13, {4, 1, 5}, 3);
}

TEST_F(OnnxTest, ReadsEverySpellingOfAReluAlike) {
  const Network relu = load(model("N,3", unit_bounds, "y = Relu(x)")).network;
  EXPECT_EQ(relu.nodes().size(), 2);
  EXPECT_EQ(relu.nodes()[1].shape, Shape{3});
  for (const std::string nodes :
       {"y = Max(x,zero)", "y = Max(zero,x)", "y = Clip(x,zero)", "y = Clip(x,zero,huge)"}) {
    EXPECT_EQ(load(model("N,3", unit_bounds, nodes)).network, relu) << nodes;
  }
}

TEST_F(OnnxTest, TakesMaximaAndMinima) {
  const auto of = [&](const std::string& nodes, int opset = 13) {
    return outputs(model("N,2,3", unit_bounds + ", int64[1] last = {-1}", nodes, opset),
                   {-4, 1, 5, 0, 7, -2});
  };
  EXPECT_EQ(of("n = Neg(x) y = Max(x,c,n)"), (Numbers{4, 2, 5, 1, 7, 3}));
  EXPECT_EQ(of("y = Min(c,x,two)"), (Numbers{-4, 1, 2, 0, 2, -2}));
  EXPECT_EQ(of("y = Min(x)"), (Numbers{-4, 1, 5, 0, 7, -2}));
  EXPECT_EQ(of("m = ReduceMin<axes=[2]>(x) n = Neg(m) y = Min(x,n)"),
            (Numbers{-4, 1, 4, 0, 2, -2}));
  EXPECT_EQ(of("y = ReduceMax<axes=[1], keepdims=0>(x)"), (Numbers{0, 7, 5}));
  EXPECT_EQ(of("y = ReduceMax(x,last)", 18), (Numbers{5, 7}));
  EXPECT_EQ(of("y = ReduceMin(x)"), Numbers{-4});
  EXPECT_EQ(of("y = ReduceMin<noop_with_empty_axes=1>(x)", 18), (Numbers{-4, 1, 5, 0, 7, -2}));
  EXPECT_EQ(of("m = ReduceMax(c) n = ReduceMin(c) p = Mul(x,m) y = Add(p,n)"),
            (Numbers{-11, 4, 16, 1, 22, -5}));
  EXPECT_EQ(of("y = GlobalMaxPool(x)"), (Numbers{5, 7}));
  EXPECT_EQ(of("y = MaxPool<kernel_shape=[2], pads=[1,1]>(x)"),
            (Numbers{-4, 1, 5, 5, 0, 7, 7, -2}));
}

TEST_F(OnnxTest, TakesNoMaximumOverABatch) {
  EXPECT_EQ(load(model("2,3", "", "y = ReduceMax<axes=[1]>(x)")).network.inputs(), 3);
  EXPECT_EQ(outputs(model("2,3", "", "y = ReduceMax<axes=[0]>(x)"), {-4, 1, 5, 0, 7, -2}),
            (Numbers{0, 7, 5}));
}

TEST_F(OnnxTest, RefusesTheIndicesOfAPoolingOnlyIfTheyAreUsed) {
  EXPECT_EQ(outputs(model("1,1,3", "", "y, i = MaxPool<kernel_shape=[2]>(x)"), {1, 3, 2}),
            (Numbers{3, 3}));
  expect_refusal(model("1,1,3", "", "m, y = MaxPool<kernel_shape=[2]>(x)"), "first output");
  expect_refusal(model("N,3", unit_bounds, "t = Tanh(x) y = Min(t,two)"), "Tanh node 't'");
}

}  // namespace
}  // namespace dualgraph::testing
