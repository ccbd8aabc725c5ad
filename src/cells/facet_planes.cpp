#include "cells/facet_planes.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <numeric>

#include "cells/verified_solver.hpp"

namespace dualgraph {
namespace {

/// The half-spaces, the faces and then t = 0. The faces of open ends are unused.
ExactRows planes_of_domain(const Chart& chart) {
  ExactRows planes = chart.half_spaces;
  const auto append = [&](std::size_t column, double end) {
    std::vector<Rational> function(chart.columns());
    function[0] = std::isfinite(end) ? -end : 0;
    function[column] = 1;
    planes.append_multiple(function);
  };
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    append(column, chart.coordinates[column].range.lower);
    append(column, chart.coordinates[column].range.upper);
  }
  append(0, 0);
  return planes;
}

}  // namespace

FacetPlanes::FacetPlanes(const Network& network, const Chart& chart, Hyperplanes& hyperplanes)
    : neurons_(network.bits()),
      coordinates_(chart.columns()),
      hyperplanes_(hyperplanes),
      exact_domain_(planes_of_domain(chart)),
      rounded_domain_(exact_domain_),
      scales_(neurons_ + exact_domain_.size()),
      entries_(network.layers().size(), 1) {
  const auto faces = std::span(by_bit_).subspan(bit_of_face(1, false), 2 * chart.dimension());
  std::iota(faces.begin(), faces.end(), neurons_ + chart.half_spaces.size());
  by_bit_[bit_of_infinity] = faces.back() + 1;
  for (std::size_t column = 1; column < coordinates_; ++column) {
    slice_[column] = chart.coordinates[column].is_bounded() ? 0 : 1;
  }
  matrix_.columns = coordinates_;
  matrix_.numerators.resize((most_facets + 2) * coordinates_);
}

FacetSet FacetPlanes::find(PlaneId plane, FacetSet facets) const {
  while (facets != 0 && by_bit_[std::countr_zero(facets)] != plane) {
    facets &= facets - 1;
  }
  return facets & -facets;
}

RoundedRow FacetPlanes::rounded(PlaneId plane) {
  return plane < neurons_ ? hyperplanes_.rounded(plane) : rounded_domain_.row(plane - neurons_);
}

std::span<const Integer> FacetPlanes::exact(PlaneId plane) {
  return plane < neurons_ ? hyperplanes_.exact(plane) : exact_domain_.row(plane - neurons_);
}

const Integer& FacetPlanes::denominator(PlaneId plane) {
  return plane < neurons_ ? hyperplanes_.denominator(plane) : exact_domain_.denominator;
}

std::optional<HomogeneousPoint> FacetPlanes::solve(FacetSet facets) {
  std::array<RoundedRow, most_facets> rows;
  std::size_t count = 0;
  for (; facets != 0; facets &= facets - 1) {
    rows[count++] = rounded(by_bit_[std::countr_zero(facets)]);
  }
  return solve_verified(std::span(rows).first(count), slice_, coordinates_);
}

const FacetPlanes::Scale& FacetPlanes::scale_of(PlaneId plane) {
  Scale& scale = scales_[plane];
  const std::uint64_t entry = plane < neurons_ ? entries_[hyperplanes_.layer_of(plane)] : 1;
  if (std::exchange(scale.entry, entry) == entry) {
    return scale;
  }
  const std::span<const Integer> row = exact(plane);
  Integer& common = matrix_.denominator = 0;
  for (const Integer& number : row) {
    common = gcd(common, number);
  }
  double squares = 0;
  for (const Integer& number : row) {
    const double size = rounded_quotient(number, common).value;
    squares += size * size;
  }
  scale.unit = common == 0 ? lp::infinity : rounded_quotient(common, denominator(plane)).value;
  scale.length = std::sqrt(squares);
  return scale;
}

// By Cramer's rule the value is its unit times a whole number, over the determinant of the slice
// and d of the facets. Hadamard's inequality bounds that by the product of their lengths. The
// slice's is below 3, and 4 leaves room for rounding.
bool FacetPlanes::is_below_gap(Rounded value, PlaneId plane, FacetSet facets) {
  double product = 1;
  double longest = 1;
  for (; facets != 0; facets &= facets - 1) {
    const double length = scale_of(by_bit_[std::countr_zero(facets)]).length;
    product *= length;
    longest = std::max(longest, length);
  }
  double power = 1;
  for (std::size_t factors = 1; factors < coordinates_; ++factors) {
    power *= longest;
  }
  return 4 * std::min(product, power) * (std::abs(value.value) + value.error) <
         scale_of(plane).unit;
}

// Fraction-free elimination of the facets from the slice and the plane, which end up in the first
// two rows. Returns the number of columns that are left, which come first. See Bareiss,
// "Sylvester's identity and multistep integer-preserving Gaussian elimination", Mathematics of
// Computation 22, 1968.
std::size_t FacetPlanes::eliminate(PlaneId plane, FacetSet facets) {
  ++exact_decisions_;
  std::copy_n(slice_.begin(), coordinates_, matrix_.row(0).begin());
  std::ranges::copy(exact(plane), matrix_.row(1).begin());
  std::size_t rows = 2;
  for (; facets != 0; facets &= facets - 1) {
    std::ranges::copy(exact(by_bit_[std::countr_zero(facets)]), matrix_.row(rows++).begin());
  }
  std::size_t left = coordinates_;
  Integer& divisor = matrix_.denominator = 1;
  while (--rows > 1 && left > 1) {
    const std::span<Integer> pivot = matrix_.row(rows).first(left);
    const auto found = std::ranges::min_element(pivot, {}, [](const Integer& entry) {
      return sgn(entry) == 0 ? std::numeric_limits<std::size_t>::max()
                             : mpz_size(entry.get_mpz_t());
    });
    if (sgn(*found) == 0) {
      continue;
    }
    --left;
    for (std::size_t index = 0; index <= rows; ++index) {
      swap(matrix_.row(index)[found - pivot.begin()], matrix_.row(index)[left]);
    }
    for (std::size_t index = 0; index < rows; ++index) {
      const std::span<Integer> row = matrix_.row(index);
      for (std::size_t column = 0; column < left; ++column) {
        row[column] *= pivot[left];
        subtract_product(row[column], row[left], pivot[column]);
        if (divisor != 1) {
          divide_exactly(row[column], divisor);
        }
      }
    }
    swap(divisor, pivot[left]);
  }
  return left;
}

bool FacetPlanes::holds_face(PlaneId plane, FacetSet facets) {
  const std::size_t left = eliminate(plane, facets);
  return is_zero(matrix_.row(1).first(left));
}

FacetPlanes::ExactValue FacetPlanes::value_at_vertex(PlaneId plane, FacetSet facets) {
  [[maybe_unused]] const std::size_t left = eliminate(plane, facets);
  const Integer& value = matrix_.row(1)[0];
  Integer& scale = matrix_.row(0)[0];
  assert(left == 1 && sgn(scale) != 0);
  scale *= denominator(plane);
  return {sgn(value) * sgn(scale), rounded_quotient(value, scale)};
}

}  // namespace dualgraph
