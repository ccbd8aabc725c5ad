// The search for the nearest input at which another class wins. A part of a region is where one
// class wins in it, and only a part that has an interior counts.
#pragma once

#include <optional>
#include <vector>

#include "region/distance/distance_bound.hpp"
#include "search/pruning/question.hpp"

namespace dualgraph {

/// A region's score is minus the distance to its nearest such part, whose class is the label.
class NearestPart final : public Question {
 public:
  /// All three must outlive this.
  NearestPart(const Network& model, const Domain& domain, const NearestOptions& options);

  /// The point must lie in the domain.
  void move_to(std::vector<double> point);
  /// The first of the classes whose score is highest at the point, in exact arithmetic.
  [[nodiscard]] std::size_t own_class() const { return own_class_; }

  [[nodiscard]] const Network& network() const override { return *leads_; }
  [[nodiscard]] const Domain& domain() const override { return domain_; }
  [[nodiscard]] std::vector<Alternative> alternatives() const override;
  [[nodiscard]] std::vector<double> thresholds(const Finding& best) const override;
  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] bool matters(double bound, const Finding& best) const override;
  void narrow(Domain& box, const Finding& best) const override;
  [[nodiscard]] double bound_on_box(const Domain& box, double highest) const override;
  double bound_on_cell(CellView& cell, const Finding& best) override;
  [[nodiscard]] double guess_score(std::span<const double> point, double level) const override;
  std::optional<std::vector<double>> first_point(std::size_t tried) override;
  Finding examine(SignView pattern, const Finding& best) override;

 private:
  /// The class that the conditions compare with each of the others.
  [[nodiscard]] std::size_t anchor() const { return options_.target.value_or(own_class_); }
  [[nodiscard]] std::vector<std::size_t> classes_but(std::size_t one) const;
  std::optional<std::vector<PlaneId>> sides_where_wins(std::size_t winner);
  void step_towards_rival();
  void find_own_class();

  const Network& model_;
  const Domain& domain_;
  const NearestOptions& options_;
  RegionPolyhedron polyhedron_;
  InputPlanes planes_;
  DistanceBound distance_;
  RegionLocator locator_;

  std::vector<double> point_;
  std::vector<double> varying_point_;
  std::vector<double> trial_point_;  ///< what `first_point` gave last
  std::size_t own_class_ = 0;
  std::optional<Network> leads_;  ///< with an output for each class but the anchor
  std::size_t anchor_of_leads_ = 0;
};

}  // namespace dualgraph
