// What a file of unknown layout holds.
#include "io/hdf5_calls.hpp"

namespace dualgraph::hdf5 {
namespace {

herr_t keep_dataset(hid_t group, const char* path, const H5L_info_t* link, void* paths) {
  const hid_t object = link->type == H5L_TYPE_HARD ? H5Oopen(group, path, H5P_DEFAULT) : -1;
  if (object >= 0 && H5Iget_type(Handle(object).get()) == H5I_DATASET) {
    static_cast<std::vector<std::string>*>(paths)->emplace_back(path);
  }
  return 0;
}

}  // namespace

std::vector<std::string> Group::dataset_paths() const {
  std::vector<std::string> paths;
  checked(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, keep_dataset, &paths));
  return paths;
}

bool Dataset::holds_bytes() const {
  const Handle type(H5Dget_type(id()));
  return H5Tget_class(type.get()) == H5T_INTEGER && H5Tget_size(type.get()) == 1 &&
         H5Tget_sign(type.get()) == H5T_SGN_NONE;
}

}  // namespace dualgraph::hdf5
