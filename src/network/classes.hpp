// How the outputs of a network choose a class.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "network/network.hpp"

namespace dualgraph {

/// The factor that turns outputs into scores, of which the highest wins.
constexpr double sign_of(Winner winner) {
  return winner == Winner::highest ? 1 : -1;
}

/// A single output is the score of class 1, against a score of 0 for class 0.
std::size_t classes_of(const Network& network);

std::int32_t predicted_class(std::span<const double> outputs, Winner winner = Winner::highest);

/// How far the predicted class is ahead of the next; never negative.
double margin_of(std::span<const double> outputs, Winner winner);

}  // namespace dualgraph
