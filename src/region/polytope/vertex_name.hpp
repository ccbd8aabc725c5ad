// A vertex is named by the neurons that are positive at it, and by the planes that it lies on,
// among which are the classes that win there. Every region around it gives it the same name, and
// no other point has that name.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "region/polytope/region_polytope.hpp"

namespace dualgraph {

class VertexNamer {
 public:
  /// `classes` is 0 for the vertices of whole regions.
  VertexNamer(const Problem& problem, std::size_t classes)
      : pattern_words_(words_for(problem.network.bits())),
        name_(pattern_words_ +
              words_for(problem.network.bits() + problem.domain.half_spaces.size() +
                        2 * problem.domain.dimension() + classes)),
        has_classes_(classes > 0) {}

  [[nodiscard]] std::size_t words() const { return name_.size(); }

  /// The polytope must have all its contacts. The name is valid until the next call.
  SignView name_of(const RegionPolytope& polytope, std::size_t vertex) {
    const InputPlanes& planes = polytope.planes();
    const SignView pattern = planes.region().pattern();
    // These are too short for a call to memmove to pay.
    for (std::size_t word = 0; word < name_.size(); ++word) {
      name_[word] = word < pattern_words_ ? pattern[word] : 0;
    }
    const std::span<Word> zeros = std::span(name_).subspan(pattern_words_);
    for (const PlaneId plane : polytope.planes_at(vertex)) {
      flip(zeros, plane);
      if (plane < planes.first_half_space()) {
        set_active(name_, plane, false);
      }
    }
    if (has_classes_) {
      flip(zeros, planes.tie(planes.leader()));
    }
    return name_;
  }

  /// The planes through the vertex of a whole region.
  void list_planes(SignView name, std::vector<PlaneId>& planes) const {
    planes.clear();
    list_set_bits(name.subspan(pattern_words_), planes);
  }

 private:
  std::size_t pattern_words_;
  SignVector name_;
  bool has_classes_;
};

}  // namespace dualgraph
