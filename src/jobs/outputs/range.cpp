// The lowest and the highest value of each output: two questions for each.

#include "arrangement/linear_bounds.hpp"
#include "dualgraph/output_jobs.hpp"
#include "jobs/outputs/branch_and_bound.hpp"
#include "jobs/outputs/ceiling.hpp"
#include "jobs/outputs/output_values.hpp"
#include "network/simplify.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {
namespace {

Network difference_of(Network network, const Network& other) {
  if (other.inputs() != network.inputs() || other.outputs() != network.outputs()) {
    throw InputError(
        fmt::format("the network has {} inputs and {} outputs, but `minus` has {} and {}",
                    network.inputs(), network.outputs(), other.inputs(), other.outputs()));
  }
  const std::size_t outputs = network.outputs();
  const std::size_t minuend = network.nodes().size() - 1;
  std::size_t subtrahend = 0;
  for (Node node : other.nodes().subspan(1)) {
    renumber_sources(node, [&](std::size_t source) { return source == 0 ? 0 : source + minuend; });
    subtrahend = network.add(std::move(node));
  }
  const auto times = [&](double sign) { return SparseMap::diagonal(std::vector(outputs, sign)); };
  network.add(
      {"difference",
       {outputs},
       Affine{{{minuend, times(1)}, {subtrahend, times(-1)}}, std::vector(outputs, 0.0), {}}});
  return network;
}

/// The highest value of one output, or of its negative.
class HighestOutput final : public Question {
 public:
  HighestOutput(Network network, const Domain& domain, std::size_t output, double sign,
                bool is_difference)
      : network_(std::move(network)),
        domain_(domain),
        is_difference_(is_difference),
        ceiling_(ceiling_of(network_, output, sign)) {
    const std::size_t last = network_.nodes().size() - 1;
    const SparseMap chosen{network_.outputs(), {0, 1}, {output}, {sign}};
    network_.add({"chosen output", {1}, Affine{{{last, chosen}}, {0}, {}}});
  }

  [[nodiscard]] const Network& network() const override { return network_; }
  [[nodiscard]] const Domain& domain() const override { return domain_; }
  [[nodiscard]] std::vector<Alternative> alternatives() const override { return {{0}}; }
  [[nodiscard]] std::vector<double> thresholds(const Finding& best) const override {
    return std::vector(std::isfinite(best.upper) ? 1 : 0, best.upper);
  }
  [[nodiscard]] Traits traits() const override { return {.ends_in_copy = is_difference_}; }
  [[nodiscard]] bool matters(double bound, const Finding& best) const override {
    return std::min(bound, ceiling_) > best.upper;
  }
  [[nodiscard]] double bound_on_box(const Domain& /*box*/, double highest) const override {
    return std::min(highest, ceiling_);
  }

  std::optional<std::vector<double>> first_point(std::size_t tried) override {
    std::vector<double> centre = domain_centre(domain_);
    return tried == 0 && is_well_inside(centre, domain_) ? std::optional(centre) : std::nullopt;
  }

  Finding probe(std::span<const double> point, SignView pattern, RegionLocator& locator,
                const Finding& best) override {
    if (!has_large_regions(network_, domain_)) {
      return examine(pattern, best);
    }
    const Rounded value = locator.outputs(pattern).front();
    const double reached = value.value - 2 * value.error;
    return std::isfinite(reached) ? Finding{reached,
                                            reached,
                                            {pattern.begin(), pattern.end()},
                                            {point.begin(), point.end()}}
                                  : Finding();
  }

  Finding examine(SignView pattern, const Finding& /*best*/) override {
    if (!region_) {
      region_.emplace(network_, domain_);
    }
    BoundingRows& rows = region_->move_to(pattern).planes().region().in_varying_inputs();
    const std::span<const Integer> row = rows.hyperplanes.exact(rows.neurons);
    const Integer& denominator = rows.hyperplanes.denominator(rows.neurons);
    std::vector<Rational> function(1 + domain_.inputs());
    function[0] = Rational(row[0]) / denominator;
    for (std::size_t column = 1; const std::size_t input : domain_.varying_inputs()) {
      function[1 + input] = Rational(row[column++]) / denominator;
    }
    const lp::Optimum optimum = region_->maximise(function, lp::tolerance_in(domain_.dimension()));
    return {optimum.lower,
            optimum.upper,
            {pattern.begin(), pattern.end()},
            nearest_doubles(optimum.point)};
  }

 private:
  Network network_;
  const Domain& domain_;
  bool is_difference_;
  double ceiling_;
  std::optional<Region> region_;
};

/// Bounds on all outputs at once, for those whose turn has not come when time is up.
std::vector<Symbols::Enclosure> rough_ranges(const Network& network, const Domain& domain) {
  std::vector<Symbols::Enclosure> ranges;
  for (const std::size_t output : positions(network.outputs())) {
    ranges.push_back({output, {-lp::infinity, lp::infinity}});
  }
  const std::size_t last = network.nodes().size() - 1;
  if (LinearBounds bounds(network); has_finite_box(domain)) {
    bounds.start(domain, {});
    if (bounds.relax_through(last)) {
      bounds.narrow(bounds.rows(last), ranges);
    }
  }
  return ranges;
}

RangeResult bound_outputs(const Job& job, const Network& network, const Domain& domain,
                          const RangeOptions& options) {
  std::optional<HighestOutput> question;
  const auto ask = [&](std::size_t index) -> HighestOutput& {
    return question.emplace(network, domain, index / 2, index % 2 == 0 ? -1 : 1,
                            options.minus.has_value());
  };
  const std::vector<Conclusion> conclusions =
      answer(job, {2 * network.outputs(), ask, "extremes"}, options.time_limit);
  RangeResult result;
  result.is_complete = std::ranges::all_of(conclusions, &Conclusion::is_complete);
  for (std::size_t output = 0; output < network.outputs(); ++output) {
    const Conclusion& lowest = conclusions[2 * output];
    const Conclusion& highest = conclusions[2 * output + 1];
    result.lower.push_back(0 - lowest.bound);
    result.lowest_found.push_back(0 - lowest.best.score);
    result.argmin.push_back(lowest.best.point);
    result.upper.push_back(highest.bound);
    result.highest_found.push_back(highest.best.score);
    result.argmax.push_back(highest.best.point);
  }
  if (!result.is_complete) {
    for (const auto& [output, range] :
         job.ranks().together([&] { return rough_ranges(network, domain); })) {
      result.lower[output] = std::max(result.lower[output], range.lower);
      result.upper[output] = std::min(result.upper[output], range.upper);
    }
  }
  return result;
}

}  // namespace

RangeResult find_range(const Problem& problem, const RangeOptions& options,
                       const Context& context) {
  require_whole_model(problem.network);
  if (options.minus) {
    require_whole_model(*options.minus);
  }
  require_interior(problem);
  require_positive_time_limit(options.time_limit);
  const Network network = with_sparse_maps(
      options.minus ? difference_of(problem.network, *options.minus) : problem.network);
  return run_job(context, [&](const Job& job) {
    return bound_outputs(job, network, problem.domain, options);
  });
}

}  // namespace dualgraph
