// The syntax of SMT-LIB: words, lists in parentheses, and comments from ';'.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace dualgraph {

struct Expression {
  std::string_view word;  ///< the expression itself, or the first word of a list
  std::vector<Expression> operands;
  bool is_list = false;
  std::size_t line = 0;

  /// Throws InputError, naming the line.
  [[noreturn]] void refuse(std::string_view fault) const;
};

/// The result points into `text`. Throws InputError.
std::vector<Expression> parse_expressions(std::string_view text);

}  // namespace dualgraph
