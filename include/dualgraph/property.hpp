// A claim about a network's inputs and outputs, as a VNN-LIB file makes one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "dualgraph/domain.hpp"

namespace dualgraph {

/// The sum of its terms is at most 0, or below 0 if it is strict. The sum is exact, and several
/// terms may have the same variable, so a coefficient need not fit in one double.
struct Inequality {
  enum class Variable : std::uint8_t { input, output, one };

  struct Term {
    double coefficient = 0;
    Variable variable = Variable::one;
    std::size_t index = 0;  ///< of the input or the output

    auto operator<=>(const Term&) const = default;
  };

  std::vector<Term> terms;
  bool is_strict = false;

  auto operator<=>(const Inequality&) const = default;
};

/// An input meets the property if it meets one of the cases.
struct Property {
  /// An input meets a case if it lies in the domain, and all inequalities of one alternative hold.
  /// The domain may be flat or empty.
  struct Case {
    Domain domain;
    std::vector<std::vector<Inequality>> alternatives;
  };

  std::vector<Case> cases;
  std::vector<std::filesystem::path> files = {};  ///< that an output must not replace
};

}  // namespace dualgraph
