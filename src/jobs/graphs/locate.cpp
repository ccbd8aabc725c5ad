#include "jobs/graphs/locate.hpp"

#include <fmt/format.h>

#include "arrangement/locator.hpp"
#include "core/wording.hpp"
#include "dualgraph/error.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph {

std::vector<Word> locate_points(const Job& job, const Problem& problem,
                                std::span<const double> centre, const Points& points) {
  const Team& ranks = job.ranks();
  const RowRange rows = own_rows(ranks, points.size());
  const std::size_t words = words_for(problem.network.bits());
  std::vector<Word> patterns;
  ranks.together([&] {
    require_inside(points, problem.domain, rows);
    RegionLocator locator(problem.network, problem.domain, centre);
    const Advance advance = job.watch({"located", "points"}, points.size(), ranks.size());
    patterns.resize(rows.count * words);
    for (std::size_t row = 0; row < rows.count; ++row) {
      locator.locate(points.point(rows.first + row),
                     std::span(patterns).subspan(row * words, words));
      advance(1);
    }
  });
  return ranks.concatenate<Word>(patterns).items;
}

Points keep_to_domain(const Job& job, const Points& points, const Domain& domain,
                      bool skip_outside) {
  const Team& ranks = job.ranks();
  require_inputs(points, domain.inputs());
  if (!skip_outside) {
    try {
      ranks.together([&] { require_inside(points, domain, own_rows(ranks, points.size())); });
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} (`skip_outside` leaves out such points)", error.what()));
    }
    return points;
  }
  Points inside = ranks.together([&] { return points_inside(points, domain); });
  const std::string& name = points.origin().name;
  if (inside.size() == 0 && points.size() > 0) {
    throw InputError(fmt::format(
        "{}: every point lies outside the domain; run without `skip_outside` to see why", name));
  }
  if (inside.size() < points.size()) {
    job.note(fmt::format("{}: skipped {} of {} points, which lie outside the domain", name,
                         with_commas(points.size() - inside.size()), with_commas(points.size())));
  }
  return inside;
}

}  // namespace dualgraph
