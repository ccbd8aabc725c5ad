#include "io/hdf5.hpp"

#include <gtest/gtest.h>

#include "dualgraph/error.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

std::vector<double> read_as_doubles(const std::vector<std::int64_t>& integers) {
  const ScratchFolder folder;
  const hdf5::Group file = hdf5::create_file(folder.path() / "integers.h5");
  file.write("values", integers);
  return file.dataset("values").read<double>();
}

TEST(Hdf5Test, ReadsNegativeIntegersAsDoubles) {
  EXPECT_EQ(read_as_doubles({-1, 2, -3, INT64_MIN}), (std::vector<double>{-1, 2, -3, -0x1p63}));
}

TEST(Hdf5Test, RefusesAnIntegerThatNoDoubleEquals) {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  EXPECT_THROW(read_as_doubles({odd}), Error);
  EXPECT_THROW(read_as_doubles({-odd}), Error);
}

}  // namespace
}  // namespace dualgraph::testing
