#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "network/domain.hpp"
#include "network/network.hpp"

namespace dualgraph {

struct ReadingOptions {
  /// This applies to a file that names no activations. Other files refuse it.
  std::optional<double> leaky_slope;
  /// The output, or any inner tensor, at which the network ends.
  std::optional<std::string> tensor = std::nullopt;
};

struct LoadedNetwork {
  Network network;
  std::optional<Domain> domain;      ///< if the file has one
  std::vector<std::string> notices;  ///< a line for each thing that was assumed or left out
  std::vector<std::filesystem::path> weight_files = {};  ///< other files that held a part of it
};

/// Calls a reader. A `tensor` of "NAME:logits" is what goes into the dropped ending of NAME, or of
/// the usual output if NAME is empty. The reader sees only NAME.
LoadedNetwork read_to_tensor(ReadingOptions options,
                             const std::function<LoadedNetwork(const ReadingOptions&)>& read);

/// Recognises the format by content. Throws InputError with a line that names the file.
LoadedNetwork load_network_file(const std::filesystem::path& file,
                                const ReadingOptions& options = {});

}  // namespace dualgraph
