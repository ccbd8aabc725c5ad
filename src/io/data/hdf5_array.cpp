// Reads a dataset's values, and honours or refuses the attributes of MATLAB and of netCDF.

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/stored_data.hpp"
#include "io/hdf5/listing.hpp"

namespace dualgraph {
namespace {

void require_matlab_numbers(const hdf5::Dataset& dataset) {
  constexpr std::string_view numeric =
      "double single logical int8 int16 int32 int64 uint8 uint16 uint32 uint64";
  // For the other classes, the dataset holds character codes, a reference or the extents.
  if (const std::string kind = dataset.text("MATLAB_class"); !is_listed(numeric, kind)) {
    refuse("is of MATLAB's class '{}'; save a numeric matrix", kind);
  }
  if (dataset.has_attribute("MATLAB_empty")) {
    refuse("is an empty MATLAB array");
  }
}

void refuse_packing(const hdf5::Dataset& dataset, const DataOptions& options) {
  for (const auto& [name, neutral, is_given] :
       {std::tuple{"scale_factor", 1.0, options.scale != "1"},
        {"add_offset", 0.0, options.mean != "0"}}) {
    if (!is_given && dataset.has_attribute(name) && dataset.real(name) != neutral) {
      refuse(
          "has the attribute {} = {}, which is not applied; save the unpacked values, or for "
          "points give `scale` and `mean`",
          name, dataset.real(name));
    }
  }
}

std::vector<double> marks_of_missing_values(const hdf5::Dataset& dataset) {
  std::vector<double> marks;
  for (const char* name : {"_FillValue", "missing_value"}) {
    if (dataset.has_attribute(name)) {
      marks.push_back(dataset.real(name));
    }
  }
  return marks;
}

/// A virtual dataset stores nothing itself, so it is read by rows: a whole read would refuse it as
/// larger than its storage.
template <class T>
std::vector<T> all_values(const hdf5::LinkedFile::Opened& opened) {
  const Shape shape = opened.dataset.shape();
  return opened.is_virtual && !shape.empty() ? opened.dataset.read<T>({0, shape[0]})
                                             : opened.dataset.read<T>();
}

PackedArray stored_values(const hdf5::LinkedFile::Opened& opened) {
  const Shape shape = opened.dataset.shape();
  const std::vector<double> marks = marks_of_missing_values(opened.dataset);
  const bool stays_bytes = opened.dataset.holds_bytes() && marks.empty();
  const ElementType type{ElementType::Kind::unsigned_integer, stays_bytes ? 1U : 8U};
  checked_bytes(shape, type);
  if (stays_bytes) {
    const auto bytes = all_values<std::uint8_t>(opened);
    return {shape, type, {bytes.begin(), bytes.end()}};
  }
  std::vector<double> values = all_values<double>(opened);
  for (const double mark : marks) {
    std::ranges::replace(values, mark, std::numeric_limits<double>::quiet_NaN());
  }
  return PackedArray::of(shape, values);
}

}  // namespace

PackedArray read_hdf5_array(hdf5::LinkedFile& file, const std::string& path,
                            const DataOptions& options) {
  const hdf5::LinkedFile::Opened opened = file.open_dataset(path);
  const hdf5::Dataset& dataset = opened.dataset;
  const bool is_from_matlab = dataset.has_attribute("MATLAB_class");
  if (is_from_matlab) {
    require_matlab_numbers(dataset);
  }
  refuse_packing(dataset, options);
  if (dataset.has_attribute("_Unsigned") && dataset.text("_Unsigned") == "true") {
    refuse("has the attribute _Unsigned, which is not applied; save it with that type");
  }
  PackedArray array = stored_values(opened);
  if (is_from_matlab) {
    std::ranges::reverse(array.shape);
    array.reorder_from_column_major();
  }
  return array;
}

}  // namespace dualgraph
