#include "io/hdf5/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/checksum.hpp"
#include "dualgraph/error.hpp"
#include "io/containers/input_file.hpp"
#include "io/hdf5/calls.hpp"
#include "io/results/file_datasets.hpp"
#include "mpi/mpi_team.hpp"
#include "results/format.hpp"

namespace dualgraph::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* message) {
  if (depth == 0 && error->desc != nullptr) {
    *static_cast<std::string*>(message) = error->desc;
  }
  return 0;
}

/// Of a failed system call HDF5 lists every argument, and only the system's message is of use.
std::string shorten(const std::string& message) {
  constexpr std::string_view marker = "error message = '";
  const std::size_t found = message.find(marker);
  if (found == std::string::npos) {
    return message;
  }
  const std::size_t start = found + marker.size();
  return message.substr(start, message.find('\'', start) - start);
}

Handle file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Many cluster file systems have no locks, and files are renamed only when complete anyway.
  checked(H5Pset_file_locking(access.get(), false, true));
  return access;
}

/// Checking rows and then reading them should unpack a chunk only once, even one of the 32 MiB that
/// h5repack makes. With few slots, the cache stays small if the chunks are small.
Handle reading_access() {
  constexpr std::size_t cached_chunks = 31;
  constexpr std::size_t cached_bytes = 1 << 26;
  Handle access = file_access();
  checked(H5Pset_cache(access.get(), 0, cached_chunks, cached_bytes, 0));
  return access;
}

/// HDF5 wants the same locking from all who open a file in one process, and h5py may have come
/// first.
Handle open_read_only(const std::filesystem::path& file) {
  const hid_t id = H5Fopen(file.c_str(), H5F_ACC_RDONLY, reading_access().get());
  return Handle(id >= 0 ? id : H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.get(), H5T_VARIABLE));
  checked(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  return type;
}

std::size_t value_count(const Handle& attribute) {
  return checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get())).get()));
}

[[noreturn]] void refuse_attribute(const Object& owner, std::string_view name,
                                   std::string_view fault) {
  throw Error(fmt::format("the attribute '{}' of {} {}", name, owner.path(), fault));
}

/// `open` calls HDF5, whose messages do not name the member.
template <class Open>
Handle open_member(const Group& group, const std::string& name, const Open& open) {
  if (!group.has(name)) {
    throw Error(fmt::format("'{}' is missing from {}", name, group.path()));
  }
  try {
    return Handle(open());
  } catch (const Error& error) {
    throw Error(fmt::format("'{}' in {} cannot be opened: {}", name, group.path(), error.what()));
  }
}

/// A text lies in the file's global heap, which HDF5's own checksums leave out.
std::string checksum_name(const std::string& text_name) {
  return text_name + "_crc32";
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;  // It is global because HDF5's own state is.
  return std::unique_lock(mutex);
}

void throw_last_error() {
  std::string message = "unknown error";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &message);
  throw Error("HDF5: " + shorten(message));
}

hid_t native_type(NumberType type) {
  switch (type) {
    case NumberType::uint8:
      return H5T_NATIVE_UINT8;
    case NumberType::int32:
      return H5T_NATIVE_INT32;
    case NumberType::uint32:
      return H5T_NATIVE_UINT32;
    case NumberType::int64:
      return H5T_NATIVE_INT64;
    case NumberType::uint64:
      return H5T_NATIVE_UINT64;
    case NumberType::float64:
      break;
  }
  return H5T_NATIVE_DOUBLE;
}

