#include "jobs/boundary/boundary_size.hpp"

#include "jobs/boundary/boundary_shapes.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

/// Stores the sample's pieces as the job would.
struct PieceSample final : Visitor {
  explicit PieceSample(const Classifier& classifier) : finder(classifier) {}

  [[nodiscard]] Needs needs() const override { return {.geometry = true}; }

  Next leaf(Region& part) override {
    for (const Piece& piece : finder.enter(part.searched_cell(), part.pattern())) {
      store.add(finder.key_of(piece), finder.later_adjoining(piece));
    }
    return Next::proceed;
  }

  // A sample may have a part twice.
  void end_run() override { store.end_run(); }

  PieceFinder finder;
  RegionStore store{finder.key_bits()};
};

/// Adds the bytes of the pieces' shapes. In general position there is one vertex for each piece.
void add_shapes(const Problem& parts, BoundarySize& size) {
  const std::size_t dimension = parts.domain.dimension();
  if (dimension > most_visible_dimensions) {
    return;
  }
  std::size_t stored = sizeof(double);
  std::size_t only_held = 0;
  if (has_vertices(parts.domain)) {
    stored += (sizeof(std::uint32_t) << dimension) / 2 + sizeof(Word) * (1 + parts.domain.inputs());
    // A vertex has its name, about three slots, and six numbers that place it.
    only_held = sizeof(Word) * (FaceNamer(parts).words() + 9);
  }
  size.file_bytes += size.pieces * static_cast<double>(stored);
  size.memory += size.pieces * static_cast<double>(stored + only_held);
}

}  // namespace

BoundarySize guess_boundary(const Classifier& classifier, const PopulationOptions& options) {
  PieceSample sample(classifier);
  const auto search = make_search(classifier.network(), classifier.domain(), sample.needs());
  const Population parts = grow_population(*search, classifier.network().bits(), options);
  for (const Prefix& part : parts.sample) {
    search->run(part, sample);
  }
  const auto scaled = [&](std::size_t count) {
    return parts.regions * static_cast<double>(count) / static_cast<double>(parts.sample.size());
  };
  const RegionStore& store = sample.store;
  std::size_t pairs = 0;
  for (const Run& run : store.runs()) {
    pairs += run.edges;
  }
  // A piece has two classes and a component, and in memory also its key and a counter.
  constexpr std::size_t row_bytes = 2 * sizeof(std::int32_t) + sizeof(Word);
  const std::size_t held_bytes = row_bytes + sizeof(Word) * store.words() + sizeof(std::uint32_t);
  BoundarySize size{scaled(store.size()), scaled(pairs), scaled(1),
                    scaled(store.size() * row_bytes + pairs * 2 * sizeof(RegionId)),
                    scaled(store.size() * held_bytes + store.log().size())};
  add_shapes(classifier.problem(), size);
  return size;
}

}  // namespace dualgraph
