// The pieces of a decision boundary as a mesh: lines in a plane, and triangles in a volume.
#pragma once

#include <filesystem>
#include <optional>

#include "graph/shared_vertices.hpp"
#include "jobs/graphs/text_output.hpp"
#include "region/measures/metric.hpp"

namespace dualgraph {

/// This rank's pieces. `RaggedLists::place` has been called on them, and the vertices are numbered
/// in their order.
struct Surface {
  const SharedVertices& vertices;
  /// A segment has the lower class on its left. A convex polygon goes round anticlockwise as seen
  /// from the higher class.
  const RaggedLists& pieces;
  std::span<const double> points;         ///< by this rank's number of a vertex, in all inputs
  std::span<const std::int32_t> classes;  ///< two for each piece, the lower first
};

/// Every call is collective. Rank 0 writes, and holds only a block of the others' rows at a time.
class SurfaceMesh {
 public:
  /// Throws InputError if the file's ending is unknown, the file cannot be written or is one of the
  /// `inputs`, or the domain has no mesh. The job and the problem must outlive this.
  SurfaceMesh(const Job& job, const Problem& problem, const std::filesystem::path& file,
              const std::vector<std::filesystem::path>& inputs);

  /// The file appears only when it is complete.
  void write(const Surface& surface, const Metric& metric);

 private:
  enum class Format : std::uint8_t { ply, obj, vtu };

  const Job& job_;
  const Problem& problem_;
  Format format_;
  std::optional<TextOutput> out_;
};

}  // namespace dualgraph
