// The search for an input that meets one case of a property.
#pragma once

#include <optional>
#include <vector>

#include "jobs/outputs/conditions.hpp"

namespace dualgraph {

struct Witness {
  /// The forms in which it meets the case. Each includes those before it.
  enum class Grade : std::uint8_t {
    exact,
    in_doubles,
    in_floats,  ///< also when the network is evaluated in single precision
    with_room,  ///< and by more than another order of summation could change
  };

  Grade grade = Grade::exact;
  std::vector<Rational> input;
};

/// A region's score is the grade of its witness.
class WitnessSearch : public Question {
 public:
  /// The model must outlive this.
  WitnessSearch(const Network& model, const Property::Case& part)
      : model_(model), conditions_(model, part), region_(conditions_.network, conditions_.domain) {}

  [[nodiscard]] const Network& network() const override { return conditions_.network; }
  [[nodiscard]] const Domain& domain() const override { return conditions_.domain; }
  [[nodiscard]] std::vector<Alternative> alternatives() const override {
    return conditions_.alternatives;
  }
  [[nodiscard]] std::vector<double> thresholds(const Finding& /*best*/) const override {
    return conditions_.thresholds();
  }
  [[nodiscard]] Traits traits() const override { return {.takes_any = true}; }
  [[nodiscard]] bool matters(double bound, const Finding& best) const override;
  [[nodiscard]] double guess_score(std::span<const double> /*point*/, double level) const override {
    return level >= 0 ? lp::infinity : -lp::infinity;
  }
  Finding examine(SignView pattern, const Finding& best) override;
  Finding probe(std::span<const double> point, SignView pattern, RegionLocator& locator,
                const Finding& best) override;

  /// The best witness found in a region's closure. There is one if any input there meets the case.
  /// Once rounded, it may lie just outside the region.
  std::optional<Witness> witness_in(SignView pattern);

 protected:
  /// Whether `witness_in` would find one. This is quicker.
  bool has_witness(SignView pattern);
  /// The region of the last pattern that was given.
  Region& region() { return region_; }

 private:
  void move_to(SignView pattern);
  std::vector<PlaneId> sides_of(const Alternative& alternative);
  std::optional<std::vector<Rational>> point_meeting(const Alternative& alternative);
  lp::Optimum widest_margin(const Alternative& alternative, bool is_for_all);
  [[nodiscard]] std::optional<Witness::Grade> grade_of(std::span<const double> input) const;
  [[nodiscard]] bool is_met(std::span<const Rational> inputs, std::span<const Rational> outputs,
                            const Rational& noise = 0) const;

  const Network& model_;
  Conditions conditions_;
  Region region_;
  std::vector<PlaneId> walls_;
};

}  // namespace dualgraph
