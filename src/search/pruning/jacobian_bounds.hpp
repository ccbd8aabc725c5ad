// Bounds on the entries of the Jacobian over a cell, by interval arithmetic: a neuron that is not
// decided may pass on either of its slopes. See Bhowmick, D'Souza and Raghavan, "LipBaB: Computing
// exact Lipschitz constant of ReLU networks", ICANN, 2021.
#pragma once

#include <optional>
#include <vector>

#include "arrangement/rounded_maps.hpp"
#include "enumeration/cell.hpp"
#include "network/domain.hpp"

namespace dualgraph {

class JacobianBounds {
 public:
  /// The network must outlive this.
  JacobianBounds(const Network& network, const Domain& domain);

  /// A row for each output, with a column for each input that varies after column 0. It encloses
  /// the slopes on all regions of the cell. It is fastest when cells come in file order.
  const RoundedRows& on_cell(SignView signs, std::size_t decided);

 private:
  void bound_unit(const Layer& layer, std::size_t unit);

  const Network& network_;
  RoundedMaps maps_;
  std::vector<Side> sides_;  ///< by neuron, in the whole domain
  SignVector signs_;
  std::optional<std::size_t> decided_;
};

}  // namespace dualgraph
