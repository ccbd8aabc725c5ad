#include "jobs/outputs/nearest_part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jobs/outputs/output_values.hpp"
#include "network/values_at.hpp"
#include "region/distance/closest_point.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {
namespace {

/// Parts at the same distance as the best must be visited too, since the first of them is the
/// answer.
double cutoff_for(const Finding& best) {
  return -best.score * (1 + 0x1p-40);
}

/// A network whose outputs are `sign` times how far each other class is ahead of `anchor`.
Network with_leads_over(Network network, std::size_t anchor, double sign) {
  const std::size_t classes = classes_of(network);
  // A single output is the score of class 1, and class 0 has none.
  const std::size_t unscored = classes - network.outputs();
  SparseMap leads{.columns = network.outputs(), .column_of = {}, .weights = {}};
  for (std::size_t other = 0; other < classes; ++other) {
    for (const auto& [of, weight] : {std::pair{other, sign}, std::pair{anchor, -sign}}) {
      if (other != anchor && of >= unscored) {
        leads.column_of.push_back(of - unscored);
        leads.weights.push_back(weight);
      }
    }
    leads.row_starts.insert(leads.row_starts.end(), other != anchor ? 1 : 0, leads.weights.size());
  }
  const std::size_t last = network.nodes().size() - 1;
  network.add({"leads", {classes - 1}, Affine{{{last, leads}}, std::vector(classes - 1, 0.0), {}}});
  return network;
}

/// A little less than the distance from a point to a box.
double distance_to_box(std::span<const double> point, const Domain& box, Norm norm) {
  double distance = 0;
  for (std::size_t input = 0; input < point.size(); ++input) {
    const double gap =
        std::max({0.0, box.lower[input] - point[input], point[input] - box.upper[input]});
    if (norm == Norm::two) {
      distance = std::hypot(distance, gap);
    } else {
      distance = norm == Norm::one ? distance + gap : std::max(distance, gap);
    }
  }
  return std::min(distance, std::numeric_limits<double>::max()) * (1 - sum_error(2 * point.size()));
}

}  // namespace

NearestPart::NearestPart(const Network& model, const Domain& domain, const NearestOptions& options)
    : model_(model),
      domain_(domain),
      options_(options),
      polyhedron_(model, domain),
      planes_(polyhedron_),
      distance_(planes_, options.norm, [this] { poll(); }),
      locator_(model, domain, domain_centre(domain)) {}

void NearestPart::find_own_class() {
  SignVector pattern(words_for(model_.bits()));
  locator_.locate(point_, pattern);
  const double sign = sign_of(options_.winner);
  std::vector<Rounded> near = locator_.outputs(pattern);
  near.insert(near.begin(), classes_of(model_) - near.size(), {});
  own_class_ =
      std::ranges::max_element(near, {}, [&](Rounded output) { return sign * output.value; }) -
      near.begin();
  if (std::ranges::all_of(classes_but(own_class_), [&](std::size_t rival) {
        return (near[own_class_] - near[rival]).is_proved_nonzero();
      })) {
    return;
  }
  std::vector<Rational> exact =
      outputs_at(model_, std::vector<Rational>(point_.begin(), point_.end()));
  exact.insert(exact.begin(), classes_of(model_) - exact.size(), 0);
  own_class_ = std::ranges::max_element(
                   exact, {}, [&](const Rational& output) -> Rational { return sign * output; }) -
               exact.begin();
}

void NearestPart::move_to(std::vector<double> point) {
  point_ = std::move(point);
  varying_point_.clear();
  for (const std::size_t input : domain_.varying_inputs()) {
    varying_point_.push_back(point_[input]);
  }
  distance_.move_to(varying_point_);
  find_own_class();
  if (!leads_ || anchor_of_leads_ != anchor()) {
    anchor_of_leads_ = anchor();
    leads_ =
        with_leads_over(model_, anchor(), sign_of(options_.winner) * (options_.target ? -1 : 1));
  }
}

std::vector<std::size_t> NearestPart::classes_but(std::size_t one) const {
  std::vector<std::size_t> classes = positions(classes_of(model_));
  std::erase(classes, one);
  return classes;
}

// A target must beat all other classes. Otherwise it is enough that any beats the point's own.
std::vector<Alternative> NearestPart::alternatives() const {
  std::vector<Alternative> all(options_.target ? 1 : leads_->outputs());
  for (std::uint32_t lead = 0; lead < leads_->outputs(); ++lead) {
    all[lead % all.size()].push_back(lead);
  }
  return all;
}

std::vector<double> NearestPart::thresholds(const Finding& /*best*/) const {
  std::vector<double> all;
  for (const std::size_t other : classes_but(anchor())) {
    const bool wins_ties = (other < anchor()) != options_.target.has_value();
    all.push_back(wins_ties ? threshold_for_ties : 0);
  }
  return all;
}

// In many dimensions, the box around a round ball is far larger than the ball.
Question::Traits NearestPart::traits() const {
  constexpr std::size_t most_dimensions = 10;
  return {.relaxes = options_.norm == Norm::infinity || varying_point_.size() <= most_dimensions,
          .cell_cost = 64};
}

bool NearestPart::matters(double bound, const Finding& best) const {
  return bound > -lp::infinity && -bound <= cutoff_for(best);
}

