// The topological expressive power of an architecture: the spread of the persistence diagrams of
// its random networks' decision boundaries. The method is that of G. Petri and A. Leitão,
// "Topological Expressive Power of Neural Networks" (poster). With 3 or 4 inputs, exact Betti
// numbers take the place of the diagrams.

#include <fmt/format.h>

#include <algorithm>

#include "dualgraph/error.hpp"
#include "jobs/expressivity/betti_space.hpp"
#include "jobs/expressivity/diagram_space.hpp"
#include "jobs/expressivity/sample.hpp"
#include "jobs/shards/shard_set.hpp"
#include "results/format.hpp"
#include "results/result_writer.hpp"
#include "topology/persistence.hpp"

namespace dualgraph {
namespace {

struct DimensionSpread {
  std::string name;
  SpreadCurve all;
  SpreadCurve with_boundary;
};

constexpr std::array homology_dimensions{std::pair{"h0", &NetworkSample::h0},
                                         std::pair{"h1", &NetworkSample::h1}};
constexpr std::array spread_groups{
    std::pair{"spread/", &DimensionSpread::all},
    std::pair{"spread/with_boundary/", &DimensionSpread::with_boundary}};
constexpr std::array curve_parts{std::pair{"", &SpreadCurve::value},
                                 std::pair{"_low", &SpreadCurve::low},
                                 std::pair{"_high", &SpreadCurve::high}};

/// Calls `visit(dataset, values)`.
template <class Visit>
void for_each_curve(const DimensionSpread& spread, const Visit& visit) {
  for (const auto& [group, curve] : spread_groups) {
    for (const auto& [suffix, part] : curve_parts) {
      visit(group + spread.name + suffix, spread.*curve.*part);
    }
  }
}

void reserve_spreads(Schema& root, const std::vector<std::string>& names) {
  const std::vector<double> scales = spread_scales();
  root.write("spread/t", scales);
  for (const std::string& name : names) {
    for_each_curve({name, {}, {}}, [&](const std::string& dataset, const auto& /*values*/) {
      root.reserve(dataset, NumberType::float64, {scales.size()});
    });
  }
}

void store_distributions(Schema& group, std::span<const ExpressivityResult::Distribution> betti) {
  using Distribution = ExpressivityResult::Distribution;
  std::size_t columns = 0;
  for (const Distribution& each : betti) {
    columns = std::max(columns, each.histogram.size());
  }
  std::vector<std::uint64_t> histograms(betti.size() * columns);
  for (std::size_t dimension = 0; dimension < betti.size(); ++dimension) {
    std::ranges::copy(betti[dimension].histogram, &histograms[dimension * columns]);
  }
  group.write("histogram", {betti.size(), columns}, histograms);
  for (const auto& [name, part] : {std::pair{"mean", &Distribution::mean},
                                   {"mean_low", &Distribution::low},
                                   {"mean_high", &Distribution::high}}) {
    std::vector<double> values(betti.size());
    std::ranges::transform(betti, values.begin(), part);
    group.write(name, values);
  }
}

std::uint64_t matrix_bytes(const Study& study) {
  const std::uint64_t samples =
      study.shard || !study.sampling.is_planar() ? 0 : study.sampling.samples;
  return homology_dimensions.size() * samples * samples * sizeof(double);
}

/// A boundary has a bar in H0 for each point but one, and few in H1. The networks that have a
/// boundary are counted only if there is no room for all to have one.
void require_room_for_study(const Job& job, const Study& study, ResultWriter& writer) {
  constexpr std::size_t numbers_of_a_sample = 8;
  const auto bytes_with = [&](std::uint64_t points) {
    return matrix_bytes(study) +
           study.samples().count * (study.sampling.parameters() + numbers_of_a_sample) *
               sizeof(double) +
           points * (sizeof(Bar) + (study.keeps_points ? sizeof(PlanePoint) : 0));
  };
  writer.require_room(bytes_with(0));
  if (!study.sampling.is_planar()) {
    return;
  }
  try {
    writer.require_room(bytes_with(study.samples().count * study.sampling.points));
  } catch (const Error&) {
    std::uint64_t points = 0;
    for_each_stolen(job, study.samples(), {"sized", "networks"}, [&](std::uint64_t number) {
      points += sample_boundary(job, study.sampling, number).points.size();
    });
    writer.require_room(bytes_with(job.ranks().sum(points)));
  }
}

std::vector<bool> samples_with_boundary(const Team& ranks, const Samples& own,
                                        std::size_t samples) {
  std::vector<std::size_t> numbers;
  for (const auto& [number, sample] : own) {
    if (sample.has_boundary) {
      numbers.push_back(number);
    }
  }
  std::vector<bool> flags(samples);
  for (const std::size_t number : ranks.concatenate<std::size_t>(numbers).items) {
    flags[number] = true;
  }
  return flags;
}

ExpressivityResult::Spread at_unit_scale(const SpreadCurve& curve) {
  const std::vector<double> scales = spread_scales();
  const std::size_t one = std::ranges::find(scales, 1) - scales.begin();
  return {curve.value[one], curve.low[one], curve.high[one]};
}

ExpressivityResult finish_study(const Job& job, const Study& study, const Samples& own,
                                ResultWriter& writer) {
  const Team& ranks = job.ranks();
  const std::size_t samples = study.sampling.samples;
  const std::array sets{std::vector(samples, true), samples_with_boundary(ranks, own, samples)};
  ExpressivityResult result{study.sampling,
                            study.samples().count,
                            static_cast<std::uint64_t>(std::ranges::count(sets[1], true)),
                            {},
                            {}};
  const auto add_spread = [&](const std::string& name, const auto& space) {
    const auto curves = space.spreads(sets, study.sampling.seed);
    result.spreads.push_back({name, at_unit_scale(curves[0]), at_unit_scale(curves[1])});
    for_each_curve({name, curves[0], curves[1]},
                   [&](const std::string& dataset, const auto& values) {
                     const RowRange rows{0, ranks.is_root() ? values.size() : 0};
                     writer.write(dataset, rows, std::span(values).first(rows.count));
                   });
  };
  if (study.shard) {
    write_samples(ranks, writer, study, own, [](Schema&) {});
  } else if (study.sampling.is_planar()) {
    write_samples(ranks, writer, study, own, [&](Schema& root) {
      for (const auto& [name, diagram] : homology_dimensions) {
        root.reserve(fmt::format("wasserstein/{}", name), NumberType::float64, {samples, samples});
      }
      reserve_spreads(root, {"h0", "h1"});
    });
    for (const auto& [name, diagram] : homology_dimensions) {
      const DiagramSpace space(job, study, own, diagram);
      space.write_matrix(writer, fmt::format("wasserstein/{}", name));
      add_spread(name, space);
    }
  } else {
    const BettiSpace space(job, study, own);
    result.betti = space.distributions();
    write_samples(ranks, writer, study, own, [&](Schema& root) {
      store_distributions(root["betti"], result.betti);
      reserve_spreads(root, {"betti"});
    });
    add_spread("betti", space);
  }
  result.datasets = writer.commit();
  return result;
}

Shard shard_of_study(const ResultSource& file, const Study& first, const ResultSource& first_file) {
  const Study study = read_study(file.open());
  if (!study.shard) {
    throw InputError(fmt::format("{}: is a whole result, not a shard", file.name));
  }
  const SameAsFirst require{file.name, first_file.name};
  require(first.shard && study.shard->count == first.shard->count, "number of shards");
  require(study.sampling.widths == first.sampling.widths, "architecture");
  require(study.sampling.seed == first.sampling.seed, "seed");
  require(study.sampling == first.sampling, "way of sampling");
  require(study.order == first.order, "order");
  require(study.keeps_points == first.keeps_points, "setting of `keep_points`");
  return *study.shard;
}

}  // namespace

ExpressivityResult measure_expressivity(const Sampling& sampling,
                                        const ExpressivityOptions& options,
                                        const Context& context) {
  check_shard(options.shard.value_or(Shard()));
  const Study study{sampling, order_of(options.order), options.keep_points, options.shard};
  check_study(study);
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, {});
    require_room_for_study(job, study, writer);
    Samples own;
    for_each_stolen(job, study.samples(), {"sampled", "networks"}, [&](std::uint64_t number) {
      NetworkSample& sample = own[number] = sample_boundary(job, sampling, number);
      Diagrams diagrams = rips_persistence(sample.points, [&] { job.check_stop(); });
      sample.h0 = std::move(diagrams.h0);
      sample.h1 = std::move(diagrams.h1);
      if (!study.keeps_points) {
        sample.points = std::vector<PlanePoint>();
      }
    });
    return finish_study(job, study, own, writer);
  });
}

ExpressivityResult merge_expressivity(const std::vector<ResultSource>& shards,
                                      const MergeExpressivityOptions& options,
                                      const Context& context) {
  if (shards.empty()) {
    throw InputError("there are no shards to merge");
  }
  return run_job(context, [&](const Job& job) {
    const Team& ranks = job.ranks();
    Study study = ranks.together([&] { return read_study(shards.front().open()); });
    const RowRange part = own_rows(ranks, shards.size());
    const auto own_shards = std::span(shards).subspan(part.first, part.count);
    std::vector<Shard> found;
    ranks.together([&] {
      shard_of_study(shards.front(), study, shards.front());
      for (const ResultSource& shard : own_shards) {
        found.push_back(shard_of_study(shard, study, shards.front()));
      }
    });
    check_each_once(ranks, found, shards);

    ResultWriter writer(job, options.store, files_of(shards));
    Samples own;
    ranks.together([&] {
      for (const ResultSource& shard : own_shards) {
        job.check_stop();
        own.merge(read_samples(shard.open()));
      }
    });
    study.shard.reset();
    ExpressivityResult result = finish_study(job, study, own, writer);
    writer.sync();  // The shards may be deleted next.
    return result;
  });
}

}  // namespace dualgraph
