#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "core/sign_vector.hpp"
#include "core/simd.hpp"
#include "core/text.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

TEST(SignVector, PacksAsNumpyDoes) {
  const SignVector signs = signs_from_text("10000011" + std::string(55, '0') + "1101");
  std::vector<std::uint8_t> bytes(bytes_for(67));
  pack(signs, bytes);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{0x83, 0, 0, 0, 0, 0, 0, 0x01, 0xA0}));
  SignVector unpacked(2, ~Word{0});
  unpack(bytes, unpacked);
  EXPECT_EQ(unpacked, signs);
}

TEST(SignVector, HasAWordEvenWithoutNeurons) {
  EXPECT_EQ(words_for(0), 1U);
  EXPECT_EQ(words_for(64), 1U);
  EXPECT_EQ(words_for(65), 2U);
  EXPECT_EQ(bytes_for(0), 0U);
}

TEST(SignVector, ChangesOneBitAtATime) {
  constexpr std::size_t neurons = 130;
  const SignVector none(words_for(neurons));
  for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
    std::string text(neurons, '0');
    text[neuron] = '1';
    SignVector signs = none;
    flip(signs, neuron);
    EXPECT_EQ(to_text(signs, neurons), text);
    EXPECT_EQ(first_difference(signs, none), neuron);
    set_active(signs, neuron, false);
    EXPECT_EQ(signs, none);
  }
  EXPECT_EQ(first_difference(none, none), 192U);
}

TEST(SignVector, ComparesAcrossWords) {
  const SignVector left = signs_from_text("0" + std::string(69, '1'));
  const SignVector right = signs_from_text("11" + std::string(68, '0'));
  EXPECT_LT(left, right);
  EXPECT_EQ(hamming_distance(left, right), 69U);
}

TEST(Text, TrimsBothEnds) {
  EXPECT_EQ(trim("\t a b\r\n"), "a b");
  EXPECT_EQ(trim("  "), "");
}

TEST(Text, SplitKeepsEmptyPieces) {
  EXPECT_EQ(split(",a,,b,", ','), (std::vector<std::string_view>{"", "a", "", "b", ""}));
  EXPECT_EQ(split("", ',').size(), 1U);
}

TEST(Text, ParsesWholeNumbersOnly) {
  EXPECT_EQ(parse_double(" +0.1 "), 0.1);
  EXPECT_EQ(parse_double("-2E3"), -2000.0);
  EXPECT_EQ(parse_double("-inf"), -std::numeric_limits<double>::infinity());
  EXPECT_TRUE(std::isnan(parse_double("nan").value()));
  for (const char* bad : {"", "+", "+-1", "++1", "1x", "1,5", "1 2", "1e999"}) {
    EXPECT_FALSE(parse_double(bad)) << bad;
  }
}

TEST(Simd, ReducesOverEveryLane) {
  for (std::size_t lane = 0; lane < simd::lanes; ++lane) {
    std::array<double, simd::lanes> numbers{};
    simd::store(numbers.data(), simd::broadcast(2));
    numbers[lane] = -7;
    const simd::Doubles values = simd::load(numbers.data());
    EXPECT_EQ(simd::sum(values), -1);
    EXPECT_EQ(simd::smallest(values), -7);
    EXPECT_EQ(simd::largest(simd::abs(values)), 7);
    EXPECT_TRUE(simd::any(values < 0));
    EXPECT_FALSE(simd::any(values > 2));
  }
}

}  // namespace
}  // namespace dualgraph::testing
