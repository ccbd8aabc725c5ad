// Keras models. Both formats hold the same JSON description, and weights in HDF5.
#pragma once

#include "io/hdf5.hpp"
#include "io/network_file.hpp"
#include "io/zip_archive.hpp"

namespace dualgraph {

/// These throw Error.
LoadedNetwork read_keras_hdf5(const hdf5::Group& file, const ReadingOptions& options);
LoadedNetwork read_keras_archive(const ZipArchive& archive, const ReadingOptions& options);

}  // namespace dualgraph
