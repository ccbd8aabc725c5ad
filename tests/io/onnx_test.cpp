#include <fmt/format.h>
#include <gtest/gtest.h>
#include <onnx/defs/parser.h>

#include "analysis/verify/verify.hpp"
#include "core/text.hpp"
#include "dualgraph/build.hpp"
#include "io/graph_reader.hpp"
#include "io/graph_writer.hpp"
#include "io/network_file.hpp"
#include "network/forward.hpp"
#include "parallel/communicator.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

class OnnxTest : public ::testing::Test {
 protected:
  using Numbers = std::vector<double>;

  /// From ONNX's text form. The input is `x` and the output `y`.
  static onnx::ModelProto model(const std::string& shape, const std::string& constants,
                                const std::string& nodes, int opset = 13) {
    const std::string text = fmt::format(
        R"(<ir_version: 8, opset_import: ["" : {}]> g (float[{}] x) => (float[N] y) {} {{ {} }})",
        opset, shape, constants.empty() ? "" : "<" + constants + ">", nodes);
    onnx::ModelProto proto;
    const auto status = onnx::OnnxParser::Parse(proto, text.c_str());
    EXPECT_TRUE(status.IsOK()) << status.ErrorMessage();
    return proto;
  }

  LoadedNetwork load(const onnx::ModelProto& proto) {
    write_file(file_, proto.SerializeAsString());
    return load_network_file(file_);
  }

  Numbers outputs(const onnx::ModelProto& proto, const Numbers& point) {
    return evaluate(load(proto).network, point).outputs;
  }

  void expect_refusal(const onnx::ModelProto& proto, const std::string& cause) {
    const std::string outcome = outcome_of([&] { load(proto); });
    EXPECT_TRUE(outcome.starts_with("bad input") && outcome.find(cause) != std::string::npos)
        << outcome << "\nlacks: " << cause;
  }

