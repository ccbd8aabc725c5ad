#include "io/network_file.hpp"

#include "dualgraph/error.hpp"
#include "io/input_file.hpp"
#include "io/npz_network.hpp"
#include "io/onnx/onnx_network.hpp"

namespace dualgraph {

LoadedNetwork load_network_file(const std::filesystem::path& file, const ReadingOptions& options) {
  return about(file.string(), [&] {
    if (kind_of(file) == FileKind::other && looks_like_onnx(file)) {
      return read_onnx_network(file);
    }
    if (kind_of(file) != FileKind::zip) {
      throw InputError("is not a network: expected an .npz file with W1, b1, W2, b2, ...");
    }
    return LoadedNetwork{
        read_npz_network(ZipArchive(file), options.leaky_slope.value_or(0)), {}, {}};
  });
}

Network read_network(const std::filesystem::path& file) {
  return load_network_file(file).network;
}

}  // namespace dualgraph
