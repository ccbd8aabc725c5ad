// A face is named by the neurons that are positive on it, and those that are zero. Where values of
// a window tie on the face, each region around it compares them with its own winner. So the name is
// written for the region in which the first of the tied values wins.
#pragma once

#include <span>

#include "network/network.hpp"

namespace dualgraph {

/// Turns a region's pattern, and its neurons that are zero on a face, into the face's name. `zero`
/// may have further bits after the neurons.
void name_face(const Network& network, std::span<Word> pattern, std::span<Word> zero);

/// Turns the zeros of a name back into those of a region around the face.
void zeros_in_region(const Network& network, SignView positive, SignView pattern,
                     std::span<Word> zero);

}  // namespace dualgraph
