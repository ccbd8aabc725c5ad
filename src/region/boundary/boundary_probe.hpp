// Whether a piece of the decision boundary lies in or borders one region, with no search.
#pragma once

#include "region/boundary/piece_finder.hpp"
#include "region/local_cell.hpp"

namespace dualgraph {

/// Its answers are exact. It is fastest when patterns come in file order.
class BoundaryProbe {
 public:
  static bool can_handle(const Network& network, const Domain& domain);
  BoundaryProbe(const Network& network, const Domain& domain, Winner winner);

  bool is_on_boundary(SignView region);

 private:
  bool leads_all_over_domain(SignView part);
  void enter_any_winner();

  Classifier classifier_;
  LocalCell cell_;
  PieceFinder finder_{classifier_};
  std::size_t leader_ = 0;  ///< is kept as the first guess for the next region
};

}  // namespace dualgraph
