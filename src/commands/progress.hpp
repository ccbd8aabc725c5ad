#pragma once

#include <string>

#include "dualgraph/context.hpp"

namespace dualgraph::commands {

/// One line for people, with the rate and the time left where those are known.
std::string describe_progress(const ProgressReport& progress);

}  // namespace dualgraph::commands
