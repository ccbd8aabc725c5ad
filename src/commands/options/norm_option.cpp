#include "commands/options/norm_option.hpp"

#include <array>
#include <cmath>

#include "commands/invocation.hpp"

namespace dualgraph::commands {

Option norm_option() {
  return {"norm", "1|2|inf", "the norm that measures lengths (default: 2)"};
}

Norm norm_choice(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> names{"2", "1", "inf"};
  const auto* number = arguments.held<double>("norm");
  return number != nullptr && *number == HUGE_VAL ? Norm::infinity
                                                  : arguments.choice<Norm>("norm", names);
}

}  // namespace dualgraph::commands
