// A network's outputs, classes and sign vectors on data.
#include <fmt/format.h>

#include <algorithm>

#include "core/sign_vector.hpp"
#include "dualgraph/data_jobs.hpp"
#include "dualgraph/error.hpp"
#include "jobs/generalization/classified.hpp"
#include "parallel/for_each.hpp"
#include "results/format.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

/// Of results that a rank holds before it writes them.
constexpr std::size_t eval_batch_bytes = 1 << 25;

void check_inside(const Job& job, const Points& data, const Domain& domain, bool allow_outside) {
  if (domain == Domain::unbounded(data.inputs())) {
    return;
  }
  try {
    job.ranks().together([&] { require_inside(data, domain, own_rows(job.ranks(), data.size())); });
  } catch (const InputError& error) {
    if (!allow_outside) {
      throw;
    }
    job.note(fmt::format("{} (the domain is the network's own; is the data in the same raw units?)",
                         error.what()));
  }
}

EvalResult evaluate_points(const Job& job, const Problem& problem, const Points& data,
                           const EvalOptions& options) {
  const Network& network = problem.network;
  const Team& ranks = job.ranks();
  ResultWriter writer(job, options.store, files_of(problem, data));
  const std::vector<std::int32_t> labels = ranks.together([&] {
    return data.labels() ? class_labels(data, classes_of(network)) : std::vector<std::int32_t>();
  });
  const bool has_pooling = has_max_pool(network);
  writer.begin("eval", [&](Schema& root) {
    mark_winner(root, options.winner);
    root.reserve("outputs", NumberType::float64, {data.size(), network.outputs()});
    root.reserve("predicted", NumberType::int32, {data.size()});
    reserve_patterns(root, data.size(), network, has_pooling ? "pattern" : "nsv");
    if (has_pooling) {
      reserve_neuron_signs(root, data.size(), network);
    }
    root.write("row", data.rows());
    if (data.labels()) {
      root.write("label", labels);
    }
  });

  const std::size_t point_bytes =
      sizeof(double) * network.outputs() + bytes_for(network.bits()) + 16;
  const std::uint64_t batch = (eval_batch_bytes / point_bytes + 1) * ranks.size();
  const Advance advance = job.watch({"evaluated", "points"}, data.size(), ranks.size());
  std::uint64_t correct = 0;
  for (std::uint64_t done = 0; done < data.size(); done += batch) {
    RowRange rows = own_rows(ranks, std::min(batch, data.size() - done));
    rows.first += done;
    const Evaluation result = ranks.together(
        [&] { return evaluate(network, rows, counted_points(data, advance), options.winner); });
    for (std::uint64_t row = 0; row < rows.count && !labels.empty(); ++row) {
      correct += result.predicted[row] == labels[rows.first + row] ? 1 : 0;
    }
    writer.write("outputs", rows, result.outputs);
    writer.write("nsv", rows, without_pooling(network, result.patterns));
    if (has_pooling) {
      writer.write("pattern", rows, result.patterns);
    }
    writer.write("predicted", rows, result.predicted);
  }
  return {data.labels() ? std::optional(ranks.sum(correct)) : std::nullopt, writer.commit()};
}

}  // namespace

EvalResult evaluate(const Problem& problem, const Points& points, const EvalOptions& options,
                    const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  require_inputs(points, problem.network.inputs());
  return run_job(context, [&](const Job& job) {
    check_inside(job, points, problem.domain, options.allow_outside);
    return evaluate_points(job, problem, points, options);
  });
}

}  // namespace dualgraph
