#include "jobs/faces/whole_complex.hpp"

#include <fmt/format.h>

#include "jobs/build/parallel_search.hpp"
#include "jobs/build/size_guess.hpp"
#include "parallel/stopwatch.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

class FaceCollector final : public Visitor {
 public:
  FaceCollector(SharedFaces& faces, RegionStore& store) : faces_(faces), store_(store) {}

  [[nodiscard]] Needs needs() const override { return {.geometry = true}; }

  Next leaf(Region& region) override {
    outline_.assign(region);
    faces_.add(outline_);
    store_.add(region.pattern());
    return Next::proceed;
  }

  void end_run() override {
    faces_.end_run();
    store_.end_run();
  }

 private:
  SharedFaces& faces_;
  RegionStore& store_;
  Outline outline_;
};

}  // namespace

void require_few_dimensions(const Domain& domain, std::string_view what) {
  if (domain.dimension() == 0 || domain.dimension() > most_polytope_dimensions) {
    throw InputError(
        fmt::format("{} needs 1 to {} varying inputs, not {}; take a `slice`, or fix inputs with "
                    "`box`",
                    what, most_polytope_dimensions, domain.dimension()));
  }
}

void collect_faces(const Job& job, const Problem& problem, SharedFaces& faces, RegionStore& store) {
  FaceCollector collector(faces, store);
  const auto search = job.ranks().together(
      [&] { return make_search(problem.network, problem.domain, collector.needs()); });
  const Stopwatch watch(job.ranks());
  ShareGuess guess(problem, 1);
  search_in_parallel(job, *search, search->starting_prefixes(), collector,
                     {[&](const Tally& total) {
                       const double seconds = watch.seconds();
                       job.report({"outlined", "regions", total.count, seconds,
                                   guess.share(total, seconds, job.ranks().size())});
                     }});
  job.announce("numbering the faces");
}

}  // namespace dualgraph
