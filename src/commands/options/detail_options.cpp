#include "commands/options/detail_options.hpp"

#include "network/slice.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {

std::vector<Option> with_detail_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"witnesses", "", "store a point well inside each region"},
       {"measures", "", "store each region's size and Jacobian norms"},
       {"geometry", "", "store each region's affine map, and vertices in up to 6 dimensions"},
       {"half-spaces", "", "store the geometry, and each region's irredundant half-spaces"}});
  return options;
}

Option metric_option() {
  return {"metric", "slice|input",
          "on a slice, measure in its coordinates (default) or in the inputs"};
}

SliceMetric metric_choice(const Arguments& arguments) {
  return arguments.choice<SliceMetric>("metric", metric_names);
}

void report_metric(Report& report, const Network& network, SliceMetric metric) {
  if (is_slice(network)) {
    report.set("metric", std::string(metric_names[static_cast<std::size_t>(metric)]));
    report.line("metric", metric == SliceMetric::input
                              ? "lengths and slopes are those in the network's input"
                              : "lengths and slopes are in the slice's coordinates (see --metric)");
  }
}

}  // namespace dualgraph::commands
