// The method of least_norm.hpp in rationals, started from the floating-point result. The faces of a
// box are kept out of its equations, so its cost depends on the other inequalities that are tight.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lp/exact_rows.hpp"

namespace dualgraph::lp {

/// How far each coordinate may fall below 0, and then how far it may rise, if there is a limit.
using Rooms = std::vector<std::optional<Rational>>;

/// The shortest vector within the rooms at which all rows are at least 0. There must be one.
/// `tight` guesses the inequalities that it meets exactly: the rows count first, and then the
/// rooms.
std::vector<Rational> exact_least_norm(const ExactRows& rows, const Rooms& rooms,
                                       std::span<const std::size_t> tight);

}  // namespace dualgraph::lp
