#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

namespace dualgraph::onnx_io {

/// The bytes of a tensor that is stored beside its model, as `entries` ("location", "offset",
/// "length") describe. Throws InputError for a file outside the model's folder.
std::string read_external_data(const std::filesystem::path& model,
                               const std::map<std::string, std::string>& entries,
                               std::size_t bytes);

}  // namespace dualgraph::onnx_io
