#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "dualgraph/error.hpp"
#include "io/hdf5/calls.hpp"
#include "parallel/team.hpp"

namespace dualgraph::hdf5 {
namespace {

/// HDF5 takes quadratic time to join ranges into one selection.
constexpr std::size_t ranges_per_write = 128;

/// The same rows in the file and in memory. HDF5 is much faster when both have the same shape.
struct Selection {
  Handle in_file;
  Handle in_memory;
  std::size_t values = 0;
};

Selection select_rows(Shape shape, std::span<const RowRange> ranges) {
  Handle in_file = make_space(shape);
  checked(H5Sselect_none(in_file.get()));
  std::vector<hsize_t> start(shape.size(), 0);
  std::vector<hsize_t> block(shape.begin(), shape.end());
  const std::vector<hsize_t> once(shape.size(), 1);
  shape[0] = 0;
  for (const RowRange& range : ranges) {
    if (range.count > 0) {
      start[0] = range.first;
      block[0] = range.count;
      checked(H5Sselect_hyperslab(in_file.get(), shape[0] == 0 ? H5S_SELECT_SET : H5S_SELECT_OR,
                                  start.data(), nullptr, once.data(), block.data()));
      shape[0] += range.count;
    }
  }
  Handle in_memory = make_space(shape);
  if (shape[0] == 0) {
    checked(H5Sselect_none(in_memory.get()));
  }
  return {std::move(in_file), std::move(in_memory), size_of(shape)};
}

/// HDF5 counts the sign bits of a negative int64 as digits, and so reports that even -1 is no
/// double.
H5T_conv_ret_t refuse_loss(H5T_conv_except_t kind, hid_t from, hid_t to, void* source,
                           void* /*target*/, void* /*context*/) {
  if (kind != H5T_CONV_EXCEPT_PRECISION || H5Tequal(from, H5T_NATIVE_INT64) <= 0 ||
      H5Tequal(to, H5T_NATIVE_DOUBLE) <= 0) {
    return H5T_CONV_ABORT;
  }
  std::int64_t value = 0;
  std::memcpy(&value, source, sizeof value);
  const bool is_exact = value < 0 && static_cast<std::int64_t>(static_cast<double>(value)) == value;
  return is_exact ? H5T_CONV_UNHANDLED : H5T_CONV_ABORT;
}

/// By default, HDF5 clamps or rounds a value that does not fit the target type.
Handle lossless_transfer() {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  checked(H5Pset_type_conv_cb(transfer.get(), refuse_loss, nullptr));
  return transfer;
}

Handle collective_transfer(const Team& ranks, hid_t dataset) {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  if (ranks.size() > 1) {
    checked(H5Pset_dxpl_mpio(transfer.get(), H5FD_MPIO_COLLECTIVE));
    // Ranges are long, so passing them to other ranks first would only add a copy. But a compressed
    // chunk must have one writer.
    if (checked(H5Pget_nfilters(Handle(H5Dget_create_plist(dataset)).get())) == 0) {
      checked(H5Pset_dxpl_mpio_collective_opt(transfer.get(), H5FD_MPIO_INDIVIDUAL_IO));
    }
  }
  return transfer;
}

void refuse_absent_filters(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  for (int index = 0; index < checked(H5Pget_nfilters(creation.get())); ++index) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = checked(H5Pget_filter2(creation.get(), index, nullptr, nullptr,
                                                       nullptr, name.size(), name.data(), nullptr));
    if (H5Zfilter_avail(filter) <= 0) {
      throw Error(fmt::format(
          "is compressed with the filter '{}' ({}), which this HDF5 library lacks; save it with "
          "gzip or uncompressed",
          name.data(), filter));
    }
  }
}

/// Where the cause of a failure is a usual one, names it better than HDF5 does.
void read_values(hid_t dataset, hid_t type, hid_t in_memory, hid_t in_file, void* values) {
  try {
    checked(H5Dread(dataset, type, in_memory, in_file, lossless_transfer().get(), values));
  } catch (const Error&) {
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)).get());
    if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
      throw Error(fmt::format("holds {}; save it as plain numbers",
                              kind == H5T_STRING ? "text" : "records or lists"));
    }
    refuse_absent_filters(dataset);
    throw;
  }
}

void check_value_count(const Dataset& dataset, std::size_t given, std::size_t wanted) {
  if (given != wanted) {
    throw Error(fmt::format("{} was given {} values for {}", dataset.path(), given, wanted));
  }
}

/// The values in the dataset's own type, in which its checksums are computed. If they have another
/// type, they are converted in `spare`.
std::span<const std::byte> as_stored(Values values, const Handle& stored,
                                     std::vector<std::byte>& spare) {
  const hid_t given = native_type(values.type);
  const std::span bytes(static_cast<const std::byte*>(values.data),
                        values.count * H5Tget_size(given));
  if (bytes.empty() || checked(H5Tequal(given, stored.get())) > 0) {
    return bytes;
  }
  const std::size_t size = values.count * H5Tget_size(stored.get());
  spare.resize(std::max(size, bytes.size()));
  std::ranges::copy(bytes, spare.begin());
  checked(H5Tconvert(given, stored.get(), values.count, spare.data(), nullptr,
                     lossless_transfer().get()));
  return std::span(spare).first(size);
}

}  // namespace

