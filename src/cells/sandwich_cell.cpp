#include "cells/sandwich_cell.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace dualgraph {

std::optional<FirstLayerImage> FirstLayerImage::of(const Network& network, const Domain& domain,
                                                   const Chart& box) {
  // A zonotope is made only if it is not flat, which proves the coordinates independent.
  Chart chart = chart_of_neurons(box);
  std::optional<Zonotope> zonotope = Zonotope::make(box, chart);
  if (!zonotope) {
    chart = make_chart(network, without_box(domain));
    zonotope = Zonotope::make(box, chart);
  }
  return zonotope ? std::optional<FirstLayerImage>({std::move(chart), std::move(*zonotope)})
                  : std::nullopt;
}

bool FirstLayerImage::surrounds_origin() const {
  std::vector<double> origin(zonotope.stride());
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    origin[column] = zonotope.origin(column);
  }
  return PreimageSearch(zonotope).search(origin) == PreimageSearch::Location::inside;
}

SandwichCell::SandwichCell(const Network& network, Chart box, FirstLayerImage image)
    : outer_(network, std::move(image.chart)),
      box_(network, std::move(box)),
      section_(std::move(image.zonotope), outer_.chart(), outer_.hyperplanes()),
      crossing_(network, outer_.chart(), outer_.hyperplanes()),
      stable_(network, box_.chart(), box_.hyperplanes()) {}

void SandwichCell::enter_layer(std::size_t /*layer*/, SignView signs) {
  outer_.hyperplanes().follow(signs);
  box_.hyperplanes().follow(signs);
}

void SandwichCell::enter_window(const Choice& choice, SignView signs) {
  outer_.enter_window(choice, signs);
  box_.enter_window(choice, signs);
}

Side SandwichCell::side(std::size_t neuron) {
  while (!implied_.empty() && implied_.back().neuron >= neuron) {
    implied_.pop_back();
  }
  if (const std::optional<Side> tied = crossing_.implied_side(neuron)) {
    return *tied;
  }
  const auto [inactive, active] = test(neuron);
  const Side side = crossing_.classify(neuron, inactive, active);
  if (side != Side::both && outer_.chart().column_of[neuron] != 0) {
    implied_.push_back({neuron, side == Side::active});
  }
  return side;
}

std::array<lp::Proof, 2> SandwichCell::test(std::size_t neuron) {
  using enum lp::Proof;
  if (const Side side = stable_.side(neuron); side != Side::both) {
    return side == Side::active ? std::array{empty_closure, has_interior}
                                : std::array{has_interior, empty_closure};
  }
  const auto [inactive, active] = section_.test(neuron);
  return {inactive == none ? test_in_polyhedra({neuron, false}) : inactive,
          active == none ? test_in_polyhedra({neuron, true}) : active};
}

lp::Proof SandwichCell::test_in_polyhedra(Wall wall) {
  const lp::Proof proof = without_box().test(wall);
  return proof == lp::Proof::has_interior ? in_box().test(wall) : proof;
}

bool SandwichCell::is_facet(std::size_t wall) {
  if (const lp::Proof proof = section_.test_beyond(wall); proof != lp::Proof::none) {
    return proof == lp::Proof::has_interior;
  }
  const auto outer_walls = without_box().walls();
  return outer_.is_facet(std::ranges::find(outer_walls, walls()[wall]) - outer_walls.begin()) &&
         in_box().is_facet(wall);
}

bool SandwichCell::has_interior_beyond(std::span<const std::size_t> walls) {
  const lp::Proof proof = section_.test_beyond(walls);
  return proof == lp::Proof::none ? in_box().has_interior_beyond(walls)
                                  : proof == lp::Proof::has_interior;
}

void SandwichCell::find_neighbours(SignView signs, Neighbours& found) {
  crossing_.add_neighbours(
      walls(), [this](std::size_t wall) { return is_facet(wall); }, signs, found);
}

Polyhedron& SandwichCell::without_box() {
  outer_walls_.clear();
  std::ranges::merge(walls(), implied_, std::back_inserter(outer_walls_), {}, &Wall::neuron,
                     &Wall::neuron);
  outer_.follow(outer_walls_);
  return outer_;
}

Polyhedron& SandwichCell::in_box() {
  box_.follow(walls());
  return box_;
}

std::uint64_t SandwichCell::exact_decisions() const {
  return outer_.exact_decisions() + box_.exact_decisions() + crossing_.exact_decisions();
}

}  // namespace dualgraph
