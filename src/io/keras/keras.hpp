// Keras models. Both formats hold the same JSON description, and weights in HDF5.
#pragma once

#include <functional>
#include <vector>

#include "io/containers/json.hpp"
#include "io/containers/zip_archive.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/keras/layers.hpp"
#include "io/networks/network_file.hpp"

namespace dualgraph {

/// These throw Error.
LoadedNetwork read_keras_hdf5(const hdf5::Group& file, const ReadingOptions& options);
LoadedNetwork read_keras_archive(const ZipArchive& archive, const ReadingOptions& options);

/// The arrays of a layer, which is given as its place in the model's description.
using KerasWeightSource = std::function<std::vector<Array>(const Json&)>;

/// Only what the chosen output depends on has to be supported. Throws Error.
LoadedNetwork network_from_keras(const Json& model, const KerasWeightSource& weights,
                                 KerasVersion version, const ReadingOptions& options);

}  // namespace dualgraph
