#include "lp/exact_least_norm.hpp"

#include <algorithm>
#include <numeric>

#include "dualgraph/error.hpp"

namespace dualgraph::lp {
namespace {

using Rationals = std::vector<Rational>;

/// Solves a symmetric system that is positive definite, or finds that it is singular. Each row ends
/// with its right side.
std::optional<Rationals> solve_definite(std::vector<Rationals> rows) {
  for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
    if (rows[pivot][pivot] == 0) {
      return std::nullopt;
    }
    for (std::size_t other = 0; other < rows.size(); ++other) {
      const Rational factor = rows[other][pivot] / rows[pivot][pivot];
      for (std::size_t column = pivot; other != pivot && column <= rows.size(); ++column) {
        rows[other][column] -= factor * rows[pivot][column];
      }
    }
  }
  Rationals solution(rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    solution[index] = rows[index].back() / rows[index][index];
  }
  return solution;
}

class ExactLeastNorm {
 public:
  ExactLeastNorm(const ExactRows& rows, const Rooms& rooms) : rows_(rows), rooms_(rooms) {}

  Rationals solve(std::span<const std::size_t> guess) {
    start_from(guess);
    while (const std::optional<std::size_t> missed = first_missed()) {
      require(*missed);
    }
    return std::move(solution_);
  }

 private:
  /// A vector is `rest` plus the normals of the tight inequalities times `shares`.
  struct Split {
    Rationals shares;
    Rationals rest;
  };

  [[nodiscard]] std::size_t dimension() const { return rows_.columns - 1; }
  [[nodiscard]] bool is_face(std::size_t name) const { return name >= rows_.size(); }
  [[nodiscard]] std::size_t axis_of(std::size_t face) const { return (face - rows_.size()) / 2; }
  [[nodiscard]] int sign_of(std::size_t face) const {
    return (face - rows_.size()) % 2 == 0 ? 1 : -1;
  }
  [[nodiscard]] Rational constant_of(std::size_t name) const {
    return is_face(name) ? *rooms_[name - rows_.size()] : Rational(rows_.row(name)[0]);
  }
  [[nodiscard]] Rational slope_along(std::size_t name, const Fractions& vector) const {
    Integer sum = is_face(name) ? sign_of(name) * vector.numerators[axis_of(name)] : Integer();
    for (std::size_t axis = 0; !is_face(name) && axis < dimension(); ++axis) {
      add_product(sum, rows_.row(name)[1 + axis], vector.numerators[axis]);
    }
    return Rational(sum) / vector.denominator;
  }

  /// The rest is at right angles to the tight normals. With `meets_tight`, it lies on their planes
  /// instead. There is none if they are dependent.
  [[nodiscard]] std::optional<Split> split(const Rationals& vector, bool meets_tight) const {
    Split parts{Rationals(tight_.size()), vector};
    std::vector<bool> is_held(dimension());
    std::vector<std::size_t> general;
    for (const std::size_t name : tight_) {
      if (is_face(name)) {
        is_held[axis_of(name)] = true;
        parts.rest[axis_of(name)] = meets_tight ? -sign_of(name) * constant_of(name) : Rational();
      } else {
        general.push_back(name);
      }
    }
    const Fractions start = Fractions::of(parts.rest);
    std::vector<Rationals> system;
    for (const std::size_t name : general) {
      Fractions normal{{rows_.row(name).begin() + 1, rows_.row(name).end()}};
      for (std::size_t axis = 0; axis < dimension(); ++axis) {
        normal.numerators[axis] *= is_held[axis] ? 0 : 1;
      }
      std::ranges::transform(general, std::back_inserter(system.emplace_back()),
                             [&](std::size_t other) { return slope_along(other, normal); });
      system.back().emplace_back(slope_along(name, start) + (meets_tight ? constant_of(name) : 0));
    }
    const std::optional<Rationals> shares = solve_definite(std::move(system));
    if (!shares) {
      return std::nullopt;
    }
    const Rationals rest = less_combination(vector, general, Fractions::of(*shares));
    for (std::size_t place = 0, next = 0; place < tight_.size(); ++place) {
      const std::size_t name = tight_[place];
      parts.shares[place] = is_face(name)
                                ? sign_of(name) * (rest[axis_of(name)] - parts.rest[axis_of(name)])
                                : (*shares)[next++];
    }
    for (std::size_t axis = 0; axis < dimension(); ++axis) {
      parts.rest[axis] = is_held[axis] ? parts.rest[axis] : rest[axis];
    }
    return parts;
  }

