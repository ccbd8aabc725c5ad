// The topology of sampled decision boundaries. Options have the meaning that the manual gives for
// the commands `expressivity`, `voronoi` and `persistence`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/build_types.hpp"
#include "dualgraph/context.hpp"
#include "dualgraph/datasets.hpp"
#include "dualgraph/points.hpp"

namespace dualgraph {

enum class BoundaryKind : std::uint8_t { voronoi, exact };

/// These options determine the samples completely. With 3 or 4 inputs a sample is the Betti
/// numbers of its exact boundary, and `points`, `grid` and `is_scattered` must stay as they are.
struct Sampling {
  std::vector<std::size_t> widths;  ///< inputs first, outputs last
  std::size_t samples = 2000;
  std::size_t points = 1000;  ///< on each boundary
  std::uint64_t seed = 0;
  BoundaryKind boundary = is_planar() ? BoundaryKind::voronoi : BoundaryKind::exact;
  Domain box = Domain::cube(is_planar() ? 2 : widths.front(), -1, 1);
  double leaky_slope = 0;
  std::size_t grid = 100;     ///< the Voronoi sampler labels grid * grid points
  bool is_scattered = false;  ///< those points are random, not a grid
  /// If given, the samples lie evenly on the segment between these two random ones.
  std::optional<std::array<std::size_t, 2>> between = std::nullopt;

  /// False for 3 or 4 inputs.
  [[nodiscard]] bool is_planar() const {
    return widths.empty() || (widths.front() != 3 && widths.front() != 4);
  }
  [[nodiscard]] std::size_t parameters() const;
  bool operator==(const Sampling&) const = default;
};

struct ExpressivityOptions {
  // These two are for the plane.
  int order = 1;  ///< of the Wasserstein distance: 1 or 2
  bool keep_points = false;

  std::optional<Shard> shard = {};  ///< find only its diagrams, for `merge_expressivity`
  Store store = {};
};

struct ExpressivityResult {
  /// At the scale t = 1, with an interval of about 95 %. The datasets have the other scales.
  struct Spread {
    double value = 0;
    double low = 0;
    double high = 0;
  };
  struct Dimension {
    std::string name;  ///< "h0" or "h1"; with 3 or 4 inputs, "betti"
    Spread all;
    Spread with_boundary;
  };
  /// One Betti number over all samples.
  struct Distribution {
    std::vector<std::uint64_t> histogram;  ///< how many samples have 0, 1, ... up to the largest
    double mean = 0;
    // The mean's interval of about 95 %.
    double low = 0;
    double high = 0;
  };

  Sampling sampling;
  std::uint64_t samples = 0;  ///< of the shard, if it is one
  std::uint64_t with_boundary = 0;
  std::vector<Dimension> spreads;  ///< none for a shard
  Datasets datasets;
  std::vector<Distribution> betti = {};  ///< by dimension; none for a shard or in the plane
};

/// The spread of an architecture's random decision boundaries: of their persistence diagrams in the
/// plane, and of their Betti numbers with 3 or 4 inputs.
ExpressivityResult measure_expressivity(const Sampling& sampling,
                                        const ExpressivityOptions& options, const Context& context);

struct MergeExpressivityOptions {
  Store store = {};
};

/// Throws InputError, naming the shard, if one is missing, repeated, damaged or of another job.
ExpressivityResult merge_expressivity(const std::vector<ResultSource>& shards,
                                      const MergeExpressivityOptions& options,
                                      const Context& context);

struct VoronoiOptions {
  std::size_t points = 1000;
  std::uint64_t seed = 0;
  Store store = {};
};

struct VoronoiResult {
  std::uint64_t labelled_points = 0;  ///< without equal points that differ in label
  Datasets datasets;
};

/// Points between the classes of labelled points, within their bounding box.
VoronoiResult sample_voronoi_boundary(const Points& labelled, const VoronoiOptions& options,
                                      const Context& context);

struct PersistenceOptions {
  std::optional<Points> to = {};  ///< also measure the distances to these points' diagrams
  int order = 1;                  ///< of that Wasserstein distance: 1 or 2
  Store store = {};
};

struct PersistenceResult {
  struct Dimension {
    std::uint64_t bars = 0;
    double longest = 0;
    std::optional<double> wasserstein;
  };

  Dimension h0;
  Dimension h1;
  Datasets datasets;
};

/// The Vietoris-Rips diagrams of planar points.
PersistenceResult find_persistence(const Points& points, const PersistenceOptions& options,
                                   const Context& context);

}  // namespace dualgraph
