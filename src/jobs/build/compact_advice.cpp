#include "jobs/build/compact_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/wording.hpp"
#include "dualgraph/error.hpp"
#include "graph/rows.hpp"
#include "system/output_file.hpp"

namespace dualgraph {
namespace {

std::uint64_t bytes_in_form(bool is_compact, const Problem& problem, GraphHeader header,
                            GraphSize size) {
  header.is_compact = is_compact;
  return static_cast<std::uint64_t>(std::min(graph_bytes(problem, header, size), 0x1p63));
}

}  // namespace

void begin_graph_or_advise(ResultWriter& writer, const Problem& problem, GraphHeader header,
                           const DistributedGraph& graph,
                           const std::function<void(Schema&)>& add_more) {
  try {
    begin_graph(writer, problem, header, add_more);
  } catch (const Error& error) {
    if (header.is_compact || error.kind() != ErrorKind::failure) {
      throw;
    }
    const GraphSize size{static_cast<double>(header.regions), static_cast<double>(header.edges),
                         static_cast<double>(place_jumps(graph).total)};
    const std::uint64_t compact = bytes_in_form(true, problem, header, size);
    if (writer.has_room(bytes_in_form(false, problem, header, size)) || !writer.has_room(compact)) {
      throw;
    }
    throw Error(fmt::format("{}; with `compact` it would fit, in about {}", error.what(),
                            rough_bytes(static_cast<double>(compact))));
  }
}

std::optional<std::string> warning_about_room(const std::filesystem::path& file,
                                              const Problem& problem, GraphHeader header,
                                              GraphSize size) {
  const std::uint64_t plain = bytes_in_form(false, problem, header, size);
  const std::uint64_t compact = bytes_in_form(true, problem, header, size);
  if (compact >= plain || !lack_of_room(absolute(file).parent_path(), plain)) {
    return std::nullopt;
  }
  return fmt::format(
      "the file will need about {}, which does not fit at present; with `compact`, about {}",
      rough_bytes(static_cast<double>(plain)), rough_bytes(static_cast<double>(compact)));
}

}  // namespace dualgraph
