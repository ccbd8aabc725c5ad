// A pattern is a region if its neurons' inequalities hold strictly somewhere in the domain. One of
// them is then an inner facet if the system stays solvable with that inequality reversed. Ball
// arithmetic settles what it can of this, and integers the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/domain.hpp"
#include "verify/coordinates.hpp"
#include "verify/integer_network.hpp"
#include "verify/region_filter.hpp"

namespace dualgraph::verification {

struct ProvenRegion {
  std::vector<SignVector> neighbours;  ///< one beyond each inner facet, ascending
  std::vector<bool> vanishes;          ///< by neuron: whether it is zero all over the region

  [[nodiscard]] bool borders(SignView pattern) const;
  bool operator==(const ProvenRegion&) const = default;
};

/// The answers do not depend on the order of the calls, but ascending patterns are the fastest.
class RegionProver {
 public:
  enum class Arithmetic : std::uint8_t { filtered, exact };

  /// The network and the domain must outlive this.
  RegionProver(const Network& network, const Domain& domain,
               Arithmetic arithmetic = Arithmetic::filtered);

  /// Returns nothing if no open set of inputs has this pattern.
  std::optional<ProvenRegion> prove(SignView pattern);

  /// Whether a point lies in the interior of the region.
  bool contains(SignView pattern, const ProvenRegion& region, std::span<const double> point);

  /// How many of the patterns needed integers.
  [[nodiscard]] std::uint64_t exact_regions() const { return exact_regions_; }

 private:
  /// Where one of a region's distinct inequalities comes from.
  struct Origin {
    std::vector<std::size_t> neurons;
    bool is_of_domain = false;
  };
  using Inequalities = std::map<Form, Origin>;

  [[nodiscard]] bool only_flips() const;
  [[nodiscard]] ProvenRegion with_flips(SignView pattern) const;
  [[nodiscard]] std::optional<Inequalities> distinct_inequalities(
      SignView pattern, std::span<const Form* const> forms) const;
  std::optional<ProvenRegion> prove_exactly(SignView pattern, std::span<const Form* const> forms);
  SignVector cross(SignView pattern, const Form& facet, const std::vector<bool>& is_on_facet);

  const Network& network_;
  const Domain& domain_;
  IntegerNetwork on_region_;  ///< always runs on the coordinates
  IntegerNetwork at_point_;
  Coordinates coordinates_;
  std::vector<Form> comparisons_;  ///< by neuron, of the windows in the latest run
  std::optional<RegionFilter> filter_;
  Findings findings_;
  std::uint64_t exact_regions_ = 0;
};

}  // namespace dualgraph::verification