Shape Dataset::shape() const {
  const Handle space(H5Dget_space(id()));
  if (H5Sget_simple_extent_type(space.get()) == H5S_NULL) {
    return {0};
  }
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space.get())));
  checked(H5Sget_simple_extent_dims(space.get(), extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

std::uint64_t Dataset::rows() const {
  const Shape whole = shape();
  return whole.empty() ? 1 : whole[0];
}

std::size_t Dataset::row_bytes() const {
  Shape row = shape();
  if (!row.empty()) {
    row[0] = 1;
  }
  return checked_size(row) * H5Tget_size(Handle(H5Dget_type(id())).get());
}

std::size_t Dataset::plausible_size() const {
  constexpr std::size_t best_compression = 2048;  // gzip's limit is 1032
  const std::size_t size = checked_size(shape());
  if (size / best_compression > H5Dget_storage_size(id())) {
    throw Error(fmt::format("{} claims {} values that the file does not hold", path(), size));
  }
  return size;
}

std::size_t Dataset::size_in(std::span<const RowRange> ranges) const {
  Shape part = shape();
  const std::size_t rows = part.empty() ? 0 : std::exchange(part[0], 0);
  std::size_t next = 0;
  for (const auto [first, count] : ranges) {
    if (part.empty() || first > rows || count > rows - first || (count > 0 && first < next)) {
      throw Error(fmt::format("rows {} to {} of {} are out of range or order", first, first + count,
                              path()));
    }
    next = std::max<std::size_t>(next, count > 0 ? first + count : 0);
    part[0] += count;
  }
  return size_of(part);
}

void Dataset::read_all(NumberType type, void* values) const {
  if (size_of(shape()) > 0) {
    check({0, rows()});
    read_values(id(), native_type(type), H5S_ALL, H5S_ALL, values);
  }
}

void Dataset::read_rows(RowRange rows, NumberType type, void* values) const {
  if (size_in(std::span(&rows, 1)) > 0) {
    check(rows);
    const Selection selection = select_rows(shape(), std::span(&rows, 1));
    read_values(id(), native_type(type), selection.in_memory.get(), selection.in_file.get(),
                values);
  }
}

void Dataset::read_bytes(RowRange rows, std::span<std::byte> bytes) const {
  const Handle stored(H5Dget_type(id()));
  if (shape().empty()) {
    read_values(id(), stored.get(), H5S_ALL, H5S_ALL, bytes.data());
  } else {
    const Selection selection = select_rows(shape(), std::span(&rows, 1));
    read_values(id(), stored.get(), selection.in_memory.get(), selection.in_file.get(),
                bytes.data());
  }
}

void Dataset::write(Values values) const {
  check_value_count(*this, values.count, size_of(shape()));
  if (values.count > 0) {
    const Handle stored(H5Dget_type(id()));
    std::vector<std::byte> spare;
    const std::span<const std::byte> bytes = as_stored(values, stored, spare);
    checked(H5Dwrite(id(), stored.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
    const RowRange all{0, rows()};
    std::ranges::fill(checksums().values, 0);
    add_shares(shares_of({&all, 1}, bytes));
  }
}

void Dataset::write(const Team& ranks, std::span<const RowRange> ranges, Values values) const {
  const Shape whole = ranks.together([&] {
    check_value_count(*this, values.count, size_in(ranges));
    return shape();
  });
  if (size_of(whole) == 0) {
    return;  // Such a dataset has no place in the file, and MPI-IO fails on it.
  }
  const Handle stored = ranks.together([&] { return Handle(H5Dget_type(id())); });
  std::vector<std::byte> spare;
  std::span<const std::byte> bytes;
  const std::vector<Share> own_shares = ranks.together([&] {
    bytes = as_stored(values, stored, spare);
    return shares_of(ranges, bytes);
  });
  // Parallel HDF5 needs all ranks to give an attribute the same value.
  const Parcels<Share> shares = ranks.concatenate<Share>(own_shares);
  ranks.together([&] { add_shares(shares.items); });

  const std::byte nothing{};
  const std::byte* next = bytes.empty() ? &nothing : bytes.data();
  const std::uint64_t most_ranges = ranks.max(ranges.size());
  for (std::uint64_t done = 0; done < most_ranges; done += ranges_per_write) {
    const auto batch = ranges.first(std::min(ranges.size(), ranges_per_write));
    ranges = ranges.subspan(batch.size());
    const Selection selection = ranks.together([&] { return select_rows(whole, batch); });
    ranks.together([&] {
      checked(H5Dwrite(id(), stored.get(), selection.in_memory.get(), selection.in_file.get(),
                       collective_transfer(ranks, id()).get(), next));
    });
    next += selection.values * H5Tget_size(stored.get());
  }
}

}  // namespace dualgraph::hdf5
