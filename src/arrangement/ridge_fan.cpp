#include "arrangement/ridge_fan.hpp"

#include <algorithm>
#include <optional>

#include "network/face_name.hpp"

namespace dualgraph {
namespace {

/// It is positive if `to` lies less than half a turn anticlockwise from `from`.
int turn_between(const std::array<Integer, 2>& from, const std::array<Integer, 2>& to) {
  return sgn(from[0] * to[1] - from[1] * to[0]);
}

}  // namespace

/// Takes two columns in which the walls are independent.
void RidgeFan::choose_plane(SignView pattern, std::array<std::size_t, 2> walls) {
  hyperplanes_.follow(pattern);
  columns_ = {1 + first_nonzero(hyperplanes_.exact(walls[0]).subspan(1)), 1};
  while (turn_between(gradient(walls[0], pattern), gradient(walls[1], pattern)) == 0) {
    ++columns_[1];
  }
}

RidgeFan::Direction RidgeFan::gradient(std::size_t neuron, SignView pattern) {
  hyperplanes_.follow(pattern);
  if (hyperplanes_.rounded(neuron).is_exact_zero()) {
    return {};
  }
  const std::span<const Integer> row = hyperplanes_.exact(neuron);
  return {row[columns_[0]], row[columns_[1]]};
}

SignVector RidgeFan::zeros_in(SignView pattern) const {
  SignVector zero = zero_;
  zeros_in_region(network_, positive_, pattern, zero);
  return zero;
}

// The inward normals of a sector span less than half a turn. Its first wall has the last of them,
// and its second wall the first. Of neurons that share a facet, the lowest is the wall.
RidgeFan::Sector RidgeFan::sector_of(SignVector pattern, Direction& last_ray) {
  std::vector<std::uint32_t> neurons;
  list_set_bits(zeros_in(pattern), neurons);
  Sector sector{std::move(pattern), {}};
  std::array<std::optional<Direction>, 2> normals;
  for (const std::size_t neuron : neurons) {
    Direction normal = gradient(neuron, sector.pattern);
    if (normal == Direction{}) {
      continue;
    }
    for (Integer& entry : normal) {
      entry *= is_active(sector.pattern, neuron) ? 1 : -1;
    }
    for (const std::size_t side : {0, 1}) {
      if (!normals[side] || turn_between(*normals[side], normal) == (side == 0 ? 1 : -1)) {
        normals[side] = normal;
        sector.walls[side] = neuron;
      }
    }
  }
  last_ray = {-normals[1].value()[1], normals[1].value()[0]};
  return sector;
}

/// The pattern just anticlockwise of the ray.
SignVector RidgeFan::pattern_after(const Direction& ray) {
  SignVector pattern = positive_;
  const auto is_positive = [&](std::size_t neuron) {
    const Direction slopes = gradient(neuron, pattern);
    const int on_ray = sgn(slopes[0] * ray[0] + slopes[1] * ray[1]);
    return (on_ray != 0 ? on_ray : turn_between(ray, slopes)) > 0;
  };
  std::vector<std::uint32_t> neurons;
  list_set_bits(zero_, neurons);
  for (const std::size_t neuron : neurons) {
    const std::optional<Choice> choice = many_way_choice(network_, neuron);
    if (!choice) {
      set_active(pattern, neuron, is_positive(neuron));
    } else if (is_positive(neuron)) {
      // In a name, the first of the tied values wins, so this neuron's rival is a later one.
      choice->set_winner(pattern, neuron - choice->first_neuron + 1);
    }
  }
  return pattern;
}

std::vector<RidgeFan::Sector> RidgeFan::around(SignView pattern, SignView zero,
                                               std::array<std::size_t, 2> walls) {
  choose_plane(pattern, walls);
  positive_.assign(pattern.begin(), pattern.end());
  zero_.assign(zero.begin(), zero.end());
  name_face(network_, positive_, zero_);
  Direction ray;
  std::vector<Sector> sectors{sector_of({pattern.begin(), pattern.end()}, ray)};
  for (SignVector next = pattern_after(ray); next != sectors.front().pattern;
       next = pattern_after(ray)) {
    sectors.push_back(sector_of(std::move(next), ray));
  }
  return sectors;
}

}  // namespace dualgraph
