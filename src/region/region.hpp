// One view of a region, whether the search has just found it or only its pattern is known. Nothing
// is computed until it is asked for. A view is moved from region to region and keeps what they
// share, so it is fastest when patterns come in file order.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "enumeration/search_tree.hpp"
#include "region/local_cell.hpp"
#include "region/measures/facets.hpp"
#include "region/measures/measures.hpp"
#include "region/region_cell.hpp"
#include "region/replayed_cell.hpp"

namespace dualgraph {

/// Whether the domain is bounded, and of few enough dimensions for a `RegionPolytope`.
bool has_vertices(const Domain& domain);

/// Whether the facets of one region take seconds to find.
bool has_large_regions(const Network& network, const Domain& domain);

/// The part of the domain on which the first `decided()` neurons have the signs of `pattern()`.
class CellView {
 public:
  [[nodiscard]] const Network& network() const { return network_; }
  /// The inputs that vary.
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  /// The bits from `decided()` on mean nothing.
  [[nodiscard]] SignView pattern() const { return node_.signs; }
  [[nodiscard]] std::size_t decided() const { return node_.decided; }
  /// A rough guess at its part of the whole search, for progress reports.
  [[nodiscard]] double share() const { return node_.share; }

  /// The search's own cell. It exists only during a call to a visitor that sets `Needs::geometry`.
  [[nodiscard]] CellWithRidges& searched_cell() const { return *live_; }
  /// The neurons that have cut it out of the domain.
  std::span<const Wall> walls() { return cell().walls(); }
  /// Every plane that it may be asked about.
  InputPlanes& planes();
  /// Its walls and the domain's half-spaces, which with the box are all that bounds it.
  std::span<const PlaneId> bounding_planes();
  /// The planes that are the rows of its linear programs: none is constant, and all its facets are
  /// there.
  std::span<const PlaneId> constraining_planes() { return polyhedron().bounding_planes(); }
  /// In a domain that `has_volumes`. An unbounded cell is cut off beyond all its vertices. To add
  /// its contacts, take a copy.
  RegionPolytope& polytope();
  /// Proved bounds, at most `tolerance` apart, on the maximum of an affine function over the cell's
  /// closure. The function is a constant and a slope for each input. A tolerance of 0 is exact.
  lp::Optimum maximise(std::span<const Rational> function, double tolerance = 0) {
    return polyhedron().maximise(function, tolerance);
  }

 protected:
  CellView(const Network& network, const Domain& domain) : network_(network), domain_(domain) {}

  /// Leaves the polyhedron only its walls as constraints, if those are quick to find.
  void drop_redundant_neurons();
  RegionPolyhedron& polyhedron() {
    drop_redundant_neurons();
    return planes().region();
  }
  const Chart& chart();
  LocalCell& local_cell();
  RegionCell& region_cell();
  /// Whether `cell` is a `RegionCell`.
  [[nodiscard]] bool is_large_region() const {
    return is_large_ && live_ == nullptr && decided() == network_.bits();
  }
  WalledCell& cell();
  /// It is null in many dimensions, and for a cell that is no region.
  ReplayedCell* replayed_cell();
  /// `polytope` if the cell already has its vertices, and otherwise null. Cutting out a large one
  /// takes far longer.
  RegionPolytope* polytope_at_hand();

  /// What has been worked out since the last move.
  struct Known {
    bool planes = false;
    bool bounding_planes = false;
    bool constraints = false;
    bool polytope = false;
  };

  const Network& network_;
  const Domain& domain_;
  std::size_t dimension_ = domain_.dimension();
  bool has_few_dimensions_ = has_volumes(domain_);
  bool has_vertices_ = has_vertices(domain_);
  bool is_large_ = has_large_regions(network_, domain_);
  TreeNode node_;
  CellWithRidges* live_ = nullptr;
  Known known_;

 private:
  std::optional<RegionPolyhedron> polyhedron_;
  std::optional<InputPlanes> planes_;
  std::optional<RegionPolytope> polytope_;
  std::vector<PlaneId> bounding_planes_;
  std::optional<Chart> chart_;
  std::optional<LocalCell> local_cell_;
  std::optional<RegionCell> region_cell_;
  std::optional<std::unique_ptr<ReplayedCell>> replayed_cell_;
};

/// A cell in which all neurons are decided. The results of the methods below depend on the pattern
/// alone, not on how the region was found.
class Region : public CellView {
 public:
  /// The network and the domain must outlive this.
  Region(const Network& network, const Domain& domain) : CellView(network, domain) {}

  /// The pattern is copied. It must be that of a region.
  Region& move_to(SignView pattern);
  /// The search calls this, with its own cell if that is at the node.
  void move_to(const TreeNode& node, CellWithRidges* live) {
    node_ = node;
    live_ = live;
    known_ = {};
  }

  /// Neighbours and facets that the search does not supply need a cell of their own. This makes it
  /// at once, for a job that would rather fail early if the network is too large or the domain
  /// flat.
  void prepare_facets() { region_cell(); }
  /// Whether a network is small enough for that.
  static bool can_find_facets(const Network& network, const Domain& domain);

  /// The regions across all its facets, in the order of the neurons that make the facets.
  std::vector<SignVector> neighbours();
  /// The neighbours for which `is_wanted` holds. It is also asked about patterns that are no
  /// neighbours. A wall with nothing wanted beyond it takes no linear program.
  std::vector<SignVector> neighbours(const std::function<bool(const SignVector&)>& is_wanted);
  /// The neighbours that come after it in file order, so that each edge of the graph is listed
  /// once.
  const Neighbours& later_neighbours() {
    return node_.neighbours != nullptr ? *node_.neighbours : find_later_neighbours();
  }

  /// The planes of its irredundant half-spaces, ascending.
  std::vector<PlaneId> facet_planes(const CountTests& count_tests = {});
  /// Those half-spaces, computed exactly and rounded once.
  std::vector<Facet> facets(const CountTests& count_tests = {});
  /// The network's outputs on it, likewise.
  AffinePiece affine_map();
  /// The same far faster, and as accurate as `accurate_row` says.
  void append_affine_map(std::vector<double>& weights, std::vector<double>& bias) {
    dualgraph::append_affine_map(planes().region().in_all_inputs(), weights, bias);
  }
  /// A point that is proved to lie strictly inside, or NaN if none is found in doubles.
  std::vector<double> interior_point();
  /// Its largest ball, its volume and the norms of its Jacobian.
  Measures measures(SliceMetric metric = SliceMetric::slice);

 private:
  const Neighbours& find_later_neighbours();
  Measurer& measurer();

  SignVector own_pattern_;
  Neighbours own_neighbours_;
  std::optional<ExactPieces> pieces_;
  std::optional<Measurer> measurer_;
  FaceLattice lattice_;
};

}  // namespace dualgraph
