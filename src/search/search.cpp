#include "search/search.hpp"

#include <algorithm>

#include "arrangement/equilibration.hpp"
#include "cells/dictionary_cell.hpp"
#include "cells/rational_cell.hpp"
#include "cells/sandwich_cell.hpp"
#include "cells/vertex_cell.hpp"
#include "reference/clp_cell.hpp"
#include "reference/exh_enum.hpp"
#include "search/cell_search.hpp"

namespace dualgraph {
namespace {

/// With no biases the regions are cones. A domain around their apex meets them all, and their
/// facets too, so it can be left out. The apex is then the corner of the chart, where it is exact.
bool has_only_cones(const Network& network, const Domain& domain) {
  return std::ranges::none_of(network.nodes(), has_bias) && domain.dimension() == domain.inputs();
}

bool surrounds_origin(const Domain& domain) {
  return std::ranges::max(domain.lower) < 0 && std::ranges::min(domain.upper) > 0 &&
         std::ranges::all_of(domain.half_spaces,
                             [](const HalfSpace& half) { return half.offset > 0; });
}

template <Cell C, class... Arguments>
std::unique_ptr<RegionSearch> search_with(const Network& network, const Domain& domain,
                                          Arguments&&... arguments) {
  return std::make_unique<CellSearch<C>>(network, domain, std::forward<Arguments>(arguments)...);
}

/// ExhEnum lists the cells of the first layer where that is worthwhile, and IncEnum does the rest.
class ReferenceSearch final : public CellSearch<reference::ClpCell> {
 public:
  ReferenceSearch(const Network& network, const Domain& domain)
      : CellSearch(network, domain, domain), network_(network), domain_(domain) {}

  std::vector<Prefix> starting_prefixes() override {
    return is_exh_enum_worthwhile(network_, domain_) ? exh_enum(network_, domain_)
                                                     : CellSearch::starting_prefixes();
  }

 private:
  const Network& network_;
  const Domain& domain_;
};

}  // namespace

std::unique_ptr<RegionSearch> make_search(const Network& network, const Domain& domain, Needs needs,
                                          CellKind kind) {
  const bool may_choose = kind == CellKind::fastest;
  const bool has_cones = may_choose && !needs.geometry && has_only_cones(network, domain);
  Domain searched =
      has_cones && surrounds_origin(domain) ? Domain::unbounded(domain.inputs()) : domain;
  Chart chart = make_chart(network, searched);
  // Free inputs that only a skip connection sees would cost more than the domain does.
  if (has_cones && std::ranges::any_of(chart.coordinates, &Coordinate::is_negative_part)) {
    searched = domain;
    chart = make_chart(network, domain);
  }
  if (kind == CellKind::rational) {
    return search_with<RationalCell>(network, domain, std::move(chart));
  }
  if (VertexCell::can_handle(chart) && (kind == CellKind::vertex || may_choose)) {
    return search_with<VertexCell>(network, domain, searched, std::move(chart), needs.geometry);
  }
  if (Zonotope::may_handle(network, chart) &&
      (kind == CellKind::sandwich ||
       (may_choose && chart.dimension() >= 3 * network.layers().front().width))) {
    if (auto image = FirstLayerImage::of(network, domain, chart)) {
      if (has_cones && image->surrounds_origin()) {
        return search_with<DictionaryCell>(network, domain, std::move(image->chart));
      }
      return search_with<SandwichCell>(network, domain, std::move(chart), std::move(*image));
    }
  }
  if (!may_choose && kind != CellKind::dictionary) {
    return nullptr;
  }
  return search_with<DictionaryCell>(network, domain, equilibrated(network, std::move(chart)));
}

std::unique_ptr<RegionSearch> make_reference_search(const Network& network, const Domain& domain) {
  return std::make_unique<ReferenceSearch>(network, domain);
}

}  // namespace dualgraph
