#include "region/polytope/face_lattice.hpp"

#include <algorithm>
#include <cassert>

namespace dualgraph {

void FaceLattice::assign(const RegionPolytope& polytope) {
  polytope_ = &polytope;
  is_simple_ = polytope.is_simple();
  whole_.assign(words_for(polytope.size()), 0);
  planes_.clear();
  faces_.clear();
  for (std::size_t vertex = 0; vertex < polytope.size(); ++vertex) {
    flip(whole_, vertex);
    for (const PlaneId plane : polytope.planes_at(vertex)) {
      if (plane >= numbers_.size()) {
        numbers_.resize(plane + 1);
      }
      std::uint32_t& number = numbers_[plane];
      if (number >= planes_.size() || planes_[number] != plane) {
        number = planes_.size();
        planes_.push_back(plane);
        for (std::size_t word = 0; word < words(); ++word) {
          faces_.push_back(0);
        }
      }
      flip(std::span(faces_).subspan(number * words()), vertex);
    }
  }
}

bool FaceLattice::is_largest(SignView face, std::size_t number, SignView part) const {
  for (std::size_t other = 0; other < planes_.size(); ++other) {
    Word lacking = 0;
    Word further = 0;
    Word left_out = 0;
    for (std::size_t word = 0; word < words(); ++word) {
      const Word rival = face[word] & face_on(other)[word];
      lacking |= part[word] & ~rival;
      further |= rival & ~part[word];
      left_out |= face[word] ^ rival;
    }
    if (lacking == 0 && left_out != 0 && (further != 0 || planes_[other] < planes_[number])) {
      return false;
    }
  }
  return true;
}

std::span<const PlaneId> FaceLattice::facets() {
  facets_ = planes_;
  if (!is_simple_) {
    SignVector part(words());
    std::erase_if(facets_,
                  [&](PlaneId plane) { return !is_facet_of(whole_, number_of(plane), part); });
  }
  std::ranges::sort(facets_);
  return facets_;
}

// An edge from a vertex with one plane for each axis leaves just one of them.
void FaceLattice::list_possible_neighbours(std::size_t vertex, std::vector<std::uint32_t>& found) {
  const std::span<const PlaneId> through = polytope_->planes_at(vertex);
  possible_ = whole_;
  if (through.size() == polytope_->planes().dimension()) {
    for (std::size_t word = 0; word < words(); ++word) {
      Word on_all = whole_[word];
      for (const PlaneId plane : through) {
        const Word on_plane = face_on(number_of(plane))[word];
        possible_[word] = on_all | (possible_[word] & on_plane);
        on_all &= on_plane;
      }
    }
  }
  found.clear();
  list_set_bits(possible_, found);
}

std::vector<std::uint32_t> FaceLattice::ring_around(SignView polygon,
                                                    std::optional<PlaneId> facet) const {
  std::vector<std::uint32_t> ends;
  std::vector<PlaneId> sides;
  SignVector edge(words());
  for (std::size_t number = 0; number < planes_.size(); ++number) {
    if (is_facet_of(polygon, number, edge)) {
      list_set_bits(edge, ends);
      sides.push_back(planes_[number]);
    }
  }
  assert(ends.size() == 2 * sides.size() && sides.size() >= 3);
  // Each side is put next to the one before, and turned to start where that ends.
  std::vector<std::uint32_t> ring{ends[0]};
  for (std::size_t side = 1; side < sides.size(); ++side) {
    ring.push_back(ends[2 * side - 1]);
    const std::size_t at =
        std::find(ends.begin() + 2 * side, ends.end(), ring.back()) - ends.begin();
    const std::uint32_t far_end = ends[at ^ 1U];
    std::copy_n(&ends[2 * side], 2, &ends[at / 2 * 2]);
    std::swap(sides[side], sides[at / 2]);
    ends[2 * side + 1] = far_end;
  }
  // The inward normals turn as the ring does. Seen from outside a solid, that is mirrored.
  const std::array corner{sides[0], sides[1], facet.value_or(0)};
  if (orientation_of(polytope_->planes(), std::span(corner).first(facet ? 3 : 2)) !=
      (facet ? -1 : 1)) {
    std::ranges::reverse(ring);
  }
  return ring;
}

std::vector<std::uint32_t> FaceLattice::vertices() const {
  if (polytope_->planes().dimension() == 2) {
    return ring_around(whole_, std::nullopt);
  }
  std::vector<std::uint32_t> all;
  list_set_bits(whole_, all);
  return all;
}

std::vector<std::uint32_t> FaceLattice::vertices_on(PlaneId facet) const {
  const SignView face = face_on(number_of(facet));
  if (polytope_->planes().dimension() == 3) {
    return ring_around(face, facet);
  }
  std::vector<std::uint32_t> kept = vertices();
  if (polytope_->planes().dimension() == 2 && !is_active(face, kept[1])) {
    std::ranges::rotate(kept, kept.begin() + 1);  // The edge may close the ring.
  }
  std::erase_if(kept, [&](std::uint32_t vertex) { return !is_active(face, vertex); });
  return kept;
}

}  // namespace dualgraph
