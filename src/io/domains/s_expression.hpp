// The syntax of SMT-LIB: words, lists in parentheses, and comments from ';'. A word may be in
// quotes or bars. As VNN-LIB 2 needs, it includes any square brackets that follow it.
#pragma once

#include <cstddef>
#include <functional>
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

/// Those at the top level, whose words point into `text`. Throws InputError.
void for_each_expression(std::string_view text, const std::function<void(const Expression&)>& use);

}  // namespace dualgraph