Handle make_space(const Shape& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

Handle::Handle(std::int64_t id) : id_(checked(id)) {}

Handle::~Handle() {
  // MPI_Finalize closes all that HDF5 has open, and a caller's Graph may outlive it.
  if (id_ >= 0 && H5Iis_valid(id_) > 0) {
    H5Idec_ref(id_);
  }
}

void Handle::close() {
  checked(H5Idec_ref(std::exchange(id_, -1)));
}

void Object::set_attribute(const std::string& name, std::int64_t type, const Handle& space,
                           const void* data) const {
  const Handle attribute(
      H5Acreate2(id(), name.c_str(), type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  if (value_count(attribute) > 0) {
    checked(H5Awrite(attribute.get(), type, data));
  }
}

void Object::set_text(const std::string& name, const std::string& text) const {
  set_remark(name, text);
  // HDF5 keeps a text only up to its first null character.
  const std::span kept(text.data(), std::min(text.size(), text.find('\0')));
  set_count(checksum_name(name), crc32_of(std::as_bytes(kept)));
}

void Object::set_remark(const std::string& name, const std::string& text) const {
  const char* characters = text.c_str();
  set_attribute(name, text_type().get(), make_space({}), static_cast<const void*>(&characters));
}

// Counts are stored signed, because NumPy turns a sum of uint64 and int into a float.
void Object::set_count(const std::string& name, std::size_t count) const {
  const auto value = static_cast<std::int64_t>(count);
  set_attribute(name, H5T_NATIVE_INT64, make_space({}), &value);
}

void Object::set_real(const std::string& name, double value) const {
  set_attribute(name, H5T_NATIVE_DOUBLE, make_space({}), &value);
}

void Object::set_counts(const std::string& name, std::span<const std::size_t> counts) const {
  const std::vector<std::int64_t> values(counts.begin(), counts.end());
  set_attribute(name, H5T_NATIVE_INT64, make_space({values.size()}), values.data());
}

bool Object::has_attribute(const std::string& name) const {
  return checked(H5Aexists(id(), name.c_str())) > 0;
}

bool Object::has_text(const std::string& name) const {
  if (!has_attribute(name)) {
    return false;
  }
  const Handle attribute = open_attribute(name);
  return H5Tget_class(Handle(H5Aget_type(attribute.get())).get()) == H5T_STRING &&
         value_count(attribute) == 1;
}

Handle Object::open_attribute(const std::string& name) const {
  if (!has_attribute(name)) {
    refuse_attribute(*this, name, "is missing");
  }
  return Handle(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
}

std::string Object::text(const std::string& name) const {
  std::vector<std::string> all = texts(name);
  if (all.size() != 1) {
    refuse_attribute(*this, name, "is not a text");
  }
  const std::string checksum = checksum_name(name);
  if (has_attribute(checksum) && count(checksum) != crc32_of(std::as_bytes(std::span(all[0])))) {
    refuse_checksum(fmt::format("the attribute '{}' of {}", name, path()), checksum);
  }
  return std::move(all[0]);
}

std::vector<std::string> Object::texts(const std::string& name) const {
  const Handle attribute = open_attribute(name);
  const Handle type(H5Aget_type(attribute.get()));
  std::vector<std::string> all(value_count(attribute));
  if (all.empty()) {
    return all;
  }
  if (H5Tget_class(type.get()) != H5T_STRING) {
    refuse_attribute(*this, name, "is not a text");
  }
  if (checked(H5Tis_variable_str(type.get())) == 0) {
    const std::size_t width = H5Tget_size(type.get());
    std::string padded(all.size() * width, '\0');
    checked(H5Aread(attribute.get(), type.get(), padded.data()));
    for (std::size_t index = 0; index < all.size(); ++index) {
      const std::string_view field = std::string_view(padded).substr(index * width, width);
      all[index] = field.substr(0, field.find('\0'));
    }
    return all;
  }
  std::vector<char*> pointers(all.size());
  checked(H5Aread(attribute.get(), type.get(), static_cast<void*>(pointers.data())));
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::unique_ptr<char, herr_t (*)(void*)> owner(pointers[index], H5free_memory);
    all[index] = owner ? owner.get() : "";
  }
  return all;
}

double Object::real(const std::string& name) const {
  const Handle attribute = open_attribute(name);
  if (value_count(attribute) != 1) {
    refuse_attribute(*this, name, "is not one number");
  }
  double value = 0;
  checked(H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::size_t Object::count(const std::string& name) const {
  const std::vector<std::size_t> all = counts(name);
  if (all.size() != 1) {
    refuse_attribute(*this, name, "is not one number");
  }
  return all[0];
}

std::vector<std::size_t> Object::counts(const std::string& name) const {
  const Handle attribute = open_attribute(name);
  if (H5Tget_class(Handle(H5Aget_type(attribute.get())).get()) != H5T_INTEGER) {
    refuse_attribute(*this, name, "is not an integer");
  }
  std::vector<std::int64_t> values(value_count(attribute));
  if (!values.empty()) {
    checked(H5Aread(attribute.get(), H5T_NATIVE_INT64, values.data()));
  }
  if (std::ranges::any_of(values, [](std::int64_t value) { return value < 0; })) {
    refuse_attribute(*this, name, "is negative");
  }
  return {values.begin(), values.end()};
}

std::string Object::path() const {
  std::string name(std::max<ssize_t>(H5Iget_name(id(), nullptr, 0), 0), '\0');
  H5Iget_name(id(), name.data(), name.size() + 1);
  return name.empty() ? "/" : name;
}

bool Group::has(const std::string& name) const {
  return name == "." || checked(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

bool Group::has_group(const std::string& name) const {
  const Handle member =
      open_member(*this, name, [&] { return H5Oopen(id(), name.c_str(), H5P_DEFAULT); });
  return H5Iget_type(member.get()) == H5I_GROUP;
}

Group Group::group(const std::string& name) const {
  return Group(open_member(*this, name, [&] { return H5Gopen2(id(), name.c_str(), H5P_DEFAULT); }));
}

Dataset Group::dataset(const std::string& name) const {
  return Dataset(
      open_member(*this, name, [&] { return H5Dopen2(id(), name.c_str(), H5P_DEFAULT); }));
}

Group Group::add_group(const std::string& name) const {
  return Group(Handle(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

Dataset Group::add_dataset(const std::string& name, NumberType type, const Shape& shape) const {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(creation.get(), H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER));
  Dataset added(Handle(H5Dcreate2(id(), name.c_str(), native_type(type), make_space(shape).get(),
                                  H5P_DEFAULT, creation.get(), H5P_DEFAULT)));
  added.add_checksums();
  return added;
}

Dataset Group::add_compressed(const std::string& name, std::size_t rows, std::size_t bytes) const {
  constexpr std::size_t chunk_bytes = 1 << 17;
  constexpr unsigned level = 2;
  const std::array<hsize_t, 2> chunk{std::min(rows, 1 + chunk_bytes / bytes), bytes};
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_chunk(creation.get(), chunk.size(), chunk.data()));
  checked(H5Pset_deflate(creation.get(), level));
  checked(H5Pset_alloc_time(creation.get(), H5D_ALLOC_TIME_EARLY));
  Dataset added(
      Handle(H5Dcreate2(id(), name.c_str(), H5T_NATIVE_UINT8, make_space({rows, bytes}).get(),
                        H5P_DEFAULT, creation.get(), H5P_DEFAULT)));
  added.add_checksums();
  return added;
}

Group create_file(const std::filesystem::path& file) {
  const Handle access = file_access();
  // The oldest format whose metadata has checksums.
  checked(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  return Group(Handle(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get())));
}

Group open_to_read(const std::filesystem::path& file) {
  Group root = about("is cut off or damaged", [&] {
    return is_gzipped(file) ? open_image(read_bytes(file)) : Group(open_read_only(file));
  });
  check_result_version(datasets_of(root.group(".")));
  return root;
}

Group open_image(std::string bytes) {
  const Handle access = reading_access();
  checked(H5Pset_fapl_core(access.get(), 1, false));
  checked(H5Pset_file_image(access.get(), bytes.data(), bytes.size()));
  // HDF5 wants a name that no file has.
  return Group(Handle(H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access.get())));
}

Group open_to_fill(const Team& ranks, const std::filesystem::path& file) {
  const Handle access = file_access();
  if (ranks.size() > 1) {
    checked(H5Pset_fapl_mpio(access.get(), dynamic_cast<const MpiTeam&>(ranks).native(),
                             MPI_INFO_NULL));
  }
  return Group(Handle(H5Fopen(file.c_str(), H5F_ACC_RDWR, access.get())));
}

}  // namespace dualgraph::hdf5
