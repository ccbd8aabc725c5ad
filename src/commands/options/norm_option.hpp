#pragma once

#include "commands/command.hpp"
#include "dualgraph/output_jobs.hpp"

namespace dualgraph::commands {

Option norm_option();
Norm norm_choice(const Arguments& arguments);

}  // namespace dualgraph::commands
