#include "core/text.hpp"
#include "onnx_fixture.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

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

TEST_F(OnnxTest, TransposesAConvolution) {
  const auto spread = [&](const std::string& attributes, int opset = 13) {
    return model("1,1,3", "float[1,1,3] k = {1,10,100}",
                 "y = ConvTranspose<" + attributes + ">(x,k)", opset);
  };
  const std::map<std::string, Numbers> cases{
      {"strides=[2]", {1, 10, 102, 20, 203, 30, 300}},
      {"strides=[2], pads=[1,2]", {10, 102, 20, 203}},
      {"strides=[2], pads=[4,0], output_padding=[1]", {203, 30, 300, 0}},
      {R"(strides=[2], auto_pad="SAME_UPPER")", {1, 10, 102, 20, 203, 30}},
      {R"(strides=[2], auto_pad="SAME_LOWER")", {10, 102, 20, 203, 30, 300}},
      {"strides=[2], output_shape=[4]", {102, 20, 203, 30}},
      {"dilations=[2]", {1, 2, 13, 20, 130, 200, 300}}};
  for (const auto& [attributes, expected] : cases) {
    EXPECT_EQ(outputs(spread(attributes), {1, 2, 3}), expected) << attributes;
  }
  expect_refusal(spread("strides=[2], output_shape=[4]", 9), "not well defined");
  expect_refusal(spread("output_shape=[9]"), "not well defined");
  const std::string kernel = "float[2,2,1,1] k = {1,10,100,1000}, float[2] b = {1,-1}";
  EXPECT_EQ(outputs(model("1,2,1,1", kernel, "y = ConvTranspose(x,k,b)"), {1, 2}),
            (Numbers{202, 2009}));
  EXPECT_EQ(outputs(model("1,2,1,1", kernel, "y = ConvTranspose<group=2>(x,k)"), {1, 2}),
            (Numbers{1, 10, 200, 2000}));
}

TEST_F(OnnxTest, ResizesInEveryMode) {
  const auto resized = [&](const std::string& placing, const std::string& rest,
                           const std::string& target = "twice") {
    return model("1,3",
                 "float[2] twice = {1,2}, float[2] odd = {1,1.5}, int64[2] four = {1,4}, "
                 "int64[2] one = {1,1}",
                 fmt::format(R"(y = Resize<coordinate_transformation_mode="{}", {}>(x,none,{}))",
                             placing, rest, target),
                 19);
  };
  const std::string linear = R"(mode="linear")";
  const std::vector<std::pair<onnx::ModelProto, Numbers>> cases{
      {resized("half_pixel", linear), {0, 3, 9, 18, 30, 36}},
      {resized("asymmetric", linear), {0, 6, 12, 24, 36, 36}},
      {resized("align_corners", linear, "none,four"), {0, 8, 20, 36}},
      {resized("half_pixel", linear, "odd"), {0, 6, 16, 32}},
      {resized("half_pixel_symmetric", linear, "odd"), {0, 8, 20, 36}},
      {resized("half_pixel", linear, "none,one"), {12}},
      {resized("pytorch_half_pixel", linear, "none,one"), {0}},
      {resized("asymmetric", R"(mode="nearest")"), {0, 0, 12, 12, 36, 36}},
      {resized("asymmetric", R"(nearest_mode="round_prefer_ceil")"), {0, 12, 12, 36, 36, 36}},
      {resized("half_pixel", R"(nearest_mode="floor")"), {0, 0, 0, 12, 12, 36}},
      {resized("tf_half_pixel_for_nn", R"(nearest_mode="ceil")"), {12, 12, 36, 36, 36, 36}},
      {model("1,3", "float[1] s = {2}", "y = Resize<axes=[-1]>(x,none,s)", 18),
       {0, 0, 12, 12, 36, 36}},
      {model("1,3", "", "y = Upsample<scales=[1.0,1.5]>(x)", 7), {0, 0, 12, 36}}};
  for (const auto& [proto, expected] : cases) {
    EXPECT_EQ(outputs(proto, {0, 12, 36}), expected) << proto.graph().node(0).DebugString();
  }
  expect_refusal(resized("tf_crop_and_resize", linear), "tf_crop_and_resize");
  expect_refusal(resized("half_pixel", R"(mode="cubic")"), "cubic");
  expect_refusal(resized("half_pixel", R"(nearest_mode="even")"), "even");
  expect_refusal(resized("half_pixel", "antialias=1"), "antialias");
  expect_refusal(resized("half_pixel", R"(keep_aspect_ratio_policy="not_larger")"), "not_larger");
  expect_refusal(resized("half_pixel", linear, "twice,four"), "either");
  // As a float, 0.7 is a little less, but its product with 10 rounds to 7.
  expect_refusal(model("10", "float[1] s = {0.7}", "y = Resize(x,none,s)"), "rounding decides");
}

