#include "region/polytope/volume.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "arrangement/precision.hpp"

namespace dualgraph {
namespace {

/// Only the factors need to be exact, since nothing cancels after them. This type has no limit on
/// its exponent.
using WideFloat = mpf_class;

std::size_t first_vertex_of(SignView face) {
  const auto word = std::ranges::find_if(face, [](Word bits) { return bits != 0; });
  return (word - face.begin()) * word_bits + std::countl_zero(*word);
}

Rounded size_of_number(Rounded number) {
  return {std::abs(number.value), number.error};
}

/// Volumes add up to that of the box, so a large one needs more than its six digits.
double allowed_error(std::span<const lp::Bounds> box, const Metric& metric) {
  double error = 1e-10 * metric.unit_volume().value;
  for (const auto [lower, upper] : box) {
    error *= upper - lower;
  }
  return error;
}

}  // namespace

template <class Number>
class Volumes::Pyramids {
 public:
  Pyramids(Volumes& buffers, RegionPolytope& polytope, const FaceLattice& lattice)
      : buffers_(buffers), polytope_(polytope), lattice_(lattice) {
    buffers.chosen_.assign(words_for(lattice.planes().size()), 0);
    buffers.chains_.clear(buffers.chosen_.size());
    buffers.numbers_.resize(dimension_ * lattice.planes().size());
    buffers.faces_.resize(dimension_ * lattice.words());
  }

  /// The measure of the polytope or of a facet, times the factorial of its dimension.
  Number sum(std::optional<PlaneId> facet, const Metric& metric) {
    if (!facet) {
      return sum_within(lattice_.whole(), 0) * unit_volume(metric);
    }
    chain_[0] = *facet;
    return sum_within(lattice_.face_on(lattice_.number_of(*facet)), 1) * unit_volume(metric) *
           length(*facet, metric);
  }

 private:
  static constexpr bool is_rounded = std::is_same_v<Number, Rounded>;

  /// The face lies on the first `depth` planes of the chain.
  Number sum_within(SignView face, std::size_t depth) {
    return depth == dimension_ ? inverse_determinant(first_vertex_of(face))
                               : sum_of_pyramids(face, depth);
  }

  [[gnu::flatten]] Number sum_of_pyramids(SignView face, std::size_t depth) {
    const std::size_t apex = first_vertex_of(face);
    const std::span<Word> part =
        std::span(buffers_.faces_).subspan(depth * face.size(), face.size());
    Number sum{};
    const auto numbers = std::span(buffers_.numbers_).subspan(depth * lattice_.planes().size());
    for (const std::uint32_t number : lattice_.planes_meeting(face, apex, numbers)) {
      if (lattice_.is_facet_of(face, number, part)) {
        const Number height = value_at(chain_[depth] = lattice_.planes()[number], apex);
        flip(buffers_.chosen_, number);
        sum += height * shared_sum_within(part, depth + 1);
        flip(buffers_.chosen_, number);
      }
    }
    return sum;
  }

  /// Only one chain leads to a facet, and an edge costs less than a look-up.
  Number shared_sum_within(SignView face, std::size_t depth) {
    if (depth < 2 || depth + 2 > dimension_) {
      return sum_within(face, depth);
    }
    const std::size_t chain = buffers_.chains_.insert(buffers_.chosen_);
    if (chain == sums_.size()) {
      sums_.emplace_back();
      const Number sum = sum_within(face, depth);
      sums_[chain] = sum;
    }
    return sums_[chain];
  }

  Number value_at(PlaneId plane, std::size_t vertex) {
    if constexpr (is_rounded) {
      return size_of_number(polytope_.value_at(plane, polytope_.meeting(vertex).point));
    } else {
      return abs(Number(polytope_.exact_value_at(plane, vertex)) /
                 Number(polytope_.exact_point(vertex).front()));
    }
  }

  Number inverse_determinant(std::size_t vertex) {
    const bool is_simple = polytope_.planes_at(vertex).size() == dimension_;
    const auto chain = std::span(chain_).first(dimension_);
    if constexpr (is_rounded) {
      return inverse_of(size_of_number(is_simple ? polytope_.meeting(vertex).determinant
                                                 : meet(polytope_.planes(), chain).determinant));
    } else {
      return 1 / abs(Number(is_simple ? polytope_.exact_point(vertex).front()
                                      : meet_exactly(polytope_.planes(), chain).front()));
    }
  }

  Number length(PlaneId plane, const Metric& metric) {
    if constexpr (is_rounded) {
      return metric.length(polytope_.planes().rounded(plane));
    } else {
      return Number(metric.length(polytope_.planes().exact(plane)));
    }
  }

  static Number unit_volume(const Metric& metric) {
    if constexpr (is_rounded) {
      return metric.unit_volume();
    } else {
      return Number(metric.exact_unit_volume());
    }
  }

  Volumes& buffers_;
  RegionPolytope& polytope_;
  const FaceLattice& lattice_;
  std::size_t dimension_ = polytope_.planes().dimension();
  std::array<PlaneId, most_polytope_dimensions> chain_{};
  std::vector<Number> sums_;  ///< by number in `chains_`
};

double Volumes::measure(RegionPolytope& polytope, const FaceLattice& lattice,
                        std::optional<PlaneId> facet, const Metric& metric) {
  int factorial = 1;
  for (int factor = static_cast<int>(polytope.planes().dimension()) - (facet ? 1 : 0); factor > 1;
       --factor) {
    factorial *= factor;
  }
  const auto is_accurate = [&](Rounded sum) {
    return sum.error < measure_accuracy * sum.value &&
           (facet ||
            sum.error < factorial * allowed_error(polytope.planes().region().box(), metric));
  };
  Rounded sum = Pyramids<Rounded>(*this, polytope, lattice).sum(facet, metric);
  if (!is_accurate(sum) && is_deep(polytope.planes().region().network())) {
    RegionPolytope sharp = polytope.sharpened();
    sum = Pyramids<Rounded>(*this, sharp, lattice).sum(facet, metric);
  }
  if (is_accurate(sum)) {
    return sum.value / factorial;
  }
  return nearest_double(Rational(Pyramids<WideFloat>(*this, polytope, lattice).sum(facet, metric)) /
                        factorial);
}

double Volumes::of(RegionPolytope& polytope, const FaceLattice& lattice, const Metric& metric) {
  return measure(polytope, lattice, std::nullopt, metric);
}

double Volumes::of_facet(RegionPolytope& polytope, const FaceLattice& lattice, PlaneId facet,
                         const Metric& metric) {
  return measure(polytope, lattice, facet, metric);
}

}  // namespace dualgraph
