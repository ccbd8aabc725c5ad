// Tensors whose values lie in files beside an ONNX model.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <string>
#include <vector>

namespace dualgraph::onnx_io {

/// The files that the model in `file` names, also in the parts of it that are not read.
std::vector<std::filesystem::path> external_files_of(const onnx::ModelProto& proto,
                                                     const std::filesystem::path& file);

/// The tensor's values, which must take `bytes`. Throws InputError.
std::string read_external_data(const std::filesystem::path& model, const onnx::TensorProto& tensor,
                               std::size_t bytes);

}  // namespace dualgraph::onnx_io