TEST_F(OnnxTest, RepeatsMasksAndShufflesValues) {
  const std::string constants = "int64[2] r = {2,2}, bool[2] m = {1,0}, float[1] c = {7}";
  EXPECT_EQ(outputs(model("2,1", constants, "y = Tile(x,r)"), {1, 2}),
            (Numbers{1, 1, 2, 2, 1, 1, 2, 2}));
  EXPECT_EQ(outputs(model("1,2", constants, "y = Where(m,c,x)"), {1, 2}), (Numbers{7, 2}));
  const Numbers eight{1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_EQ(outputs(model("1,8,1,1", "", "y = DepthToSpace<blocksize=2>(x)"), eight),
            (Numbers{1, 3, 5, 7, 2, 4, 6, 8}));
  EXPECT_EQ(outputs(model("1,4,1,2", "", R"(y = DepthToSpace<blocksize=2, mode="CRD">(x))"), eight),
            (Numbers{1, 3, 2, 4, 5, 7, 6, 8}));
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
  EXPECT_EQ(outputs(model("1,3", "int64[4] p = {0,2,0,1}", R"(y = Pad<mode="wrap">(x,p))", 19),
                    {1, 2, 3}),
            (Numbers{2, 3, 1, 2, 3, 1}));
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
    EXPECT_EQ(loaded.network.bits(), 0);
    EXPECT_EQ(evaluate(loaded.network, Numbers{1, 1}).outputs, (Numbers{4, -2}));
    EXPECT_EQ(loaded.network.dropped_ending(), end.substr(4, end.find('(') - 4));
    EXPECT_EQ(load_network_file(file_, {{}, "p"}).network.dropped_ending(), "");
  }
  const std::string binary = "s = Sigmoid(x) n = Sub(one,s) p = Concat<axis=1>";
  const std::string constants = "float[1] one = {1}";
  EXPECT_EQ(outputs(model("N,1", constants, binary + "(n,s) y = ArgMax<axis=1>(p)"), {3}),
            Numbers{3});
  expect_refusal(model("N,1", constants, binary + "(s,n) y = ArgMax<axis=1>(p)"), "Sigmoid");
}

TEST_F(OnnxTest, SaysWhetherADroppedEndKeepsTheClass) {
  const auto ending = [&](const std::string& nodes, const std::string& shape = "1,2") {
    return model(shape, "float[1] two = {2}, float[2] each = {1,3}, float[1] minus = {-1}", nodes);
  };
  const std::string normalised = "l = ReduceLogSumExp<axes=[1]>(x) s = Sub(x,l) ";
  for (const std::string& nodes : std::vector<std::string>{
           "t = Tanh(x) s = Add(t,minus) y = Mul(two,s)", "t = Sigmoid(x) y = Div(t,two)",
           normalised + "y = Exp(s)", normalised + "y = ArgMax<axis=1>(s)"}) {
    EXPECT_EQ(outputs(ending(nodes), {3, 5}), (Numbers{3, 5}));
    EXPECT_TRUE(notices(ending(nodes)).ends_with("position of the largest output")) << nodes;
  }
  for (const auto& proto :
       {ending("t = Tanh(x) s = Mul(t,each) y = Add(s,two)"),
        ending("t = Sigmoid(x) y = Sub(t,each)"), ending("t = Tanh(x) y = Add(t,two)", "1,1")}) {
    EXPECT_TRUE(notices(proto).ends_with("the class may differ from the model's"));
  }
  expect_refusal(ending("t = Tanh(x) s = Mul(t,each) y = ArgMax<axis=1>(s)"), "Tanh");
  expect_refusal(ending("t = Tanh(x) y = Mul(t,minus)"), "Tanh");
  expect_refusal(ending("t = Tanh(x) y = Sub(two,t)"), "Tanh");
  expect_refusal(ending("t = Tanh(x) y = Div(two,t)"), "Tanh");
  expect_refusal(ending("y = ReduceLogSumExp(x)"), "ends in ReduceLogSumExp");
  expect_refusal(ending("l = ReduceLogSumExp(x) y = Sub(l,x)"), "ReduceLogSumExp");
  expect_refusal(ending("l = ReduceLogSumExp<axes=[2]>(x) y = Sub(x,l)", "1,2,2"), "all of");
  expect_refusal(ending(normalised + "y = Relu(s)"), "ReduceLogSumExp");
}

