// Which part of a model is read, and that nothing in that part is skipped.
#include "onnx_fixture.hpp"

namespace dualgraph::testing {
namespace {

TEST_F(OnnxTest, PassesOverOutputsThatOnlyHandAStateOn) {
  const auto chosen = [&](const std::string& first) {
    return outputs(model_with("(float[1,2] s, float[1,2] x) => (float[N] first, float[N] y)",
                              layer_, first + " y = Relu(x)"),
                   {1, -1});
  };
  for (const std::string first :
       {"first = Identity(s)", "first = Identity(x)", "first = Add(s,b)", "first = MatMul(s,w)",
        "first = Identity(b)", "first = Shape(x)"}) {
    EXPECT_EQ(chosen(first), (Numbers{1, 0})) << first;
  }
  EXPECT_EQ(chosen("first = MatMul(x,w)"), (Numbers{-2, 6}));
  EXPECT_EQ(chosen("n = Neg(s) first = Relu(n)"), (Numbers{0, 1}));
  expect_refusal(
      model_with("(float[2] x) => (float[2] e, float[2] y)", "", "e = Elu(x) y = Relu(x)"),
      "`tensor` chooses among 'e', 'y'");
}

TEST_F(OnnxTest, EndsAtTheTensorThatIsAskedFor) {
  const auto proto = model("1,2", layer_, "p = MatMul(x,w) r = Relu(p) y = Elu(r)");
  reading_.tensor = "p";
  EXPECT_EQ(outputs(proto, {1, 1}), (Numbers{4, -2}));
  reading_.tensor = "r";
  EXPECT_EQ(outputs(proto, {1, 1}), (Numbers{4, 0}));
  reading_.tensor = "w";
  expect_refusal(proto, "'w' does not depend on an input");
  reading_.tensor = "q";
  expect_refusal(proto, "no tensor 'q'; its outputs are 'y'");
}

TEST_F(OnnxTest, JoinsTheInputsThatMatterInTheFilesOrder) {
  const auto proto = model_with(
      "(float[N,2] z, float[N,M] unused, float[N,3] shaped, float[N,1] a) => (float[N] y)", "",
      "s = Shape(shaped) e = Expand(a,s) y = Concat<axis=1>(e,z)");
  EXPECT_EQ(outputs(proto, {1, 2, 3}), (Numbers{3, 3, 3, 1, 2}));
  EXPECT_EQ(notices(proto),
            "the inputs 'z' [1, 2], 'a' [1, 1] are joined into one vector, in this order");
  const auto inputs = [&](const std::string& signature) {
    return load(model_with(signature + " => (float[N] y)", "", "y = Add(a,b)")).network.inputs();
  };
  EXPECT_EQ(inputs("(float[4,2] a, float[4,1] b)"), 3);
  EXPECT_EQ(inputs("(float[4,2] a, float[2] b)"), 10);
  EXPECT_EQ(inputs("(float[1,2] a, float b)"), 3);
  expect_refusal(model_with("(float[1,2] x, float[2,2] w) => (float[N] y)", "", "y = MatMul(x,w)"),
                 "without its weights");
}

TEST_F(OnnxTest, SortsNodesButKeepsTheirOrderWhereItCan) {
  const Network network =
      load(model("1,2", "", "y = Add(second,first) first = Relu(n) n = Neg(x) second = Relu(x)"))
          .network;
  EXPECT_EQ(network.nodes()[network.layers()[0].node].name, "first");
  EXPECT_EQ(evaluate(network, Numbers{-1, 2}).outputs, (Numbers{1, 2}));
  expect_refusal(model("1,2", "", "p = Add(x,q) q = Relu(p) y = Relu(q)"), "cycle");
  expect_refusal(model("1,2", "", "y = Add(x,y)"), "cycle");
  expect_refusal(model("1,2", "", "y = Add(x,q)"), "no node computes 'q'");
}

TEST_F(OnnxTest, TakesOnlyTheShapeOfABranchThatFeedsShape) {
  const std::string constants = layer_ + ", float[3,1] c = {1,2,3}";
  const Network network =
      load(model("1,2", constants,
                 "r = Relu(x) t = Tanh(r) p = MatMul(t,w) e = Exp(c) m = Mul(p,e) s = Shape(m) "
                 "y = Expand(x,s)"))
          .network;
  EXPECT_EQ(network.bits(), 0);
  EXPECT_EQ(evaluate(network, Numbers{1, 2}).outputs, (Numbers{1, 2, 1, 2, 1, 2}));
  expect_refusal(model("1,2", "", "e = Exp(x) s = Shape(e) y = Expand(e,s)"), "Exp node");
  const auto batched =
      model("3,2", "",
            "t = ThresholdedRelu(x) a = Shape(x) z = ConstantOfShape(a) u = Add(t,z) "
            "s = Shape(u) y = Expand(x,s)");
  EXPECT_EQ(outputs(batched, {1, 2}), (Numbers{1, 2}));
  const auto zeros = model("3,2", "", "s = Shape(x) z = ConstantOfShape(s) y = Add(x,z)");
  EXPECT_EQ(outputs(zeros, {1, 2}), (Numbers{1, 2}));
  EXPECT_EQ(load(model("3,2", constants, "y = Add(x,c)")).network.inputs(), 6);
  // The values of e decide a shape, so they cannot be made up.
  expect_refusal(model("1,2", constants,
                       "e = Exp(b) n = Cast<to=7>(e) t = Tile(x,n) s = Shape(t) y = Expand(x,s)"),
                 "not a whole number");
}

TEST_F(OnnxTest, RefusesWhatItWouldOtherwiseSkip) {
  const auto refused = [&](const std::string& nodes, const std::string& cause, int opset = 13) {
    expect_refusal(model("1,1,2", layer_ + ", int64[1] i = {1}, float[1] c = {1}", nodes, opset),
                   cause);
  };
  refused("y = Add(x,b,b)", "further input 'b'");
  refused("d, y = Dropout(x)", "first output");
  refused("y = LeakyRelu<alpha=0.5, alpha=0.25>(x)", "'alpha' twice");
  refused("y = ReduceSum<axes=[2]>(x,i)", "both an attribute and an input");
  refused("y = Relu(x) y = Neg(x)", "'y' is defined twice");
  refused("b = Neg(x) y = Relu(b)", "'b' is defined twice");
  refused("y = com.example.Relu(x)", "com.example.Relu node");
  refused("y = Dropout(x)", "training mode", 6);
  refused("y = BatchNormalization<is_test=0>(x,c,c,c,c)", "training mode", 6);
  refused("y = AveragePool(x)", "kernel_shape");
  refused("y = Pad<mode=1, pads=[0,0,1,0,0,0]>(x)", "does not hold text", 10);
  refused(R"(y = Pad<mode="reflect", pads=[0,0,1,0,0,-1]>(x))", "crops", 10);
  refused(R"(y = Pad<mode="wrap", pads=[0,0,1,0,0,-1]>(x))", "crops", 10);
  expect_refusal(model("1,2", "float[2,2,1] w = {1,2,3,4}", "y = MatMul(x,w)"), "stack of");
  refused("p, y = Split<axis=2, split=[0,1]>(x)", "sizes", 11);
  expect_refusal(model("1", "float[1] c = {1}, float[1] c = {2}", "y = Mul(x,c)"), "twice");
  EXPECT_EQ(outputs(model("1", "float[1] c = {2}, float[1] c = {2}", "y = Mul(x,c)"), {3}),
            Numbers{6});
  EXPECT_TRUE(notices(model("1", "", "y = Relu(x)", 99)).starts_with("operator set 99"));
}

TEST_F(OnnxTest, RefusesPartsOfAModelThatGiveANameAnotherMeaning) {
  const auto plain = model_with("(float[1] x, float[1] c) => (float[1] y)", "", "y = Add(x,c)");
  auto proto = plain;
  proto.mutable_graph()->add_sparse_initializer()->mutable_values()->set_name("c");
  expect_refusal(proto, "'c' is a sparse initializer");
  proto = plain;
  proto.add_functions()->set_name("Add");
  expect_refusal(proto, "local function 'Add'");
  proto = plain;
  proto.mutable_graph()->mutable_node(0)->add_attribute()->mutable_g();
  expect_refusal(proto, "subgraphs");
  proto = plain;
  proto.add_opset_import()->set_version(6);
  expect_refusal(proto, "operator sets 6 and 13");
}

}  // namespace
}  // namespace dualgraph::testing
