#include "network/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/rounded_arithmetic.hpp"
#include "core/text.hpp"
#include "dualgraph/error.hpp"
#include "network/shape.hpp"

namespace dualgraph {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

double parse_bound(std::string_view text) {
  const auto bound = parse_double(text);
  if (!bound || std::isnan(*bound)) {
    throw InputError(fmt::format("the box has a bound '{}' that is not a number", trim(text)));
  }
  return *bound;
}

bool all_equal(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end();
}

std::string describe_box(const Domain& domain) {
  if (all_equal(domain.lower) && all_equal(domain.upper)) {
    return domain.lower[0] == -no_bound && domain.upper[0] == no_bound
               ? fmt::format("all of R^{}", domain.inputs())
               : fmt::format("[{}, {}]^{}", domain.lower[0], domain.upper[0], domain.inputs());
  }
  constexpr std::size_t most_shown = 8;
  std::string text;
  for (std::size_t input = 0; input < std::min(domain.inputs(), most_shown); ++input) {
    text +=
        fmt::format("{}[{}, {}]", input > 0 ? " x " : "", domain.lower[input], domain.upper[input]);
  }
  return domain.inputs() > most_shown ? fmt::format("{} x ... ({} inputs)", text, domain.inputs())
                                      : text;
}

}  // namespace

Domain Domain::unbounded(std::size_t inputs) {
  return cube(inputs, -no_bound, no_bound);
}

std::vector<std::size_t> Domain::varying_inputs() const {
  std::vector<std::size_t> varying = positions(inputs());
  std::erase_if(varying, [&](std::size_t input) { return is_fixed(input); });
  return varying;
}

Domain Domain::cube(std::size_t inputs, double lower, double upper) {
  return {std::vector(inputs, lower), std::vector(inputs, upper), {}};
}

Domain parse_box(std::string_view text, std::size_t inputs) {
  Domain domain;
  for (const std::string_view interval : split(text, ',')) {
    const auto bounds = split(interval, ':');
    if (bounds.size() != 2) {
      throw InputError(
          fmt::format("the box has an interval '{}' that is not of the form LO:HI", interval));
    }
    domain.lower.push_back(parse_bound(bounds[0]));
    domain.upper.push_back(parse_bound(bounds[1]));
  }
  return box_for(std::move(domain), inputs);
}

Domain box_for(Domain box, std::size_t inputs) {
  if (box.inputs() == 1) {
    box = Domain::cube(inputs, box.lower[0], box.upper[0]);
  }
  check_domain(box, inputs);
  return box;
}

bool bound_input(Domain& domain, std::size_t input, double coefficient, double offset) {
  // Below this, the remainder of the division could underflow to 0.
  constexpr double least_offset = 0x1p-900;
  const double bound = offset / coefficient + 0.0;  // Adding 0 turns -0 into 0.
  const bool divides_exactly = (offset == 0 || std::abs(offset) > least_offset) &&
                               std::fma(bound, coefficient, -offset) == 0;
  if (std::isnan(bound) || (std::abs(coefficient) != 1 && !divides_exactly)) {
    return false;
  }
  if (coefficient > 0) {
    domain.upper[input] = std::min(domain.upper[input], bound);
  } else {
    domain.lower[input] = std::max(domain.lower[input], bound);
  }
  return true;
}

void cut(Domain& domain, HalfSpace half) {
  const auto is_used = [](double coefficient) { return coefficient != 0; };
  const auto used = std::ranges::count_if(half.normal, is_used);
  if (used == 0 && half.offset < 0) {
    throw InputError(fmt::format("the domain is empty: it needs 0 <= {}", half.offset));
  }
  if (half.offset == no_bound || (used == 0 && half.offset >= 0)) {
    return;
  }
  const auto first = std::ranges::find_if(half.normal, is_used);
  if (used != 1 || !bound_input(domain, first - half.normal.begin(), *first, half.offset)) {
    domain.half_spaces.push_back(std::move(half));
  }
}

Domain intersection(Domain domain, const Domain& other) {
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    domain.lower[input] = std::max(domain.lower[input], other.lower[input]);
    domain.upper[input] = std::min(domain.upper[input], other.upper[input]);
  }
  domain.half_spaces.insert(domain.half_spaces.end(), other.half_spaces.begin(),
                            other.half_spaces.end());
  return domain;
}

void check_domain(const Domain& domain, std::size_t inputs) {
  if (domain.lower.size() != inputs || domain.upper.size() != inputs) {
    throw InputError(fmt::format("the box has {} intervals, but the network has {} inputs",
                                 domain.inputs(), inputs));
  }
  for (std::size_t input = 0; input < inputs; ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    if (!(lower <= upper) || lower == no_bound || upper == -no_bound) {
      throw InputError(
          fmt::format("the box is empty: input {} has the bounds {}:{}", input, lower, upper));
    }
  }
  for (const HalfSpace& half : domain.half_spaces) {
    if (half.normal.size() != inputs) {
      throw InputError(
          fmt::format("a half-space has {} coefficients, but the network has {} inputs",
                      half.normal.size(), inputs));
    }
    if (!std::isfinite(half.offset) || !are_finite(half.normal)) {
      throw InputError("a half-space has a coefficient that is NaN or infinite");
    }
  }
}

bool has_finite_box(const Domain& domain) {
  return are_finite(domain.lower) && are_finite(domain.upper);
}

bool is_well_inside(std::span<const double> point, const Domain& domain) {
  const auto holds = [&](const HalfSpace& half) {
    Rounded room{half.offset};
    for (std::size_t input = 0; input < point.size(); ++input) {
      room += Rounded{-half.normal[input]} * Rounded{point[input]};
    }
    return room.is_positive().value_or(false);
  };
  return are_finite(point) && std::ranges::all_of(domain.half_spaces, holds);
}

Domain without_box(Domain domain) {
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    if (!domain.is_fixed(input)) {
      domain.lower[input] = -no_bound;
      domain.upper[input] = no_bound;
    }
  }
  return domain;
}

std::string describe(const Domain& domain) {
  if (domain.lower.empty() || domain.lower.size() != domain.upper.size()) {
    throw InputError("a domain needs inputs, and two bounds for each");
  }
  const std::size_t cuts = domain.half_spaces.size();
  return cuts == 0 ? describe_box(domain)
                   : fmt::format("{} cut by {} half-space{}", describe_box(domain), cuts,
                                 cuts == 1 ? "" : "s");
}

}  // namespace dualgraph
