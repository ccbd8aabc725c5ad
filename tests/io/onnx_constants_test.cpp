// Element types, and what is computed from a model's constants.
#include "onnx_fixture.hpp"

namespace dualgraph::testing {
namespace {

class OnnxConstantsTest : public OnnxTest {
 protected:
  /// Adds the constant `c`, which `nodes` compute, to its input.
  static onnx::ModelProto computing(const std::string& nodes) {
    return model("1",
                 "int64[3] a = {7,-7,300}, int64[3] b = {-2,2,300}, int64 two = {2}, "
                 "int64 nine = {9}, int64 zero = {0}, int64 huge = {9007199254740993}, "
                 "uint8 byte = {200}, float[3] f = {2.5,-2.5,0}, float seven = {0.7}, "
                 "float ten = {10}, float near = {2049}, double odd = {16777217}",
                 nodes + " r = Cast<to=11>(c) y = Add(x,r)");
  }

  static onnx::ModelProto typed(const std::string& type, const std::string& nodes) {
    return model_with("(" + type + "[1,2] x) => (float[N] y)",
                      type + "[1] c = {2}, float[1] f = {2}", nodes);
  }
};

TEST_F(OnnxConstantsTest, ComputesAsTheTypesDemand) {
  const std::map<std::string, Numbers> cases{
      {"c = Div(a,b)", {-3, -3, 1}},
      {"c = Mod(a,b)", {-1, 1, 0}},
      {"c = Mod<fmod=1>(a,b)", {1, -1, 0}},
      {"c = Equal(a,b)", {0, 0, 1}},
      {"l = Less(a,b) c = Not(l)", {1, 0, 1}},
      {"g = Greater(a,b) c = Where(g,two,b)", {2, 2, 300}},
      {"g = GreaterOrEqual(a,b) l = LessOrEqual(a,b) c = And(g,l)", {0, 0, 1}},
      {"g = Greater(a,b) l = Less(a,b) c = Or(g,l)", {1, 1, 0}},
      {"g = Greater(a,b) l = Less(b,nine) c = Xor(g,l)", {0, 1, 0}},
      {"c = Min(a,b,nine)", {-2, -7, 9}},
      {"c = Max(a,b)", {7, 2, 300}},
      {"c = Abs(b)", {2, 2, 300}},
      {"c = Pow(b,two)", {4, 4, 90000}},
      {"c = ReduceProd(b)", {-1200}},
      {"c = ReduceSum(a)", {300}},
      {"c = Size(a)", {3}},
      {"c = Range(two,nine,two)", {2, 4, 6, 8}},
      {"m = Neg(two) c = Range(nine,two,m)", {9, 7, 5, 3}},
      {"c = Floor(f)", {2, -3, 0}},
      {"c = Ceil(f)", {3, -2, 0}},
      {"s = Mul(f,f) c = Sqrt(s)", {2.5, 2.5, 0}},
      {"c = Cast<to=7>(f)", {2, -2, 0}},
      {"c = Cast<to=9>(f)", {1, 1, 0}},
      {"i = CastLike(f,a) c = Div(i,two)", {1, -1, 0}},
      {"h = CastLike(b,f) c = Div(h,ten)", {-0.2, 0.2, 30}},
      {"c = Relu(f)", {2.5, 0, 0}},
      {"c = Clip(a,two,nine)", {7, 2, 9}},
      {"c = Cast<to=1>(odd)", {16777216}},
      {"c = Cast<to=10>(near)", {2048}},
      {"c = Cast<to=16>(seven)", {179.0 / 256}}};
  for (const auto& [nodes, expected] : cases) {
    EXPECT_EQ(outputs(computing(nodes), {0}), expected) << nodes;
  }
}

TEST_F(OnnxConstantsTest, SaysThatComputedValuesAreNotRounded) {
  EXPECT_EQ(notices(model("1", "", "h = Cast<to=10>(x) y = Cast<to=1>(h)")),
            "the model casts to float16, but the network does not round");
  EXPECT_EQ(notices(model("1", "", "h = Cast<to=11>(x) y = Cast<to=1>(h)")), "");
}

TEST_F(OnnxConstantsTest, RefusesWhatARuntimeWouldWrapOrRound) {
  expect_refusal(computing("c = Cast<to=2>(a)"), "does not fit its type, uint8");
  expect_refusal(computing("c = Add(byte,byte)"), "does not fit its type, uint8");
  expect_refusal(computing("c = Sub(huge,two)"), "2^53");
  expect_refusal(computing("c = ReduceMean(a)"), "int64");
  expect_refusal(computing("c = Div(a,zero)"), "by zero");
  expect_refusal(computing("c = Mod(a,zero)"), "by zero");
  expect_refusal(computing("c = Sqrt(ten)"), "exact root");
  expect_refusal(computing("c = Cast<to=17>(f)"), "element type 17");
  // The exact product is below 7, and the rounded one is 7.
  expect_refusal(computing("p = Mul(seven,ten) n = Identity(p) c = Floor(n)"),
                 "how 'n' is rounded");
  expect_refusal(computing("p = Mul(seven,ten) c = Cast<to=7>(p)"), "how 'p' is rounded");
}

TEST_F(OnnxConstantsTest, ReadsIntegerInputsOnlyWhereTheyActAsReals) {
  for (const std::string type : {"uint8", "int32", "int64"}) {
    const auto proto = typed(type, "t = Transpose(x) r = Cast<to=1>(t) y = Div(r,f)");
    EXPECT_EQ(outputs(proto, {3, 5}), (Numbers{1.5, 2.5}));
    EXPECT_TRUE(notices(proto).ends_with("extends it to real numbers"));
  }
  EXPECT_EQ(outputs(typed("int64", "p = Mul(x,c) y = Relu(p)"), {3, -5}), (Numbers{6, 0}));
  expect_refusal(typed("int64", "d = Div(x,c) y = Cast<to=1>(d)"), "rounds its result to int64");
  expect_refusal(typed("int64", "p = Neg(x) y = ReduceMean(p)"), "computes in int64");
  expect_refusal(typed("uint8", "y = Sub(x,c)"), "computes in uint8");
  expect_refusal(typed("int32", "y = Cast<to=3>(x)"), "from int32 to int8");
  expect_refusal(typed("uint8", "y = Cast<to=9>(x)"), "from uint8 to bool");
  expect_refusal(model("1,3", "", "l = ArgMax<axis=1>(x) y = Cast<to=9>(l)"), "to bool");
  expect_refusal(model_with("(complex64[1] x) => (float[1] y)", "", "y = Identity(x)"),
                 "COMPLEX64");
}

// With e = 2^-30, (1 + e)^2 = 1 + 2e + e^2 is no double. Each model takes 1 + 2e away again, so
// that its one neuron has the sign of e^2 x only if nothing was rounded.
TEST_F(OnnxConstantsTest, MultipliesConstantsWithoutRounding) {
  const std::string constants =
      "double[1,1] a = {1.000000000931322574615478515625}, double[1,1] three = {3}, "
      "double[1,1] b = {1.00000000186264514923095703125}, int64[3] s = {1,1,1}";
  const auto regions = [&](const std::string& nodes) {
    load(model("1,1", constants, nodes + " y = Relu(d)"));
    BuildOptions options;
    options.network = file_;
    options.count_only = true;
    return build(options, MPI_COMM_SELF).regions;
  };
  const std::string rest = " q = MatMul(x,b) d = Sub(p,q)";
  EXPECT_EQ(regions("w = MatMul(a,a) p = MatMul(x,w)" + rest), 2);
  EXPECT_EQ(regions("w = Gemm(a,a) t = Transpose(w) p = MatMul(t,x)" + rest), 2);
  EXPECT_EQ(regions("w = Mul(a,a) c = Concat<axis=0>(w) p = Mul(x,c)" + rest), 2);
  EXPECT_EQ(regions("w = Mul(a,a) k = Reshape(w,s) i = Reshape(x,s) p = Conv(i,k)" + rest), 2);
  // Here the neuron is 0 everywhere only if nothing was rounded.
  EXPECT_EQ(regions("w = Div(b,three) t = MatMul(x,w) p = Mul(t,three)" + rest), 1);
  EXPECT_EQ(regions("w = Reciprocal(three) t = Div(x,w) q = Mul(x,three) d = Sub(t,q)"), 1);
  EXPECT_EQ(regions("w = Mul(a,a) p = MatMul(x,w) t = MatMul(x,a) q = MatMul(t,a) d = Sub(p,q)"),
            1);
}

TEST_F(OnnxConstantsTest, UsesProductsAndQuotientsAsWeightsAndBiases) {
  EXPECT_EQ(outputs(model("1,2", layer_, "p = Gemm<transB=1>(w,w,b) y = MatMul(x,p)"), {1, 10}),
            (Numbers{-34, 234}));
  EXPECT_EQ(outputs(model("1,2", layer_, "q = Div(b,w) y = MatMul(x,q)"), {2, 3}),
            (Numbers{3, -0.25}));
  EXPECT_EQ(outputs(model("1", layer_, "q = Div(b,w) y = Add(x,q)"), {1}),
            (Numbers{2, 0.5, 4.0 / 3, 1.25}));
}

TEST_F(OnnxConstantsTest, RefusesConstantsAboveTheLimits) {
  const std::string constants = "int64[2] s = {1024,1024}, double[1] t = {0.1}, int64 n = {40}";
  expect_refusal(model("1", constants, "c = ConstantOfShape(s) p = MatMul(c,c) y = Mul(x,p)"),
                 "limit");
  expect_refusal(model("1", constants, "p = Pow(t,n) y = Mul(x,p)"), "900 bits");
  expect_refusal(model("1", constants, "p = Mul(t,t) y = Div(x,p)"), "exact divisor");
}

}  // namespace
}  // namespace dualgraph::testing