TEST_F(OnnxTest, RefusesByOperatorAndNode) {
  const auto refused = [&](const std::string& nodes, const std::string& cause) {
    expect_refusal(model("1,2", layer_, nodes), cause);
  };
  refused("t = Tanh(x) y = MatMul(t,w)", "Tanh node 't'");
  refused("t = Softmax(x) y = Mul(t,b)", "Softmax node 't'");
  refused("y = Elu(x)", "Elu node 'y': the operator is not supported");
  refused("y = Relu<cap=6.0>(x)", "attribute 'cap'");
  refused("y = Clip(x,x)", "depends on the network's input");
  refused("y = Mul(x,x)", "not piecewise linear");
  refused("y = Cast<to=7>(x)", "not linear");
  refused("y = Softmax<axis=0>(x)", "single value");
  refused("y = Floor(x)", "Floor node 'y': the operator is not supported");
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
  // A tensor that the output does not use is still the model's.
  onnx::ModelProto proto = stored_at("data");
  onnx::NodeProto& unused = *proto.mutable_graph()->add_node();
  *unused.add_attribute()->mutable_g() = stored_at("of_a_branch").graph();
  EXPECT_EQ(load(proto).weight_files,
            (std::vector{folder_.path() / "data", folder_.path() / "of_a_branch"}));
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

TEST_F(OnnxTest, StoresAMaxPoolingWithItsGraph) {
  const Network network = load(model("1,1,3", "", "y = MaxPool<kernel_shape=[2]>(x)")).network;
  BuildOptions options;
  options.network = file_;
  options.output = folder_.path() / "graph.h5";
  for (const Method method : {Method::automatic, Method::reference}) {
    options.method = method;
    EXPECT_EQ(build(options, MPI_COMM_SELF).regions, 4);
    EXPECT_EQ(open_graph(options.output).network(), network);
    EXPECT_EQ(verify(read_graph(options.output, {}), {}, {}).checked_edges, 4);
  }
}

TEST(OnnxFiles, HaveTheirKnownCounts) {
  const std::map<std::string, std::uint64_t> counts{{"constant-product.onnx", 12},
                                                    {"conv-transpose.onnx", 9},
                                                    {"gz.onnx.gz", 66},
                                                    {"logsumexp.onnx", 29},
                                                    {"passthrough.onnx", 61},
                                                    {"resize.onnx", 71},
                                                    {"second-output.onnx", 27},
                                                    {"shape-branch.onnx", 34},
                                                    {"tanh-rescale.onnx", 30},
                                                    {"tile.onnx", 40},
                                                    {"two-inputs.onnx", 16},
                                                    {"unsorted.onnx", 29}};
  for (const auto& [name, regions] : counts) {
    BuildOptions options;
    options.network = std::filesystem::path(DUALGRAPH_SOURCE_DIR) / "tests/data/faults" / name;
    options.count_only = true;
    options.box = "-1:1";
    options.tensor = name == "second-output.onnx" ? std::optional("y") : std::nullopt;
    EXPECT_EQ(build(options, MPI_COMM_SELF).regions, regions) << name;
  }
}

// The expected values are ONNX Runtime's.
TEST(OnnxFiles, ComputeTheirShapesAsPyTorchExportsThem) {
  const auto folder = std::filesystem::path(DUALGRAPH_SOURCE_DIR) / "tests/data/faults";
  const std::map<std::string, std::vector<double>> cases{
      {"expand.onnx", {0, 1.43599, 0.495709, 1.13664}},
      {"unflatten.onnx", {-0.149891, -0.13087, -0.151586}}};
  for (const auto& [name, expected] : cases) {
    const auto found = evaluate(read_network(folder / name), std::vector{1.0, -2.0, 3.0}).outputs;
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t output = 0; output < found.size(); ++output) {
      EXPECT_NEAR(found[output], expected[output], 1e-5) << name;
    }
  }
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
