#pragma once

#include <string_view>

#include "io/domains/domain_file.hpp"

namespace dualgraph {

/// The constraints on the inputs of a property in VNN-LIB 1 or 2. Throws InputError.
LoadedDomain parse_vnnlib(std::string_view text, std::size_t inputs,
                          std::optional<std::size_t> branch);

}  // namespace dualgraph
