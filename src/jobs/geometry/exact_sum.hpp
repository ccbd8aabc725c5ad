#pragma once

#include <string>

#include "core/exact.hpp"
#include "parallel/letters.hpp"

namespace dualgraph {

/// Collective. An exact sum does not depend on how its terms were shared out among the ranks.
inline Rational sum_over_ranks(const Team& ranks, const Rational& own) {
  Letters letters;
  letters.put(own.get_str());
  letters.deliver(ranks);
  Rational sum;
  for (std::string text; !letters.is_empty(); sum += Rational(text)) {
    letters.take(text);
  }
  return sum;
}

}  // namespace dualgraph