  /// The patterns and pairs from `build`, once `verify` has passed them.
  auto verified_graph(const onnx::ModelProto& proto) {
    load(proto);
    BuildOptions options;
    options.network = file_;
    options.output = folder_.path() / "graph.h5";
    build(options, MPI_COMM_SELF);
    VerifyOptions check;
    check.graph = options.output;
    EXPECT_GT(verify(check, Communicator(MPI_COMM_SELF)).checked_regions, 6);
    const GraphReader graph(options.output);
    return std::pair(graph.patterns({0, graph.header().regions}),
                     graph.pairs({0, graph.header().edges}));
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.path() / "model.onnx";
  const Numbers one_to_nine_{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::string layer_ = "float[2,2] w = {1,2,3,-4}, float[2] b = {1,-1}";
};

TEST_F(OnnxTest, MergesABiasButNeverMultipliesWeights) {
  const auto proto =
      model("N,2", layer_, "p = MatMul(x,w) q = Add(p,b) r = MatMul(q,w) y = Relu(r)");
  const Network network = load(proto).network;
  ASSERT_EQ(network.nodes().size(), 4);
  EXPECT_EQ(std::get<Affine>(network.nodes()[1].operation),
            (Affine{{{0, DenseMap{2, 2, {1, 3, 2, -4}}}}, {1, -1}, {}}));
  EXPECT_EQ(outputs(proto, {1, 1}), (Numbers{0, 22}));
}

TEST_F(OnnxTest, KeepsAProductThatIsReadTwiceApartFromItsBias) {
  EXPECT_EQ(outputs(model("1,2", layer_, "p = MatMul(x,w) q = Add(p,b) r = Relu(p) y = Sub(q,r)"),
                    {1, 1}),
            (Numbers{1, -3}));
}

TEST_F(OnnxTest, ReadsEveryFormOfProduct) {
  EXPECT_EQ(
      outputs(model("1,1,1,2", layer_, "y = Gemm<alpha=2.0, beta=0.5, transB=1>(x,w,b)"), {1, 1}),
      (Numbers{6.5, -2.5}));
  EXPECT_EQ(outputs(model("2", layer_, "y = MatMul(w,x)"), {1, 2}), (Numbers{5, -5}));
  EXPECT_EQ(outputs(model("1,2,2", layer_, "y = MatMul(x,w)"), {1, 0, 1, 1}),
            (Numbers{1, 2, 4, -2}));
  EXPECT_EQ(outputs(model("1,2,2", layer_, "y = MatMul(w,x)"), {1, 0, 1, 1}),
            (Numbers{3, 2, -1, -4}));
}

TEST_F(OnnxTest, SlidesWindows) {
  const auto slid = [&](const std::string& node) {
    return outputs(model("1,1,3,3", "float[1,1,2,2] k = {1,10,100,1000}", node), one_to_nine_);
  };
  EXPECT_EQ(slid("y = Conv<dilations=[2,2]>(x,k)"), Numbers{9731});
  EXPECT_EQ(slid(R"(y = Conv<strides=[2,2], auto_pad="SAME_UPPER">(x,k))"),
            (Numbers{5421, 603, 87, 9}));
  EXPECT_EQ(slid(R"(y = Conv<strides=[2,2], auto_pad="SAME_LOWER">(x,k))"),
            (Numbers{1000, 3200, 7040, 9865}));
  EXPECT_EQ(slid("y = MaxPool<kernel_shape=[2,2], strides=[2,2], ceil_mode=1>(x)"),
            (Numbers{5, 6, 8, 9}));
  const std::string pool = "y = AveragePool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,0,0]";
  EXPECT_EQ(slid(pool + ">(x)"), (Numbers{1, 2.5, 5.5, 7}));
  EXPECT_EQ(slid(pool + ", count_include_pad=1>(x)"), (Numbers{0.25, 1.25, 2.75, 7}));
  EXPECT_EQ(slid("y = ReduceMean<axes=[-2], keepdims=0>(x)"), (Numbers{4, 5, 6}));
  EXPECT_EQ(outputs(model("1,3,3", "float[3,1,2] k = {1,1,1,-1,2,0}", "y = Conv<group=3>(x,k)"),
                    one_to_nine_),
            (Numbers{3, 5, -1, -1, 14, 16}));
}

TEST_F(OnnxTest, DividesAnAverageExactly) {
  const Network network = load(model("1,1,3,3", "", "y = GlobalAveragePool(x)")).network;
  EXPECT_EQ(std::get<Affine>(network.nodes().back().operation).divisors, Numbers{9});
}

TEST_F(OnnxTest, NormalisesAndRectifiesByChannel) {
  const std::string constants =
      "float[2] g = {3,1}, float[2] b = {0,1}, float[2] m = {1,8}, float[2] v = {3,15}, float[2,1] "
      "s = {0.5,2}";
  EXPECT_EQ(outputs(model("1,2,2", constants,
                          "n = BatchNormalization<epsilon=1.0>(x,g,b,m,v) y = PRelu(n,s)"),
                    {-1, 3, 0, 12}),
            (Numbers{-1.5, 3, -2, 2}));
  EXPECT_EQ(outputs(model("2", "", "y = Clip<min=0.0>(x)", 9), {-1, 3}), (Numbers{0, 3}));
}

TEST_F(OnnxTest, MovesValues) {
  const auto moved = [&](const std::string& nodes) {
    return outputs(model("N,2,2",
                         "int64[1] last = {-1}, int64[1] far = {-9223372036854775807}, int64[1] "
                         "one = {1}, float[1,2,1] c = {7,8}",
                         nodes, 10),
                   {1, 2, 3, 4});
  };
  EXPECT_EQ(moved("y = Transpose<perm=[0,2,1]>(x)"), (Numbers{1, 3, 2, 4}));
  EXPECT_EQ(moved("y = Slice(x,last,far,one,last)"), (Numbers{3, 4, 1, 2}));
  EXPECT_EQ(moved("y = Pad<pads=[0,0,1,0,-1,0]>(x)"), (Numbers{0, 1, 2}));
  EXPECT_EQ(moved("y = Concat<axis=2>(c,x)"), (Numbers{7, 1, 2, 8, 3, 4}));
  EXPECT_EQ(moved("p, y = Split<axis=2>(x)"), (Numbers{2, 4}));
  EXPECT_EQ(moved("s = Shape(x) n = Gather(s,last) t = Concat<axis=0>(last,n) r = Reshape(x,t) y = "
                  "Gather(r,one)"),
            (Numbers{3, 4}));
}

TEST_F(OnnxTest, TakesAFixedFirstAxisAsABatchUnlessSamplesMix) {
  const std::string constants = layer_ + ", int64[2] s = {3,2}";
  EXPECT_EQ(load(model("3,1,2", constants, "r = Reshape(x,s) y = MatMul(r,w)")).network.inputs(),
            2);
  EXPECT_EQ(outputs(model("2,2", "", "y = ReduceSum(x)"), {1, 2, 3, 4}), Numbers{10});
  EXPECT_EQ(outputs(model("2,2", layer_, "y = Add(x,w)"), {1, 2, 3, 4}), (Numbers{2, 4, 6, 0}));
}

TEST_F(OnnxTest, DropsAClassifiersEndAndUnusedBranches) {
  for (const std::string end : {"y = Softmax(p)", "y = LogSoftmax(p)", "y = Tanh(p)",
                                "s = Softmax(p) y = ArgMax<axis=1>(s)"}) {
    const LoadedNetwork loaded =
        load(model("N,2", layer_, "r = Relu(x) e = Exp(r) p = MatMul(x,w) " + end));
    EXPECT_EQ(loaded.notices.size(), 1) << end;
    EXPECT_EQ(loaded.network.neurons(), 0);
    EXPECT_EQ(evaluate(loaded.network, Numbers{1, 1}).outputs, (Numbers{4, -2}));
  }
  const std::string binary = "s = Sigmoid(x) n = Sub(one,s) p = Concat<axis=1>";
  const std::string constants = "float[1] one = {1}";
  EXPECT_EQ(outputs(model("N,1", constants, binary + "(n,s) y = ArgMax<axis=1>(p)"), {3}),
            Numbers{3});
  expect_refusal(model("N,1", constants, binary + "(s,n) y = ArgMax<axis=1>(p)"), "Sigmoid");
}

TEST_F(OnnxTest, RefusesByOperatorAndNode) {
  const auto refused = [&](const std::string& nodes, const std::string& cause) {
    expect_refusal(model("1,2", layer_, nodes), cause);
  };
  refused("t = Tanh(x) y = MatMul(t,w)", "Tanh node 't'");
  refused("t = Softmax(x) y = Mul(t,b)", "Softmax node 't'");
  refused("y = Elu(x)", "Elu node 'y': the operator is not supported");
  refused("y = Relu<cap=6.0>(x)", "attribute 'cap'");
  refused("y = Clip<min=0.0, max=6.0>(x)", "[0, 6]");
  refused("y = Mul(x,x)", "not piecewise linear");
  refused("y = Cast<to=7>(x)", "not linear");
  refused("y = Softmax<axis=0>(x)", "single value");
  refused("q = Div(b,w) y = MatMul(x,q)", "exact");
  expect_refusal(model("1,1000000,1000000", "", "y = Relu(x)"), "limit");
  expect_refusal(model("1,4,4", "int64[6] p = {0,0,0,0,0,4000000}", "y = Pad(x,p)"), "limit");
  expect_refusal(model("N,M", "", "y = Relu(x)"), "no fixed shape");
}

TEST_F(OnnxTest, RefusesEveryCutOffCopy) {
  const std::string bytes = model("1,2", layer_, "y = Gemm(x,w,b)").SerializeAsString();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    write_file(file_, bytes.substr(0, size));
    EXPECT_TRUE(outcome_of([&] { read_network(file_); }).starts_with("bad input")) << size;
  }
}

TEST_F(OnnxTest, ReadsExternalDataOnlyFromTheModelsFolder) {
  const auto stored_at = [&](const std::string& location) {
    onnx::ModelProto proto = model("1", "float[1] w = {0}", "y = Mul(x,w)");
    onnx::TensorProto& weight = *proto.mutable_graph()->mutable_initializer(0);
    weight.clear_float_data();
    weight.set_data_location(onnx::TensorProto::EXTERNAL);
    weight.add_external_data()->set_key("location");
    weight.mutable_external_data(0)->set_value(location);
    return proto;
  };
  const ScratchFolder elsewhere;
  const std::string two("\0\0\0\x40", 4);
  write_file(folder_.path() / "data", two);
  write_file(folder_.path() / "short", two.substr(1));
  write_file(elsewhere.path() / "data", two);
  create_symlink(elsewhere.path() / "data", folder_.path() / "link");
  EXPECT_EQ(outputs(stored_at("data"), {3}), Numbers{6});
  expect_refusal(stored_at("short"), "cut off");
  expect_refusal(stored_at("absent"), "missing");
  expect_refusal(stored_at("link"), "outside");
  expect_refusal(stored_at(elsewhere.path() / "data"), "outside");
  expect_refusal(stored_at(".." / elsewhere.path().filename() / "data"), "outside");
}

TEST_F(OnnxTest, BuildsAConvolutionAsItsDenseMatrix) {
  const std::string next = ", float[4,2] v = {1,-2,3,1,-1,2,2,-3}";
  const std::string rest = " r = Relu(p) f = Flatten(r) q = MatMul(f,v) y = Relu(q)";
  EXPECT_EQ(
      verified_graph(model("1,1,3", "float[2,1,2] k = {1,2,3,-1}, float[2] b = {1,-2}" + next,
                           "p = Conv(x,k,b)" + rest)),
      verified_graph(model(
          "1,3", "float[4,3] k = {1,2,0,0,1,2,3,-1,0,0,3,-1}, float[4] b = {1,1,-2,-2}" + next,
          "p = Gemm<transB=1>(x,k,b)" + rest)));
}

// The dense forms carry a value v past a layer as relu(v) - relu(-v). That adds neurons whose
// signs follow from the others', so the edges are the same.
TEST_F(OnnxTest, BuildsLeakyAndResidualNetworksAsTheirDenseForms) {
  const std::string doubled =
      "float[2,4] w = {1,2,-1,-2,3,-4,-3,4}, float[4] b = {1,-1,-1,1}, float[2] c = {1,-1}, "
      "float[4,2] v = ";
  const auto dense = [&](const std::string& weights) {
    return verified_graph(model("1,2", doubled + weights,
                                "p = Gemm(x,w,b) r = Relu(p) q = Gemm(r,v,c) y = Relu(q)"))
        .second;
  };
  const auto direct = [&](const std::string& nodes) {
    return verified_graph(
               model("1,2", layer_, "p = Gemm(x,w,b) " + nodes + " q = Gemm(h,w,b) y = Relu(q)"))
        .second;
  };
  EXPECT_EQ(direct("h = LeakyRelu<alpha=0.25>(p)"), dense("{1,2,3,-4,-0.25,-0.5,-0.75,1}"));
  EXPECT_EQ(direct("r = Relu(p) h = Add(r,p)"), dense("{2,4,6,-8,-1,-2,-3,4}"));
}

TEST_F(OnnxTest, StoresAMaxPoolingButBuildsNoGraphOfIt) {
  const Network network = load(model("1,1,3", "", "y = MaxPool<kernel_shape=[2]>(x)")).network;
  BuildOptions options;
  options.network = file_;
  options.count_only = true;
  for (const Method method : {Method::automatic, Method::reference}) {
    options.method = method;
    EXPECT_TRUE(outcome_of([&] {
                  build(options, MPI_COMM_SELF);
                }).starts_with("bad input: layer 'y' is a max pooling"));
  }
  const Communicator alone(MPI_COMM_SELF);
  const auto graph = folder_.path() / "graph.h5";
  const Domain domain = Domain::unbounded(3);
  GraphWriter writer(alone, graph, network, domain, {});
  writer.begin({});
  writer.commit();
  EXPECT_EQ(GraphReader(graph).network(), network);
  VerifyOptions check;
  check.graph = graph;
  EXPECT_TRUE(outcome_of([&] { verify(check, alone); }).starts_with("bad input: layer 'y'"));
}

TEST(PublicOnnxFiles, HaveTheirKnownCounts) {
  const auto shared = std::filesystem::path(DUALGRAPH_SOURCE_DIR).parent_path() / "shared";
  if (!exists(shared / "expected.tsv")) {
    GTEST_SKIP() << "there is no folder " << shared;
  }
  const std::string table = file_contents(shared / "expected.tsv");
  std::size_t checked = 0;
  for (const std::string_view line : split(table, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() < 4 || !fields[0].ends_with(".onnx")) {
      continue;
    }
    BuildOptions options;
    options.network = shared / fields[0];
    options.count_only = true;
    if (fields[1] != "none") {
      options.box = fields[1];
    }
    const BuildSummary summary = build(options, MPI_COMM_WORLD);
    EXPECT_EQ(std::to_string(summary.regions), fields[2]) << line;
    EXPECT_EQ(std::to_string(summary.edges.value()), fields[3]) << line;
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace dualgraph::testing
