#include "network/network.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "dualgraph/error.hpp"
#include "network/domain.hpp"

namespace dualgraph {
namespace {

using Values = std::vector<double>;

constexpr double infinite = std::numeric_limits<double>::infinity();

template <class Action>
void expect_refusal(const Action& action, std::string_view cause) {
  try {
    action();
    ADD_FAILURE() << "not refused: " << cause;
  } catch (const InputError& error) {
    EXPECT_NE(std::string_view(error.what()).find(cause), std::string_view::npos) << error.what();
  }
}

Values product(const LinearMap& map, const Values& input) {
  EXPECT_TRUE(is_consistent(map));
  EXPECT_EQ(columns_of(map), input.size());
  Values output(rows_of(map));
  for_each_entry(map, [&](std::size_t row, std::size_t column, std::size_t weight) {
    output.at(row) += weights_of(map)[weight] * input.at(column);
  });
  return output;
}

TEST(LinearMap, MultipliesDenseAndSparse) {
  EXPECT_EQ(product(DenseMap{2, 3, {1, 2, 3, 4, 5, 6}}, {1, 10, 100}), (Values{321, 654}));
  EXPECT_EQ(product(SparseMap::diagonal({2, 3}), {1, 10}), (Values{2, 30}));
  EXPECT_EQ(product(SparseMap{3, {0, 0, 2}, {2, 0}, {4, 5}}, {1, 10, 100}), (Values{0, 405}));
}

TEST(LinearMap, ConvolvesWithPaddingStrideAndDilation) {
  const Values image{1, 2, 3, 4, 5, 6, 7, 8, 9};
  Convolution convolution{.input_channels = 1,
                          .output_channels = 1,
                          .input = {3, 3},
                          .output = {2, 2},
                          .kernel = {2, 2},
                          .stride = {2, 2},
                          .padding_before = {1, 0},
                          .weights = {1000, 100, 10, 1}};
  EXPECT_EQ(product(convolution, image), (Values{12, 30, 4578, 6090}));
  convolution.output = {1, 1};
  convolution.dilation = {2, 2};
  convolution.padding_before = {0, 0};
  EXPECT_EQ(product(convolution, image), (Values{1379}));
}

TEST(LinearMap, KeepsGroupsOfChannelsApart) {
  const Convolution convolution{.input_channels = 4,
                                .output_channels = 2,
                                .groups = 2,
                                .input = {1, 1},
                                .output = {1, 1},
                                .kernel = {1, 1},
                                .weights = {10, 1, 100, 1}};
  EXPECT_EQ(product(convolution, {1, 2, 3, 4}), (Values{12, 304}));
}

TEST(LinearMap, NoticesSizesThatDisagree) {
  EXPECT_FALSE(is_consistent(DenseMap{2, 2, {1, 2, 3}}));
  EXPECT_FALSE(is_consistent(SparseMap{2, {0, 1}, {2}, {1}}));
  EXPECT_FALSE(is_consistent(Convolution{.input_channels = 3, .groups = 2, .weights = {}}));
}

TEST(Network, NumbersNeuronsLayerByLayer) {
  Network network({2, 2});
  network.add_dense("first", {3, 4, Values(12)}, Values(3));
  network.add_rectifier("relu");
  network.add_dense("second", {2, 3, Values(6)}, Values(2));
  network.add_rectifier("leaky", 0.1);
  network.add_dense("output", {1, 2, Values(2)}, Values(1));
  EXPECT_EQ(network.inputs(), 4U);
  EXPECT_EQ(network.outputs(), 1U);
  EXPECT_EQ(network.bits(), 5U);
  EXPECT_EQ(network.layers().back(), (Layer{4, 3, 3, 2}));
  EXPECT_EQ(network.layer_of(2), 0U);
  EXPECT_EQ(network.layer_of(3), 1U);
}

TEST(Network, RefusesABadLayerAndStaysAsItWas) {
  Network network({2});
  const auto refuses = [&](const Affine& affine, std::string_view cause) {
    expect_refusal([&] { network.add({"fc", {1}, affine}); }, cause);
  };
  const Term good{0, DenseMap{1, 2, {1, 1}}};
  refuses({{{0, DenseMap{1, 3, {1, 1, 1}}}}, {0}, {}}, "do not chain");
  refuses({{{0, DenseMap{1, 2, {1}}}}, {0}, {}}, "do not fit its shape");
  refuses({{{0, DenseMap{1, 2, {1, infinite}}}}, {0}, {}}, "'fc' has a weight that is infinite");
  refuses({{{1, good.map}}, {0}, {}}, "does not come before");
  refuses({{good}, {std::numeric_limits<double>::quiet_NaN()}, {}}, "bias that is NaN");
  refuses({{good}, {0, 0}, {}}, "1 outputs but 2 bias values");
  refuses({{good}, {0}, {0}}, "divides by zero");
  expect_refusal([&] { network.add_rectifier("leaky", infinite); }, "slope");
  EXPECT_EQ(network, Network({2}));
  expect_refusal([] { return Network({3, 0}); }, "no inputs");
}

TEST(Domain, ReadsOneIntervalOrOneForEachInput) {
  EXPECT_EQ(parse_box("-1:1", 3), Domain::cube(3, -1, 1));
  EXPECT_EQ(parse_box("-inf:inf", 2), Domain::unbounded(2));
  const Domain domain = parse_box("0:inf, 2:2", 2);
  EXPECT_EQ(domain, (Domain{{0, 2}, {infinite, 2}, {}}));
  EXPECT_FALSE(domain.is_fixed(0));
  EXPECT_TRUE(domain.is_fixed(1));
}

TEST(Domain, RefusesABadBox) {
  for (const auto& bad : {std::pair{"1:0", "empty"},
                          {"inf:inf", "empty"},
                          {"nan:1", "not a number"},
                          {"0:", "not a number"},
                          {"0:1:2", "LO:HI"},
                          {"0:1,0:1", "2 intervals"}}) {
    expect_refusal([&] { parse_box(bad.first, 3); }, bad.second);
  }
}

TEST(Domain, RefusesABadHalfSpace) {
  expect_refusal([] { check_domain({{0}, {1}, {{{1, 1}, 0}}}, 1); }, "2 coefficients");
  expect_refusal([] { check_domain({{0}, {1}, {{{1}, infinite}}}, 1); }, "infinite");
}

TEST(Domain, DescribesItselfInOneLine) {
  EXPECT_EQ(describe(Domain::unbounded(196)), "all of R^196");
  EXPECT_EQ(describe(parse_box("0:1,2:2.5", 2)), "[0, 1] x [2, 2.5]");
  EXPECT_EQ(describe({{0, 0}, {1, 1}, {{{1, 1}, 1}}}), "[0, 1]^2 cut by 1 half-space");
}

}  // namespace
}  // namespace dualgraph
