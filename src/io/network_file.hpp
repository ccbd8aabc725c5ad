#pragma once

#include <filesystem>

#include "network/network.hpp"

namespace dualgraph {

/// Recognises the format by content. Throws InputError with a line that names the file.
Network read_network(const std::filesystem::path& file);

}  // namespace dualgraph