  [[nodiscard]] Rationals less_combination(Rationals vector, std::span<const std::size_t> names,
                                           const Fractions& factors) const {
    for (std::size_t axis = 0; axis < dimension(); ++axis) {
      Integer sum;
      for (std::size_t place = 0; place < names.size(); ++place) {
        add_product(sum, factors.numerators[place], rows_.row(names[place])[1 + axis]);
      }
      vector[axis] -= Rational(sum) / factors.denominator;
    }
    return vector;
  }

  /// Keeps a part of the guess whose multipliers are all positive.
  void start_from(std::span<const std::size_t> guess) {
    std::vector<bool> is_taken(rows_.size() + dimension());
    std::ranges::copy_if(guess, std::back_inserter(tight_), [&](std::size_t name) {
      auto taken = is_taken[is_face(name) ? rows_.size() + axis_of(name) : name];
      const bool is_new = !taken;
      taken = true;
      return is_new;
    });
    while (true) {
      std::optional<Split> parts = split(Rationals(dimension()), true);
      if (!parts) {
        tight_.pop_back();
        continue;
      }
      const auto wrong =
          std::ranges::find_if(parts->shares, [](const auto& share) { return share > 0; });
      if (wrong != parts->shares.end()) {
        tight_.erase(tight_.begin() + (wrong - parts->shares.begin()));
        continue;
      }
      solution_ = std::move(parts->rest);
      std::ranges::transform(parts->shares, std::back_inserter(multipliers_),
                             [](const Rational& share) -> Rational { return -share; });
      return;
    }
  }

  [[nodiscard]] std::optional<std::size_t> first_missed() const {
    const Fractions solution = Fractions::of(solution_);
    for (std::size_t name = 0; name < rows_.size() + rooms_.size(); ++name) {
      if ((!is_face(name) || rooms_[name - rows_.size()]) &&
          slope_along(name, solution) < -constant_of(name)) {
        return name;
      }
    }
    return std::nullopt;
  }

  // The solution moves at right angles to the tight normals, until it meets the new inequality or
  // one of their multipliers reaches 0.
  void require(std::size_t name) {
    Rationals normal(dimension());
    if (is_face(name)) {
      normal[axis_of(name)] = sign_of(name);
    } else {
      std::ranges::copy(rows_.row(name).subspan(1), normal.begin());
    }
    for (Rational own = 0;;) {
      const auto [shares, direction] = split(normal, false).value();
      const Rational rate = slope_along(name, Fractions::of(direction));
      std::optional<Rational> step;
      if (rate > 0) {
        step = -(constant_of(name) + slope_along(name, Fractions::of(solution_))) / rate;
      }
      std::size_t blocking = tight_.size();
      for (std::size_t place = 0; place < tight_.size(); ++place) {
        if (shares[place] > 0 && (!step || multipliers_[place] < *step * shares[place])) {
          step = multipliers_[place] / shares[place];
          blocking = place;
        }
      }
      if (!step) {
        throw Error("a polyhedron with an interior has no nearest point");
      }
      add_multiple(solution_, *step, direction);
      add_multiple(multipliers_, -*step, shares);
      own += *step;
      if (blocking == tight_.size()) {
        tight_.push_back(name);
        multipliers_.push_back(own);
        return;
      }
      tight_.erase(tight_.begin() + static_cast<std::ptrdiff_t>(blocking));
      multipliers_.erase(multipliers_.begin() + static_cast<std::ptrdiff_t>(blocking));
    }
  }

  static void add_multiple(Rationals& sum, const Rational& factor, const Rationals& vector) {
    for (std::size_t index = 0; index < sum.size(); ++index) {
      sum[index] += factor * vector[index];
    }
  }

  const ExactRows& rows_;
  const Rooms& rooms_;
  std::vector<std::size_t> tight_;
  Rationals multipliers_;
  Rationals solution_;
};

}  // namespace

std::vector<Rational> exact_least_norm(const ExactRows& rows, const Rooms& rooms,
                                       std::span<const std::size_t> tight) {
  return ExactLeastNorm(rows, rooms).solve(tight);
}

}  // namespace dualgraph::lp
