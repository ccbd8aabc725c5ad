#pragma once

#include <filesystem>

#include "io/networks/network_file.hpp"

namespace dualgraph {

/// Whether the file starts as an ONNX model does.
bool looks_like_onnx(const std::filesystem::path& file);

/// Reads what docs/files.md lists. Throws InputError, naming the operator and node, for the rest.
LoadedNetwork read_onnx_network(const std::filesystem::path& file,
                                const ReadingOptions& options = {});
/// The same for a model in memory. External weights are looked for beside `file`.
LoadedNetwork parse_onnx_network(std::string bytes, const ReadingOptions& options,
                                 const std::filesystem::path& file = {});

}  // namespace dualgraph
