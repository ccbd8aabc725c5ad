// The faces of a polytope, each as the set of its vertices. The facets of a face are the largest of
// its intersections with the planes: V. Kaibel and M. Pfetsch, "Computing the face lattice of a
// polytope from its vertex-facet incidences", Computational Geometry 23, 2002.
#pragma once

#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "region/polytope/region_polytope.hpp"

namespace dualgraph {

/// A face has a bit for each vertex. The planes that hold a vertex are numbered from 0 here.
class FaceLattice {
 public:
  /// The polytope must not change while this is in use.
  void assign(const RegionPolytope& polytope);

  [[nodiscard]] std::size_t words() const { return whole_.size(); }
  [[nodiscard]] SignView whole() const { return whole_; }
  [[nodiscard]] std::span<const PlaneId> planes() const { return planes_; }
  /// The plane must hold a vertex.
  [[nodiscard]] std::size_t number_of(PlaneId plane) const { return numbers_[plane]; }
  [[nodiscard]] SignView face_on(std::size_t number) const {
    return SignView(faces_).subspan(number * words(), words());
  }

  /// The planes that hold some vertex of the face, but do not hold `vertex`. `buffer` has a place
  /// for each plane.
  [[nodiscard]] std::span<const std::uint32_t> planes_meeting(
      SignView face, std::size_t vertex, std::span<std::uint32_t> buffer) const {
    std::size_t count = 0;
    for (std::uint32_t number = 0; number < planes_.size(); ++number) {
      const Word* const on_plane = &faces_[number * face.size()];
      Word shared = face[0] & on_plane[0];
      for (std::size_t word = 1; word < face.size(); ++word) {
        shared |= face[word] & on_plane[word];
      }
      buffer[count] = number;  // A branch here could not be predicted.
      count += std::size_t{shared != 0} &
               std::size_t{(on_plane[vertex / word_bits] & bit_of(vertex)) == 0};
    }
    return buffer.first(count);
  }
  /// Writes the part of a face that lies on a plane, and returns whether that is a facet of the
  /// face which no earlier plane gives.
  [[nodiscard]] bool is_facet_of(SignView face, std::size_t number, std::span<Word> part) const {
    Word any = 0;
    Word left_out = 0;
    for (std::size_t word = 0; word < part.size(); ++word) {
      part[word] = face[word] & faces_[number * part.size() + word];
      any |= part[word];
      left_out |= face[word] ^ part[word];
    }
    return any != 0 && left_out != 0 && (is_simple_ || is_largest(face, number, part));
  }
  /// A plane for each facet of the polytope, ascending.
  std::span<const PlaneId> facets();

  /// Lists some vertices, ascending, among which are all that share an edge with this one.
  void list_possible_neighbours(std::size_t vertex, std::vector<std::uint32_t>& found);

  /// The vertices of the polytope. Those of a polygon go round anticlockwise.
  [[nodiscard]] std::vector<std::uint32_t> vertices() const;
  /// Those of a facet. An edge of a polygon runs anticlockwise, and so does a polygon of a solid,
  /// seen from outside.
  [[nodiscard]] std::vector<std::uint32_t> vertices_on(PlaneId facet) const;

 private:
  [[nodiscard]] bool is_largest(SignView face, std::size_t number, SignView part) const;
  [[nodiscard]] std::vector<std::uint32_t> ring_around(SignView polygon,
                                                       std::optional<PlaneId> facet) const;

  const RegionPolytope* polytope_ = nullptr;
  bool is_simple_ = false;
  SignVector whole_;
  std::vector<PlaneId> planes_;
  std::vector<std::uint32_t> numbers_;  ///< by plane; only those of `planes_` mean anything
  std::vector<Word> faces_;
  std::vector<PlaneId> facets_;
  SignVector possible_;
};

}  // namespace dualgraph
