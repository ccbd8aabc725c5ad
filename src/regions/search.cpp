#include "regions/search.hpp"

#include "geometry/dictionary_cell.hpp"
#include "geometry/rational_cell.hpp"
#include "regions/inc_enum.hpp"

namespace dualgraph {

std::unique_ptr<RegionSearch> make_search(const Network& network, const Domain& domain,
                                          Wanted wanted, CellKind kind) {
  Chart chart = make_chart(network, domain);
  check_interior(chart);
  if (kind == CellKind::rational) {
    return std::make_unique<IncEnum<RationalCell>>(network, wanted, network, std::move(chart));
  }
  return std::make_unique<IncEnum<DictionaryCell>>(network, wanted, network, std::move(chart));
}

}  // namespace dualgraph
