#include "region/polytope/input_planes.hpp"

#include <cmath>

namespace dualgraph {

InputPlanes::InputPlanes(RegionPolyhedron& region)
    : region_(region),
      rows_(region.in_varying_inputs()),
      dimension_(region.box().size()),
      first_face_(static_cast<PlaneId>(rows_.size())) {}

std::optional<InputPlanes::BoxFace> InputPlanes::as_face(PlaneId plane) const {
  if (plane < first_face_ || plane >= tie(0)) {
    return std::nullopt;
  }
  const std::size_t axis = (plane - first_face_) / 2;
  const bool is_upper = plane == face(axis, true);
  return {{axis, is_upper, is_upper ? region_.box()[axis].upper : region_.box()[axis].lower}};
}

InputPlanes& InputPlanes::sharpened() {
  constexpr int good_bits = 50;
  if (!sharp_planes_) {
    sharp_region_ =
        std::make_unique<RegionPolyhedron>(region_.network(), region_.domain(), good_bits);
    sharp_planes_ = std::make_unique<InputPlanes>(*sharp_region_);
  }
  sharp_region_->follow(region_.pattern());
  sharp_planes_->close_box(reach_.value_or(0));
  return *sharp_planes_;
}

void InputPlanes::close_box(const Integer& reach) {
  if (reach_ == reach) {
    return;
  }
  reach_ = reach;
  std::vector<Rational> entries(2 * dimension_ * (1 + dimension_));
  auto row = entries.begin();
  for (PlaneId plane = first_face_; plane < tie(0); ++plane, row += 1 + dimension_) {
    const auto [axis, is_upper, bound] = *as_face(plane);
    const int inward = is_upper ? -1 : 1;
    row[0] = std::isfinite(bound) ? Rational(-inward * bound) : Rational(reach);
    row[1 + axis] = inward;
  }
  exact_faces_ = {Fractions::of(entries), 1 + dimension_};
  faces_ = RoundedRows(exact_faces_);
}

RoundedRow InputPlanes::rounded_after_half_spaces(PlaneId plane) {
  if (plane >= tie(0)) {
    return ties_.row(plane - tie(0));
  }
  if (!reach_) {
    close_box(0);
  }
  return faces_.row(plane - first_face_);
}

std::pair<int, std::size_t> InputPlanes::score_of(std::size_t of) const {
  const auto sign = static_cast<int>(sign_of(winner_));
  if (rows_.outputs == 1) {
    return {of == 0 ? 0 : sign, rows_.neurons};
  }
  return {sign, rows_.neurons + of};
}

void InputPlanes::choose_leader(std::size_t leader, Winner winner) {
  const std::size_t classes = classes_of(region_.network());
  leader_ = leader;
  winner_ = winner;
  if (ties_.size() == 0) {
    ties_ = RoundedRows(classes, 1 + dimension_);
    exact_ties_ = {{std::vector<Integer>(classes * (1 + dimension_))}, 1 + dimension_};
  }
  const auto score = [&](std::size_t of, std::size_t column) {
    const auto [sign, neuron] = score_of(of);
    const Rounded entry = sign == 0 ? Rounded() : rows_.hyperplanes.rounded(neuron)[column];
    return sign < 0 ? -entry : entry;
  };
  for (std::size_t column = 0; column <= dimension_; ++column) {
    const Rounded ahead = score(leader, column);
    for (std::size_t rival = 0; rival < classes; ++rival) {
      ties_.set(rival, column, ahead - score(rival, column));
    }
  }
}

std::span<const Integer> InputPlanes::exact(PlaneId plane) {
  if (plane < first_face_) {
    return rows_.exact(plane);
  }
  if (plane < tie(0)) {
    rounded(plane);
    return exact_faces_.row(plane - first_face_);
  }
  // The outputs share one denominator.
  const auto [own_sign, own] = score_of(leader_);
  const auto [rival_sign, rival] = score_of(plane - tie(0));
  const std::span<Integer> lead = exact_ties_.row(plane - tie(0));
  for (std::size_t column = 0; column < lead.size(); ++column) {
    lead[column] = own_sign * rows_.hyperplanes.exact(own)[column] -
                   rival_sign * rows_.hyperplanes.exact(rival)[column];
  }
  return lead;
}

std::vector<lp::ExactConstraint> InputPlanes::exact(std::span<const PlaneId> planes) {
  std::vector<lp::ExactConstraint> constraints;
  constraints.reserve(planes.size());
  for (const PlaneId plane : planes) {
    constraints.push_back({exact(plane), sign(plane) > 0});
  }
  return constraints;
}

ExactRows InputPlanes::exact_rows(std::span<const PlaneId> planes) {
  ExactRows rows{{}, 1 + dimension_};
  for (const PlaneId plane : planes) {
    for (const Integer& entry : exact(plane)) {
      rows.numerators.emplace_back(sign(plane) * entry);
    }
  }
  return rows;
}

lp::System InputPlanes::system(std::span<const PlaneId> planes) {
  lp::System system({region_.box().begin(), region_.box().end()},
                    [this, planes] { return exact(planes); });
  std::vector<Rounded> entries(1 + dimension_);
  for (const PlaneId plane : planes) {
    const RoundedRow row = rounded(plane);
    for (std::size_t column = 0; column < entries.size(); ++column) {
      entries[column] = sign(plane) > 0 ? row[column] : -row[column];
    }
    system.add(entries);
  }
  return system;
}

bool InputPlanes::is_zero(PlaneId plane) {
  const RoundedRow row = rounded(plane);
  return !row.is_proved_nonzero() && (row.is_exact_zero() || dualgraph::is_zero(exact(plane)));
}

}  // namespace dualgraph