void NearestPart::narrow(Domain& box, const Finding& best) const {
  const double radius = cutoff_for(best) * (1 + 0x1p-8) + 0x1p-30;
  for (const std::size_t input : domain_.varying_inputs()) {
    box.lower[input] =
        std::max(box.lower[input], std::nextafter(point_[input] - radius, -lp::infinity));
    box.upper[input] =
        std::min(box.upper[input], std::nextafter(point_[input] + radius, lp::infinity));
  }
}

double NearestPart::bound_on_box(const Domain& box, double /*highest*/) const {
  return -distance_to_box(point_, box, options_.norm);
}

double NearestPart::guess_score(std::span<const double> point, double level) const {
  const std::vector coordinates(point.begin(), point.end());
  return level > 0 ? bound_on_box({coordinates, coordinates, {}}, level) : -lp::infinity;
}

double NearestPart::bound_on_cell(CellView& cell, const Finding& best) {
  polyhedron_.follow(cell.pattern().first(words_for(model_.bits())), cell.decided());
  std::vector<PlaneId> sides(planes_.face(0, false) - planes_.first_half_space());
  std::iota(sides.begin(), sides.end(), planes_.first_half_space());
  std::ranges::transform(cell.walls(), std::back_inserter(sides), &Wall::neuron);
  return -distance_.to(sides, cutoff_for(best));
}

/// The planes that bound the part in which `winner` wins, or nothing if a tie rules it out. A tie
/// all over the region goes to the lower class.
std::optional<std::vector<PlaneId>> NearestPart::sides_where_wins(std::size_t winner) {
  planes_.choose_leader(winner, options_.winner);
  const std::span<const PlaneId> walls = polyhedron_.bounding_planes();
  std::vector<PlaneId> sides(walls.begin(), walls.end());
  for (const std::size_t rival : classes_but(winner)) {
    const PlaneId tie = planes_.tie(rival);
    if (!planes_.is_zero(tie)) {
      sides.push_back(tie);
    } else if (rival < winner) {
      return std::nullopt;
    }
  }
  return sides;
}

Finding NearestPart::examine(SignView pattern, const Finding& best) {
  const double cutoff = cutoff_for(best);
  struct Candidate {
    double bound;
    std::size_t winner;
    std::vector<PlaneId> sides;
    std::vector<std::size_t> tight;
  };
  polyhedron_.follow(pattern);
  std::vector<Candidate> candidates;
  for (const std::size_t winner : options_.target ? std::vector{anchor()} : classes_but(anchor())) {
    if (auto sides = sides_where_wins(winner)) {
      const double bound = distance_.to(*sides, cutoff);
      if (bound <= cutoff && bound < lp::infinity) {
        candidates.push_back({bound,
                              winner,
                              std::move(*sides),
                              {distance_.tight().begin(), distance_.tight().end()}});
      }
    }
  }
  std::ranges::sort(candidates, {}, &Candidate::bound);
  Finding found;
  for (const auto& [bound, winner, sides, tight] : candidates) {
    if (!matters(-bound, found)) {
      break;
    }
    poll();
    planes_.choose_leader(winner, options_.winner);
    if (!planes_.system(sides).has_interior(lp::usual_margin)) {
      continue;
    }
    const auto [point, distance, lower] = closest_point(
        planes_.exact_rows(sides), polyhedron_.box(), varying_point_, options_.norm, tight);
    const double upper = std::max(found.upper, -lower);
    if (!found.exists() || std::pair(distance, winner) < std::pair(-found.score, found.label)) {
      found = {-distance,
               upper,
               {pattern.begin(), pattern.end()},
               with_fixed_inputs<double>(domain_, nearest_doubles(point)),
               winner};
    }
    found.upper = upper;
  }
  return found;
}

/// Goes a little past the nearest tie, by the affine map of the region that was examined last. This
/// is DeepFool, from Moosavi-Dezfooli, Fawzi and Frossard, "DeepFool: a simple and accurate method
/// to fool deep neural networks", CVPR, 2016.
void NearestPart::step_towards_rival() {
  constexpr double overshoot = 1.05;
  const std::vector<std::size_t> varying = domain_.varying_inputs();
  planes_.choose_leader(own_class_, options_.winner);
  double shortest = lp::infinity;
  const std::vector<double> point = std::exchange(trial_point_, {});
  for (const std::size_t rival : options_.target ? std::vector{anchor()} : classes_but(anchor())) {
    const std::span<const double> lead = planes_.rounded(planes_.tie(rival)).values;
    double value = lead[0];
    double squares = 0;
    for (std::size_t column = 1; const std::size_t input : varying) {
      const double slope = lead[column++];
      value += slope * point[input];
      squares +=
          point[input] != (slope > 0 ? domain_.lower : domain_.upper)[input] ? slope * slope : 0;
    }
    if (value > 0 && value / std::sqrt(squares) < shortest) {
      shortest = value / std::sqrt(squares);
      trial_point_ = point;
      for (std::size_t column = 1; const std::size_t input : varying) {
        trial_point_[input] =
            std::clamp(point[input] - overshoot * value / squares * lead[column++],
                       domain_.lower[input], domain_.upper[input]);
      }
    }
  }
}

std::optional<std::vector<double>> NearestPart::first_point(std::size_t tried) {
  constexpr std::size_t most_steps = 16;
  if (tried == 0) {
    return trial_point_ = point_;
  }
  step_towards_rival();
  const bool is_usable =
      tried < most_steps && !trial_point_.empty() && is_well_inside(trial_point_, domain_);
  return is_usable ? std::optional(trial_point_) : std::nullopt;
}

}  // namespace dualgraph
