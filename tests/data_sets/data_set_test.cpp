#include <gtest/gtest.h>
#include <zlib.h>

#include <numeric>

#include "dualgraph/files.hpp"
#include "io/hdf5/hdf5.hpp"
#include "network/point_checks.hpp"
#include "support/hdf5_files.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

using namespace std::string_literals;
using ::testing::IsSubstring;
using Numbers = std::vector<double>;
using Labels = std::vector<std::int32_t>;

std::string counting_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  return bytes;
}

std::string npy_of(const std::string& shape, const std::string& values, bool by_columns = false) {
  const std::string header = "{'descr': '|u1', 'fortran_order': "s +
                             (by_columns ? "True" : "False") + ", 'shape': " + shape + "}";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + values;
}

/// Two images of 2 x 4.
std::string idx_images() {
  return "\0\0\x08\3\0\0\0\2\0\0\0\2\0\0\0\4"s + counting_bytes(16);
}

/// Points with the reader's notes, except that on the order of the columns.
struct DataSet {
  DataSet(const PointsOptions& options, const Shape& input) : all(read(options, input)) {}

  [[nodiscard]] std::size_t size() const { return all.size(); }
  [[nodiscard]] Labels labels(std::size_t classes) const { return class_labels(all, classes); }
  [[nodiscard]] Numbers points(RowRange rows) const {
    Numbers values;
    for (std::size_t row = 0; row < rows.count; ++row) {
      std::ranges::copy(all.point(rows.first + row), std::back_inserter(values));
    }
    return values;
  }

  Points read(const PointsOptions& options, const Shape& input) {
    const Context context{.on_note = [&](const std::string& note) {
      if (!note.ends_with("in this order")) {
        notes.push_back(note.substr(options.path.size() + 2));
      }
    }};
    return input.empty() ? read_points(options, std::nullopt, context)
                         : read_points(options, Network(input), context);
  }

  std::vector<std::string> notes;
  Points all;
};

class DataSetTest : public ::testing::Test {
 protected:
  DataSetTest() { options_.path = folder_.path() / "data"; }

  [[nodiscard]] DataSet read(const std::string& bytes, const Shape& input) const {
    write_file(options_.path, bytes);
    return {options_, input};
  }

  [[nodiscard]] Numbers points(const std::string& bytes, const Shape& input) const {
    const DataSet data = read(bytes, input);
    return data.points({0, data.size()});
  }

  void expect_refusal(const std::string& bytes, const Shape& input, const char* cause) const {
    const std::string outcome = outcome_of([&] {
      const DataSet data = read(bytes, input);
      require_inside(data.all, Domain::cube(size_of(input), 0, 1), {0, data.size()});
      std::ignore = data.labels(2);
    });
    EXPECT_PRED_FORMAT2(IsSubstring, "bad input: " + options_.path, outcome);
    EXPECT_PRED_FORMAT2(IsSubstring, cause, outcome);
  }

