#include "network/slice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/exact.hpp"
#include "core/rounded.hpp"
#include "dualgraph/error.hpp"
#include "network/simplify.hpp"

namespace dualgraph {
namespace {

constexpr const char* slice_name = "point of the slice";
constexpr std::size_t slice_node = 2;
constexpr std::size_t most_slice_points = 33;

/// Gaussian elimination in rationals.
void require_independent(std::span<const std::vector<double>> points) {
  std::vector<std::vector<Rational>> basis;
  const auto first_nonzero = [](const std::vector<Rational>& row) -> std::size_t {
    return std::ranges::find_if(row, [](const Rational& entry) { return entry != 0; }) -
           row.begin();
  };
  for (const std::vector<double>& point : points) {
    std::vector<Rational> row(point.begin(), point.end());
    row.emplace_back(1);
    for (const std::vector<Rational>& earlier : basis) {
      const std::size_t pivot = first_nonzero(earlier);
      const Rational factor = row[pivot] / earlier[pivot];
      for (std::size_t column = pivot; column < row.size(); ++column) {
        row[column] -= factor * earlier[column];
      }
    }
    if (first_nonzero(row) == row.size()) {
      throw InputError(fmt::format(
          "point {} of the slice lies in the flat through those before it; leave it out",
          basis.size()));
    }
    basis.push_back(std::move(row));
  }
}

void check_slice(const Network& network, std::span<const std::vector<double>> points) {
  check_slice_size(points.size());
  for (const std::vector<double>& point : points) {
    if (point.size() != network.inputs() || !are_finite(point)) {
      throw InputError(
          fmt::format("a point of the slice needs {} finite values", network.inputs()));
    }
  }
  require_independent(points);
}

}  // namespace

void check_slice_size(std::size_t points) {
  if (points < 2 || points > most_slice_points) {
    throw InputError(fmt::format("a slice needs 2 to {} points, not {}; choose them with `rows`",
                                 most_slice_points, points));
  }
}

Network sliced(const Network& network, std::span<const std::vector<double>> points) {
  check_slice(network, points);
  const std::size_t dimension = points.size() - 1;
  Network result({dimension});

  // The points' shares are 1 - t1 - t2 - ..., t1, t2, ...
  DenseMap shares{points.size(), dimension, std::vector<double>(points.size() * dimension)};
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    shares.weights[axis] = -1;
    shares.weights[(axis + 1) * dimension + axis] = 1;
  }
  std::vector<double> constants(points.size());
  constants.front() = 1;
  const std::size_t shares_node = result.add_dense("shares of the points", shares, constants);

  DenseMap mixture{network.inputs(), points.size(), {}};
  for (std::size_t input = 0; input < network.inputs(); ++input) {
    for (const std::vector<double>& point : points) {
      mixture.weights.push_back(point[input]);
    }
  }
  result.add({slice_name, network.nodes().front().shape,
              Affine{{{shares_node, mixture}}, std::vector<double>(network.inputs()), {}}});
  append_network(result, network);
  return result;
}

Array slice_points(const Network& network) {
  if (network.nodes().size() <= slice_node || network.nodes()[slice_node].name != slice_name) {
    return {};
  }
  const auto* affine = std::get_if<Affine>(&network.nodes()[slice_node].operation);
  const auto* mixture = affine != nullptr && affine->terms.size() == 1
                            ? std::get_if<DenseMap>(&affine->terms.front().map)
                            : nullptr;
  if (mixture == nullptr) {
    return {};
  }
  const Shape shape{mixture->rows, mixture->columns};
  return selected({shape, mixture->weights}, transposition(shape, Shape{1, 0}));
}

}  // namespace dualgraph
