#include "io/networks/network_file.hpp"

#include <gtest/gtest.h>
#include <zip.h>

#include <cmath>
#include <limits>
#include <map>

#include "io/containers/npy.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

using namespace std::string_literals;
using Members = std::map<std::string, std::string>;

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string doubles(const std::string& shape, const std::vector<double>& values) {
  return npy("<f8", shape, {reinterpret_cast<const char*>(values.data()), 8 * values.size()});
}

Members two_layers() {
  return {{"W1.npy", doubles("3, 2", {1, 2, 3, 4, 5, 6})},
          {"b1.npy", doubles("3,", {7, 8, 9})},
          {"W2.npy", doubles("1, 3", {0.1, 0.2, 0.3})},
          {"b2.npy", doubles("1,", {-1})}};
}

class NpzTest : public ::testing::Test {
 protected:
  void save(const Members& members, int method = ZIP_CM_STORE) const {
    zip_t* archive = zip_open(file_.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : members) {
      const auto index = zip_file_add(archive, name.c_str(),
                                      zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
      zip_set_file_compression(archive, index, method, 0);
    }
    ASSERT_EQ(zip_close(archive), 0);
  }

  [[nodiscard]] std::vector<double> values_of(const std::string& bytes) const {
    save({{"x.npy", bytes}});
    return read_npz_array(ZipArchive(file_), "x").values;
  }

  void expect_refusal(const std::string& cause) const {
    const std::string outcome = outcome_of([&] { read_network(file_); });
    EXPECT_TRUE(outcome.starts_with("bad input: " + file_.string())) << outcome;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, outcome);
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.path() / "network";
};

TEST_F(NpzTest, ReadsStoredAndCompressedNetworks) {
  Network expected({2});
  expected.add_dense("dense1", {3, 2, {1, 2, 3, 4, 5, 6}}, {7, 8, 9});
  expected.add_rectifier("relu1");
  expected.add_dense("dense2", {1, 3, {0.1, 0.2, 0.3}}, {-1});
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    save(two_layers(), method);
    EXPECT_TRUE(read_network(file_) == expected);
  }
}

TEST_F(NpzTest, OrdersLayersByNumberFromNoHiddenLayerUp) {
  Members members;
  for (std::size_t layer = 1; layer <= 11; ++layer) {
    members["W" + std::to_string(layer) + ".npy"] = doubles("1, 1", {1});
    members["b" + std::to_string(layer) + ".npy"] = doubles("", {static_cast<double>(layer)});
    save(members);
    const Network network = read_network(file_);
    EXPECT_EQ(network.bits(), layer - 1);
    EXPECT_EQ(std::get<Affine>(network.nodes().back().operation).bias[0], layer);
  }
}

TEST_F(NpzTest, DecodesEveryTypeExactly) {
  using Doubles = std::vector<double>;
  EXPECT_EQ(values_of(npy("<f4", "1,", "\xcd\xcc\xcc\x3d")), Doubles{0.1F});
  EXPECT_EQ(values_of(npy(">f4", "1,", "\x3d\xcc\xcc\xcd")), Doubles{0.1F});
  EXPECT_EQ(values_of(npy(">f8", "1L,", "\x3f\xb9\x99\x99\x99\x99\x99\x9a")), Doubles{0.1});
  EXPECT_EQ(values_of(npy(">f2", "4,", "\xc1\x00\x7b\xff\x00\x01\x7c\x00"s)),
            (Doubles{-2.5, 65504, 0x1p-24, std::numeric_limits<double>::infinity()}));
  EXPECT_EQ(values_of(npy("|i1", "3,", "\x80\xff\x7f")), (Doubles{-128, -1, 127}));
  EXPECT_EQ(values_of(npy("<u2", "1,", "\xfe\xff")), Doubles{65534});
  EXPECT_EQ(values_of(npy(">i8", "1,", "\x80\0\0\0\0\0\0\0"s)), Doubles{-0x1p63});
  EXPECT_EQ(values_of(npy("|b1", "2,", "\0\1"s)), (Doubles{0, 1}));
  EXPECT_EQ(values_of(npy("|u1", "2, 3, 2", "\0\6\2\10\4\12\1\7\3\11\5\13"s, "True")),
            (Doubles{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST_F(NpzTest, NamesWhatIsWrongWithAnArray) {
  const std::vector<std::array<std::string, 3>> cases{
      {"W4.npy", doubles("1, 1", {1}), "no array 'W3'"},
      {"W3.npy", doubles("1, 1", {1}), "no array 'b3'"},
      {"W0.npy", doubles("1, 1", {1}), "unexpected array 'W0'"},
      {"scale.npy", doubles("", {1}), "unexpected array 'scale'"},
      {"data.pkl", "text", "'data.pkl' is no array"},
      {"W2.npy", doubles("1, 2", {1, 2}), "do not chain"},
      {"W2.npy", doubles("3,", {1, 2, 3}), "not [outputs, inputs]"},
      {"W1.npy", doubles("2, 3", {1, 2, 3, 4, 5, 6}), "transposed"},
      {"b2.npy", doubles("1,", {std::nan("")}), "NaN"},
      {"W1.npy", doubles("1000000, 1000000", {1}), "above the limit"},
      {"W1.npy", doubles("4294967296, 4294967296", {}), "above the limit"},
      {"W1.npy", doubles("40000, 40000", {1}), "cut off"},
      {"W1.npy", doubles("-3, 2", {}), "header is damaged"},
      {"b2.npy", npy("<c8", "1,", "12345678"), "type '<c8'"},
      {"b2.npy", npy("|O", "1,", "12345678"), "pickled"},
      {"b2.npy", npy(">i8", "1,", "\0\x20\0\0\0\0\0\1"s), "9007199254740993 does not fit"},
  };
  for (const auto& [name, bytes, cause] : cases) {
    Members members = two_layers();
    members[name] = bytes;
    save(members);
    expect_refusal(cause);
  }
}

TEST_F(NpzTest, RefusesMissingCutOffAndAlteredFiles) {
  expect_refusal("No such file");
  save(two_layers());
  std::string whole = file_contents(file_);
  for (std::size_t length = 4; length < whole.size(); length += 13) {
    write_file(file_, whole.substr(0, length));
    expect_refusal("cut off");
  }
  whole[whole.find("}\n") + 2] ^= 1;
  write_file(file_, whole);
  expect_refusal("CRC");
  write_file(file_, "");
  expect_refusal("is empty");
  write_file(file_, "W1 = 1");
  expect_refusal("is not a network");
}

}  // namespace
}  // namespace dualgraph::testing
