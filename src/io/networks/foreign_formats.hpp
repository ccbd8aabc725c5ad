// Files that hold a network in a form that is not read. Each refusal says the way out.
#pragma once

#include <filesystem>

namespace dualgraph {

/// Throws InputError for a pickle, a MATLAB file, or a compression other than gzip.
void refuse_foreign_format(const std::filesystem::path& file);

[[noreturn]] void refuse_pytorch_pickle();

}  // namespace dualgraph
