#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dualgraph/network.hpp"
#include "dualgraph/property.hpp"
#include "network/domain.hpp"
#include "network/shape.hpp"

namespace dualgraph {

struct LoadedDomain {
  Domain domain;
  std::vector<std::string> notices;
  std::vector<std::filesystem::path> linked_files = {};  ///< that held a part of it
  Shape input_shape = {};                                ///< if the file declares one
};

/// VNN-LIB, arrays A and b in .npz, HDF5 or JSON, or the domain of a graph file; by content.
/// `branch` picks from a disjunction. Throws InputError with a line that names the file.
LoadedDomain load_domain_file(const std::filesystem::path& file, std::size_t inputs,
                              std::optional<std::size_t> branch = {});

/// The constraints on the inputs of a property in VNN-LIB 1 or 2. Throws InputError.
LoadedDomain parse_vnnlib(std::string_view text, std::size_t inputs,
                          std::optional<std::size_t> branch);
/// All of such a property. Throws InputError.
Property parse_vnnlib_property(std::string_view text, const Network& network);

/// The same elements in another layout would put each bound on the wrong input. Throws InputError.
void require_same_layout(const Shape& declared, const Shape& input);

}  // namespace dualgraph
