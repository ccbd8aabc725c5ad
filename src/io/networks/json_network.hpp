#pragma once

#include "io/containers/json.hpp"
#include "io/networks/network_file.hpp"

namespace dualgraph {

/// From {"layers": [...]}, as docs/files.md describes. Throws InputError.
LoadedNetwork network_from_json(const Json& json);

}  // namespace dualgraph
