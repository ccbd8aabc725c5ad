// The options that say what is stored about each region.
#pragma once

#include <vector>

#include "commands/invocation.hpp"

namespace dualgraph::commands {

/// Appends --witnesses, --measures, --geometry and --half-spaces.
std::vector<Option> with_detail_options(std::vector<Option> options);

template <class Options>
void read_details(const Arguments& arguments, Options& options) {
  options.witnesses = arguments.flag("witnesses");
  options.measures = arguments.flag("measures");
  options.geometry = arguments.flag("geometry");
  options.half_spaces = arguments.flag("half-spaces");
}

Option metric_option();
SliceMetric metric_choice(const Arguments& arguments);
/// Reports the metric in which lengths on a slice are taken. It adds nothing without a slice.
void report_metric(Report& report, const Network& network, SliceMetric metric);

}  // namespace dualgraph::commands
