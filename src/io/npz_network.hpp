#pragma once

#include "io/zip_archive.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// From the arrays W1, b1, W2, b2, ..., with a ReLU after every pair but the last.
Network read_npz_network(const ZipArchive& archive, double slope);

}  // namespace dualgraph
