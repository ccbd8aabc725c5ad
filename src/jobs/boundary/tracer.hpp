// Turns the parts that a search finds into the results of `boundary`: pieces, shapes, Betti numbers
// and the mesh. It serves the job on a network and the job on a graph.
#pragma once

#include <optional>

#include "jobs/boundary/boundary_complex.hpp"
#include "jobs/boundary/boundary_shapes.hpp"
#include "jobs/boundary/piece_table.hpp"
#include "jobs/build/memory_plan.hpp"

namespace dualgraph {

class Tracer {
 public:
  enum class Source : std::uint8_t { network, graph };

  /// Collective. Throws InputError for options that do not suit the problem, and for files that
  /// cannot be written. All must outlive this.
  Tracer(const Job& job, const Problem& problem, const BoundaryOptions& options, Source source);

  /// Collective. Call it before the first part. It plans with the memory that is left, so the job's
  /// other data must be loaded by then.
  void prepare(ClassBetti class_betti = ClassBetti::wanted);

  [[nodiscard]] const Classifier& classifier() const { return classifier_; }
  [[nodiscard]] MemoryBudget* budget() { return memory_.budget_or_null(); }
  /// Whether it needs the parts on the domain's border, as well as those on the boundary.
  [[nodiscard]] bool needs_border() const { return complex_ && complex_->needs_border(); }

  /// Within a run, parts come in order. With a graph, every part must come, with the id of its
  /// region. Returns the part's pieces.
  std::span<const Piece> add(Region& part, RegionId region = 0);
  /// Whether another class wins beyond a facet of the last part.
  [[nodiscard]] bool is_on_boundary() const { return finder_.is_on_boundary(); }
  void end_run();

  // The rest is collective, and comes after the last part.

  /// Also writes the mesh.
  BoundaryResult finish();
  /// The rows of this rank's pieces.
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return pieces_->stretches(); }
  /// Stores the result. The two callbacks may reserve and write further datasets.
  Datasets store(const BoundaryResult& result,
                 const std::function<void(Schema&)>& lay_out_more = {},
                 const std::function<void(const StretchWriter&)>& write_more = {});

 private:
  void prepare_shapes();
  void lay_out(Schema& root, const BoundaryResult& result) const;

  const Job& job_;
  const Problem& problem_;
  const BoundaryOptions& options_;
  Source source_;
  Classifier classifier_;
  Metric metric_;
  std::optional<ResultWriter> writer_;
  std::optional<SurfaceMesh> mesh_;
  MemoryPlan memory_;
  PieceFinder finder_{classifier_};
  std::optional<PieceTable> pieces_;
  std::optional<BoundaryShapes> shapes_;
  std::optional<BoundaryComplex> complex_;
  Outline outline_;
  std::uint64_t parts_seen_ = 0;
};

}  // namespace dualgraph
