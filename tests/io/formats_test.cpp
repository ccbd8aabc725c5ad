#include <gtest/gtest.h>

#include "io/domains/domain_file.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/networks/network_file.hpp"
#include "support/hdf5_files.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

class FormatTest : public ::testing::Test {
 protected:
  [[nodiscard]] LoadedNetwork network_in(const std::string& bytes) const {
    write_file(file_, bytes);
    return load_network_file(file_);
  }

  [[nodiscard]] Domain domain_in(const std::string& text,
                                 std::optional<std::size_t> branch = {}) const {
    write_file(file_, text);
    return load_domain_file(file_, 2, branch).domain;
  }

  void expect_refused(const std::string& bytes, const std::string& cause) const {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause,
                        outcome_of([&] { return network_in(bytes); }));
  }

  static const Affine& affine_at(const Network& network, std::size_t node) {
    return std::get<Affine>(network.nodes()[node].operation);
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.path() / "file";
};

TEST_F(FormatTest, ReadsJsonTypedByHand) {
  Network expected({2});
  expected.add_dense("dense1", {1, 2, {1, 0.1}}, {3});
  expected.add_rectifier("relu1");
  expected.add_dense("dense2", {1, 1, {-2}}, {0});
  EXPECT_TRUE(network_in("\xef\xbb\xbf// A net\n{\"layers\": [{\"weights\": [[1, 0.1,],], "
                         "\"bias\": [3]}, {\"weights\": [[-2]]}, /* end */ ]}")
                  .network == expected);
  expect_refused(R"({"layers": [{"weights": [[1, 2], [3]]}]})", "ragged");
  expect_refused(R"({"layers": [{"weights": [[1]], "bais": [1]}]})", "unknown key 'bais'");
  expect_refused(R"({"W1": [[1]], "W1": [[2]]})", "twice");
  expect_refused(std::string(200, '['), "limit of 100");
}

TEST_F(FormatTest, OrdersAStateDictOrRefusesIt) {
  const Network network =
      network_in(R"({"a.10.weight": [[3]], "head.weight": [[4]], "a.2.weight": [[2]]})").network;
  EXPECT_EQ(network.nodes()[1].name, "a.2");
  EXPECT_EQ(network.nodes()[5].name, "head");
  expect_refused(R"({"p.weight": [[1]], "q.weight": [[1]]})", "in one order");
  expect_refused(R"({"0.weight": [[1]], "1.weight": [[1]], "3.weight": [[1]]})", "unevenly");
  expect_refused(R"({"0.weight": [[1]], "1.running_mean": [1]})", "batch normalisation");
}

TEST_F(FormatTest, PlacesAnUnnumberedLayerByItsShape) {
  const auto last_of = [&](const std::string& text) {
    return network_in(text).network.nodes().back().name;
  };
  EXPECT_EQ(last_of(R"({"fc1.weight": [[1]], "fc2.weight": [[1]], "fc.weight": [[1], [2]]})"),
            "fc");
  EXPECT_EQ(last_of(R"({"fc1.weight": [[1]], "fc2.weight": [[1]], "fc.weight": [[1, 2]]})"), "fc2");
  EXPECT_EQ(last_of(R"({"dense_1.kernel": [[1]], "dense.kernel": [[1]]})"), "dense_1");
  expect_refused(R"({"fc1.weight": [[1]], "fc2.weight": [[1]], "fc.weight": [[1]]})", "one order");
  expect_refused(R"({"b1.fc1.weight": [[1]], "b1.fc.weight": [[1]]})", "one order");
}

TEST_F(FormatTest, DecodesBfloat16) {
  const std::string header = R"({"0.weight":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]}})";
  const std::string bytes =
      static_cast<char>(header.size()) + std::string(7, '\0') + header + "\xc0\x3f\x20\xc0";
  EXPECT_TRUE(affine_at(network_in(bytes).network, 1).terms[0].map ==
              LinearMap(DenseMap{1, 2, {1.5, -2.5}}));
  expect_refused(bytes.substr(0, bytes.size() - 1), "cut off");
}

TEST_F(FormatTest, ReadsNnetInRawUnits) {
  const std::string text = "// net\n1,1,1,1,\n1,1,\n0,\n-1,\n9,\n4,5,\n3,7,\n2,\n0.25,\n";
  const LoadedNetwork loaded = network_in(text);
  EXPECT_TRUE(loaded.domain == Domain::cube(1, -1, 9));
  EXPECT_EQ(affine_at(loaded.network, 1).bias[0], -4);
  EXPECT_EQ(affine_at(loaded.network, 1).divisors[0], 3);
  EXPECT_EQ(weights_of(affine_at(loaded.network, 3).terms[0].map)[0], 7);
  EXPECT_EQ(affine_at(loaded.network, 3).bias[0], 5);
  expect_refused(text.substr(0, text.size() - 3), "cut off");
  expect_refused("\x80\2pickle", "torch.onnx.export");
}

TEST_F(FormatTest, ReadsKerasKernelsAsInputsByOutputs) {
  const auto save = [&](const std::string& after) {
    const hdf5::Group file = hdf5::create_file(file_);
    file.set_text("model_config", R"({"class_name": "Sequential", "config": [{"class_name": "Dense",
        "config": {"name": "d", "use_bias": false, "activation": "tanh"}})" +
                                      after + "]}");
    const hdf5::Group layer = file.add_group("model_weights").add_group("d");
    layer.set_text("weight_names", "kernel");
    write_dataset(layer, "kernel", {3, 2}, std::vector<double>{1, 2, 3, 4, 5, 6});
  };
  save("");
  const LoadedNetwork loaded = load_network_file(file_);
  EXPECT_TRUE(affine_at(loaded.network, 1).terms[0].map ==
              LinearMap(DenseMap{2, 3, {1, 3, 5, 2, 4, 6}}));
  EXPECT_EQ(loaded.notices.size(), 1);
  EXPECT_EQ(loaded.network.dropped_ending(), "the tanh of layer 'd'");
  for (const std::string tensor : {"d", ":logits", "d:logits"}) {
    const Network named = load_network_file(file_, {{}, tensor}).network;
    EXPECT_TRUE(named == loaded.network);
    EXPECT_EQ(named.dropped_ending().empty(), tensor != "d");
  }
  save(R"(, {"class_name": "ReLU", "config": {"name": "r"}})");
  expect_refused(file_contents(file_), "follows the tanh of layer 'd'");
}

TEST_F(FormatTest, ReadsDomains) {
  const std::string text = R"((declare-const X_0 Real) (declare-const X_1 Real)
      (assert (<= 0 (* 2 X_0) 1)) (assert (<= (* 3 X_1) 1)) (assert (or (<= Y_0 1) (>= Y_0 2)))
      (assert (or (= X_1 0) (>= X_1 (- 4)))))";
  const Domain domain = domain_in(text, 1);
  EXPECT_EQ(describe(domain), "[0, 0.5] x [-4, inf] cut by 1 half-space");
  EXPECT_TRUE(domain ==
              domain_in(R"({"A": [[-1, 0], [2, 0], [0, 3], [0, -1]], "b": [0, 1, 1, 4]})"));
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "disjunction of 2",
                      outcome_of([&] { return domain_in(text); }));
}

}  // namespace
}  // namespace dualgraph::testing
