#include "cli/result_info.hpp"

#include <fmt/format.h>

#include "io/hdf5.hpp"
#include "io/input_file.hpp"

namespace dualgraph::cli {
namespace {

constexpr std::string_view format_prefix = "dualgraph-";

bool report_root(Report& report, const hdf5::Group& root) {
  const std::string format = root.has_attribute("format") ? root.text("format") : "";
  if (!format.starts_with(format_prefix) || format == "dualgraph-graph") {
    return false;
  }
  report.show("kind", format.substr(format_prefix.size()));
  std::size_t number = 0;
  for (const std::string& path : root.dataset_paths()) {
    const Shape shape = root.dataset(path).shape();
    report.set(fmt::format("datasets/{}/name", number), "/" + path);
    report.set(fmt::format("datasets/{}/shape", number++), shape);
    report.line("dataset", fmt::format("/{} {}", path, describe(shape)));
  }
  for (const std::string name : {"program_version", "command_line"}) {
    if (root.has_attribute(name)) {
      report.show(name, root.text(name));
    }
  }
  return true;
}

}  // namespace

bool report_result_file(Report& report, const std::string& file) {
  return about(file, [&] {
    return kind_of(file) == FileKind::hdf5 &&
           report_root(report,
                       about("is cut off or damaged", [&] { return hdf5::open_to_read(file); }));
  });
}

}  // namespace dualgraph::cli
