// One case of a property, as conditions on the outputs of a network.
#pragma once

#include <map>
#include <vector>

#include "dualgraph/property.hpp"
#include "search/pruning/question.hpp"

namespace dualgraph {

/// Throws InputError if the property does not fit the network.
void check_fit(const Property& property, const Network& network);

/// The cases whose boxes are not empty.
std::vector<Property::Case> cases_with_points(const Property& property);
/// One case that the same inputs meet. Its domain is the smallest box around the cases. A single
/// case is returned as it is.
Property::Case joined_case(std::span<const Property::Case> cases);

/// An input in the box meets the case if all conditions of some alternative hold. A condition is an
/// output of `network`, which must be at least 0, or above 0 if it is strict. The last output is
/// always 0, so that `InputPlanes`, which gives differences of outputs, can give each condition.
struct Conditions {
  Conditions(Network model, const Property::Case& part);

  /// As `Question::thresholds` gives them.
  [[nodiscard]] std::vector<double> thresholds() const;
  /// The exact value of a condition at these inputs and outputs of the model.
  [[nodiscard]] Rational value_of(std::size_t condition, std::span<const Rational> inputs,
                                  std::span<const Rational> outputs) const;

  Network network;
  /// It has the case's half-spaces only if they leave an interior. They are conditions too.
  Domain domain;
  std::vector<Inequality> inequalities;  ///< by condition
  std::vector<Alternative> alternatives;
};

}  // namespace dualgraph