  [[nodiscard]] std::string gzipped(const std::string& bytes) const {
    gzFile file = gzopen((folder_.path() / "packed").c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return file_contents(folder_.path() / "packed");
  }

  [[nodiscard]] DataSet joined(const std::string& first, const std::string& second) {
    write_file(folder_.path() / "a", first);
    write_file(folder_.path() / "b", second);
    options_.path = (folder_.path() / "a,").string() + (folder_.path() / "b").string();
    return {options_, {2}};
  }

  static std::string notes_of(const DataSet& data) {
    std::string all;
    for (const std::string& note : data.notes) {
      all += note + "\n";
    }
    return all;
  }

  ScratchFolder folder_;
  PointsOptions options_;
};

TEST_F(DataSetTest, ReadsTablesAsPeopleSaveThem) {
  for (const char* text :
       {"1.5,-2\n3,4", "x,y\r\n1.5,-2\r\n\r\n3,4\r\n", "\xef\xbb\xbfTitle\n\na;b\n1,5;-2\n3;4\n;\n",
        "1.5\t-2\r3\t4\r", "# a b\n 1.5  -2\n3 4\n", "\"1,5\",\"-2\"\n3,4\n",
        ",0,1\n0,1.5,-2\n1,3,4\n", "sep=;\n1.5;-2;\n3;4;\n",
        "a,label,b\nm,,m\n1.5,0,-2\n3,1,4\n"}) {
    EXPECT_EQ(points(text, {2}), (Numbers{1.5, -2, 3, 4})) << text;
  }
  EXPECT_EQ(read("a,b\n", {2}).size(), 0);
}

TEST_F(DataSetTest, RefusesWhatItWouldHaveToGuess) {
  expect_refusal("1,234;5\n", {2}, "line 1: '1,234' could have");
  expect_refusal("1,5;2\n1.234;2\n", {2}, "line 2: '1.234'");
  expect_refusal("0,1\n1,1\n", {2}, "`header`");
  expect_refusal("#DIV/0!,1\n1,1\n", {2}, "line 1: '#DIV/0!'");
  expect_refusal("n/a,1\n1,1\n", {2}, "line 1: 'n/a'");
  expect_refusal("1,1\n1\n", {2}, "line 2 has 1 values");
}

TEST_F(DataSetTest, RefusesAFirstPointWithMissingValues) {
  for (const std::string mark : {"NA", "N/A", "?", "null", "None", "-", "#WERT!", "#N/A", "####"}) {
    const std::string row = (mark + ",").append(mark).append(",1\n");
    expect_refusal("x1,x2,class\n" + row + "1,1,1\n", {2}, ("line 2: '" + mark).c_str());
    expect_refusal(row + "1,1,1\n", {2}, ("line 1: '" + mark).c_str());
  }
  expect_refusal("a,b,class\nNA,NA,cat\n1,1,dog\n", {2}, "line 2: 'NA'");
  options_.header = HeaderRow::absent;
  options_.labels = "first";
  expect_refusal("cat,NA,2\ndog,1,2\n", {2}, "line 1: 'NA'");
  expect_refusal("Title\ncat,lost,2\ndog,1,2\n", {2}, "line 2: 'lost'");
}

TEST_F(DataSetTest, NotesASkippedRowThatCouldBeAPoint) {
  EXPECT_TRUE(read("Title\nNa,Mg\n1,2\n", {2}).notes.empty());
  for (const char* text : {"a,b,class\nlost,lost,1\n1,2,1\n", "a,b\n-,kg\n1,2\n"}) {
    const DataSet data = read(text, {2});
    ASSERT_EQ(data.notes.size(), 1) << text;
    EXPECT_PRED_FORMAT2(IsSubstring, "line 2 is taken as a heading", data.notes[0]);
  }
}

TEST_F(DataSetTest, FindsAHeaderOfNumbersAndNames) {
  for (const char* text :
       {"0,1,label\n5,6,1\n", "class,0,1\n1,5,6\n", ",0,1,y\n0,5,6,1\n", "1,2,target\n5,6,1\n"}) {
    EXPECT_EQ(points(text, {2}), (Numbers{5, 6})) << text;
    EXPECT_EQ(read(text, {2}).labels(2), Labels{1}) << text;
  }
  options_.ignore = "last";
  EXPECT_EQ(points("0,1,weight\n5,6,1\n", {2}), (Numbers{5, 6}));
  EXPECT_EQ(points("1,2,cat\n5,6,dog\n", {2}), (Numbers{1, 2, 5, 6}));
  expect_refusal("0,1,kind\n5,6,dog\n", {2}, "`header`");
  options_.ignore = "kind";
  EXPECT_EQ(points("0,1,kind\n5,6,dog\n", {2}), (Numbers{5, 6}));
}

TEST_F(DataSetTest, MatchesJoinedTablesByName) {
  for (const char* second : {"b,a x,label\n4,3,1\n", "Label;\"B\";\"A.x\"\n1;4;3\n",
                             "\"b\" \"a_x\" \"class\"\n\"7\" 4 3 1\n"}) {
    const DataSet data = joined("a x,b,label\n1,2,0\n", second);
    EXPECT_EQ(data.points({0, 2}), (Numbers{1, 2, 3, 4})) << second;
    EXPECT_EQ(data.labels(2), (Labels{0, 1}));
    EXPECT_PRED_FORMAT2(IsSubstring, "b: the columns are taken by name", notes_of(data));
  }
  EXPECT_EQ(joined("v,V\n1,2\n", "V,v\n4,3\n").points({1, 1}), (Numbers{3, 4}));
}

TEST_F(DataSetTest, TakesOtherNamesByPosition) {
  for (const auto& [header, is_noted] : {std::pair{"", false},
                                         {"X_0,X_1\n", false},
                                         {"p,q\n", true},
                                         {"x0,q\n", true},
                                         {"x1,x2\n", true}}) {
    const DataSet data = joined("x0,x1\n1,2\n", header + "3,4\n"s);
    EXPECT_EQ(data.points({0, 2}), (Numbers{1, 2, 3, 4})) << header;
    EXPECT_EQ(notes_of(data).find("by position") != std::string::npos, is_noted) << header;
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "has the column 'b' where",
                      outcome_of([&] { return joined("a,b\n1,2\n", "b,c\n3,4\n"); }));
}

TEST_F(DataSetTest, JoinsTablesThatMeetTheirWordsInAnotherOrder) {
  options_.classes = "cat,dog,owl";
  EXPECT_EQ(joined("a,b,class\n1,2,dog\n", "a,b,class\n1,2,owl\n1,2,cat\n1,2,dog\n").labels(3),
            (Labels{1, 2, 0, 1}));
}

TEST_F(DataSetTest, LeavesOutRowNamesOrSaysHowTo) {
  const std::string quoted = "\"a\" \"b\" \"label\"\n\"1\" 0.5 2 1\n\"Fiat 128\" 3 4 0\n";
  for (const HeaderRow header : {HeaderRow::automatic, HeaderRow::present}) {
    options_.header = header;
    EXPECT_EQ(points(quoted, {2}), (Numbers{0.5, 2, 3, 4}));
    EXPECT_EQ(read(quoted, {}).labels(2), (Labels{1, 0}));
  }
  options_.header = HeaderRow::automatic;
  const std::string counted = "0,5,6\n1,5,6\n2,5,6\n3,5,6\n";
  expect_refusal(counted, {2}, "row names, an index or other columns with `ignore`");
  EXPECT_PRED_FORMAT2(IsSubstring, "column 1 counts the rows", notes_of(read(counted, {3})));
  options_.ignore = "first";
  EXPECT_EQ(read("a b label\n1 0.5 2 1\n", {2}).labels(2), Labels{1});
}

TEST_F(DataSetTest, TellsMissingLabelsFromMissingColumns) {
  const std::string withheld = "a,b,label\n1,2,\n3,4,\n";
  EXPECT_EQ(points(withheld, {2}), (Numbers{1, 2, 3, 4}));
  EXPECT_FALSE(read(withheld, {2}).all.labels().has_value());
  EXPECT_PRED_FORMAT2(IsSubstring, "'label' is empty", notes_of(read(withheld, {2})));
  expect_refusal("a,b,label\n1,1,0\n1,1,\n", {2}, "line 3 has no label");
  expect_refusal("a,b,label\n1,1,0\n1,1,NA\n", {2}, "line 3 has no label");
  expect_refusal("a,b\n1,1\n1,\n", {2}, "line 3: '' is a missing value");
  options_.labels = "label";
  expect_refusal(withheld, {2}, "line 2 has no label");
  options_.labels = "none";
  options_.ignore = "remark";
  EXPECT_EQ(points("a,b,label,remark\n1,2,,\n3,4,1,odd\n", {2}), (Numbers{1, 2, 3, 4}));
}

TEST_F(DataSetTest, TakesTheLabelColumnOfAFileOfLabels) {
  options_.labels = folder_.path() / "labels";
  for (const char* labels : {"1\n0\n", "label\n1\n0\n", "id,label\n0,1\n1,0\n"}) {
    write_file(options_.labels, labels);
    EXPECT_EQ(read("5,6\n7,8\n", {2}).labels(2), (Labels{1, 0})) << labels;
  }
  write_file(options_.labels, "id,label\n0,\n1,\n");
  expect_refusal("5,6\n7,8\n", {2}, "line 2 has no label");
}

TEST_F(DataSetTest, NamesAFormatThatItDoesNotRead) {
  expect_refusal("MATLAB 5.0 MAT-file\0"s, {2}, "-v7.3");
  expect_refusal("PAR1\x15\0"s, {2}, "Parquet");
}

TEST_F(DataSetTest, KeepsTheNumberOfAClassWithoutPoints) {
  options_.classes = "cat,dog";
  const DataSet data = read("a,class\n1,dog\n", {1});
  EXPECT_EQ(data.labels(2), Labels{1});
  ASSERT_EQ(data.notes.size(), 1);
  EXPECT_EQ(data.notes[0], "no point has the label 'cat'");
  expect_refusal("a,class\n1,owl\n", {1}, "the first has 'owl'");
}

TEST_F(DataSetTest, NamesTheLikelyCauseOfAMisfit) {
  expect_refusal("0,255\n", {2}, "`scale` 1/255");
  expect_refusal("a,b,y\n0,0,1\n0,0,2\n", {2}, "start at 1");
  expect_refusal("1,1,1\n", {2}, "`labels`");
  expect_refusal(idx_images(), {2}, "`shrink` 2");
  expect_refusal(idx_images(), {4, 2}, "do not fit");
  expect_refusal(npy_of("(1000000, 1000000)", ""), {2}, "limit");
}

TEST_F(DataSetTest, ChoosesAndRenumbersClasses) {
  options_.classes = "dog,cat";
  options_.per_class = 1;
  const DataSet data = read("a,Class\n1,cat\n2,cat\n3,owl\n4,dog\n", {1});
  EXPECT_EQ(data.points({0, data.size()}), (Numbers{1, 4}));
  EXPECT_EQ(data.labels(2), (Labels{1, 0}));
}

TEST_F(DataSetTest, TransposesShrinksAndNormalisesImages) {
  options_.path = folder_.path() / "a-images-idx3-ubyte.gz";
  write_file(folder_.path() / "a-labels-idx1-ubyte", "\0\0\x08\1\0\0\0\2\1\0"s);
  options_.rows = "0";
  options_.transpose = true;
  EXPECT_EQ(points(gzipped(idx_images()), {1, 4, 2}), (Numbers{0, 4, 1, 5, 2, 6, 3, 7}));
  options_.shrink = 2;
  options_.scale = "4/2";
  options_.mean = "1";
  options_.deviation = "4";
  EXPECT_EQ(points(idx_images(), {2}), (Numbers{1, 2}));
  EXPECT_EQ(read(idx_images(), {2}).labels(2), Labels{1});
}

TEST_F(DataSetTest, MovesChannelsToWhereTheNetworkHasThem) {
  options_.mean = "0,100";
  const Numbers moved = points(npy_of("(1, 3, 3, 2)", counting_bytes(18)), {2, 3, 3});
  EXPECT_EQ(moved, (Numbers{0, 2, 4, 6, 8, 10, 12, 14, 16,  //
                            -99, -97, -95, -93, -91, -89, -87, -85, -83}));
}

TEST_F(DataSetTest, ReadsColumnMajorArrays) {
  EXPECT_EQ(points(npy_of("(3, 2)", counting_bytes(6), true), {2}), (Numbers{0, 3, 1, 4, 2, 5}));
}

TEST_F(DataSetTest, JoinsTheBatchesOfAPart) {
  write_file(folder_.path() / "data_batch_1.bin", '\x09' + counting_bytes(3072));
  write_file(folder_.path() / "data_batch_2.bin.gz", gzipped('\2' + counting_bytes(3072)));
  write_file(folder_.path() / "data_batch_1.bin.gz", gzipped('\x09' + counting_bytes(3072)));
  write_file(folder_.path() / "test_batch.bin", '\5' + counting_bytes(3072));
  options_.path = folder_.path();
  options_.usual_part = "train";
  const DataSet data = DataSet(options_, {32, 32, 3});
  EXPECT_EQ(data.labels(10), (Labels{9, 2}));
  EXPECT_EQ(data.points({1, 1})[3 * 200 + 2], 200);
}

TEST_F(DataSetTest, FindsAPartAmongNamedArrays) {
  {
    const hdf5::Group file = hdf5::create_file(options_.path);
    write_dataset(file, "x_train", {1, 2}, Numbers{1, 2});
    write_dataset(file.add_group("test"), "images", {1, 2}, std::vector<std::uint8_t>{3, 200});
    write_dataset(file, "testY", {1, 3}, Numbers{0, 0, 1});
  }
  const std::string bytes = file_contents(options_.path);
  expect_refusal(bytes, {2}, "`part`");
  options_.part = "test";
  EXPECT_EQ(points(bytes, {2}), (Numbers{3, 200}));
  EXPECT_EQ(read(bytes, {2}).labels(3), Labels{2});
  expect_refusal(bytes.substr(0, bytes.size() - 1), {2}, "truncated");
}

TEST_F(DataSetTest, RefusesEveryCutOffCopy) {
  for (const std::string& whole :
       {idx_images(), gzipped(idx_images()), npy_of("(2, 8)", counting_bytes(16)),
        '\1' + counting_bytes(3072)}) {
    const Shape input{whole.size() > 3072 ? 3072U : 8U};
    EXPECT_GT(read(whole, input).size(), 0);
    for (std::size_t size = 0; size < whole.size(); size += 1 + size / 128) {
      EXPECT_PRED_FORMAT2(IsSubstring, "bad input",
                          outcome_of([&] { std::ignore = read(whole.substr(0, size), input); }));
    }
  }
}

}  // namespace
}  // namespace dualgraph::testing
