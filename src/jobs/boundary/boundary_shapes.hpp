// The vertices and the measures of a decision boundary's pieces, and of the parts between them.
#pragma once

#include <optional>
#include <vector>

#include "dualgraph/shape_jobs.hpp"
#include "jobs/geometry/part_table.hpp"
#include "jobs/geometry/stretch_writer.hpp"
#include "jobs/geometry/surface_mesh.hpp"
#include "region/boundary/piece_finder.hpp"

namespace dualgraph {

/// In up to this many dimensions, the pieces get their shapes even without `geometry`.
inline constexpr std::size_t most_visible_dimensions = 3;

/// From `finish` on, calls are collective.
class BoundaryShapes {
 public:
  /// Whose vertices to find. Both need a domain that `has_vertices`.
  struct Vertices {
    bool of_parts = false;   ///< a file then numbers the pieces' vertices among those
    bool of_pieces = false;  ///< as a mesh needs them
  };

  /// The domain must be one that `has_volumes`. All must outlive this.
  BoundaryShapes(const Classifier& classifier, const Metric& metric, Vertices vertices,
                 MemoryBudget* budget);

  [[nodiscard]] bool has_parts() const { return parts_.has_value(); }
  /// Parts must come in the order of their pieces. If `has_parts`, every part must come, even one
  /// without pieces, with the id of its region.
  void add(Outline& part, std::span<const Piece> pieces, RegionId region);
  void end_run();

  /// After the last part, with the stretches of the pieces. Returns the measure of them all.
  double finish(const Team& ranks, const std::vector<Stretch>& stretches);
  void lay_out(Schema& root) const;
  void write(const StretchWriter& rows) const;
  /// With the vertices of the pieces, and their classes.
  [[nodiscard]] Surface surface(std::span<const std::int32_t> classes) const;

 private:
  double measure_of(Outline& part, PlaneId facet);
  /// The vertices that go into the file (null if none do), and each piece's list of them.
  [[nodiscard]] const SharedFaces* stored_vertices() const;
  [[nodiscard]] const RaggedLists& stored_lists() const;

  std::size_t inputs_;
  const Metric& metric_;
  std::optional<PartTable> parts_;
  RaggedLists vertices_among_parts_;
  std::optional<SharedFaces> pieces_;
  GrowingArray<double> measures_;
  Volumes volumes_;
  std::vector<Stretch> stretches_;
  std::uint64_t all_pieces_ = 0;
};

}  // namespace dualgraph
