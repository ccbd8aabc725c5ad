// A graph as text for other tools. Rank 0 prints it, in blocks of rows. The other ranks only help
// to look up the edges of a compact graph.

#include <fmt/format.h>

#include <map>

#include "core/sign_vector.hpp"
#include "core/text.hpp"
#include "dualgraph/files.hpp"
#include "jobs/geometry/mesh.hpp"
#include "jobs/graphs/edge_reader.hpp"
#include "jobs/graphs/text_output.hpp"
#include "results/graph_rows.hpp"

namespace dualgraph {
namespace {

enum class ExportFormat : std::uint8_t { graphml, matrix_market, edge_csv, region_csv, mesh };

template <class Visit>
void for_each_region(const GraphReader& graph, const Visit& visit) {
  for (RegionRows rows(graph, {0, graph.header().regions}); !rows.is_done(); rows.advance()) {
    visit(rows.id(), to_text(rows.pattern(), graph.network().bits()));
  }
}

void begin_graphml(const GraphReader& graph, TextOutput& out) {
  out.print(R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="m" for="graph" attr.name="edge_mode" attr.type="string"/>
<key id="c" for="graph" attr.name="complete" attr.type="boolean"/>
<key id="s" for="node" attr.name="nsv" attr.type="string"/>
<key id="n" for="edge" attr.name="neuron" attr.type="int"/>
{}<graph edgedefault="undirected">
<data key="m">{}</data>
<data key="c">{}</data>
)",
            graph.header().has_rim
                ? "<key id=\"r\" for=\"node\" attr.name=\"rim\" attr.type=\"int\"/>\n"
                : "",
            name_of(graph.header().edge_mode), graph.header().complete);
  const std::vector<std::uint8_t> rim = graph.rim();
  for_each_region(graph, [&](std::uint64_t id, const std::string& pattern) {
    out.print("<node id=\"{}\"><data key=\"s\">{}</data>{}</node>\n", id, pattern,
              rim.empty() ? "" : fmt::format("<data key=\"r\">{}</data>", rim[id]));
  });
}

// A symmetric matrix lists its lower triangle, and counts from 1.
void begin_matrix_market(const GraphReader& graph, TextOutput& out) {
  const GraphHeader& header = graph.header();
  out.print("%%MatrixMarket matrix coordinate pattern symmetric\n% edge_mode {}\n{}{} {} {}\n",
            name_of(header.edge_mode),
            header.has_rim ? "% a neighbourhood: regions of its rim lack edges\n" : "",
            header.regions, header.regions, header.edges);
}

// The prefix keeps a spreadsheet from reading the bits as a number.
void print_region_table(const GraphReader& graph, TextOutput& out) {
  const std::vector<std::uint8_t> rim = graph.rim();
  out.print("region,nsv{}\n", rim.empty() ? "" : ",rim");
  for_each_region(graph, [&](std::uint64_t id, const std::string& pattern) {
    out.print("{},b{}{}\n", id, pattern, rim.empty() ? "" : fmt::format(",{}", rim[id]));
  });
}

void print_up_to_edges(const GraphReader& graph, ExportFormat format, TextOutput& out) {
  switch (format) {
    case ExportFormat::graphml:
      begin_graphml(graph, out);
      break;
    case ExportFormat::matrix_market:
      begin_matrix_market(graph, out);
      break;
    case ExportFormat::edge_csv:
      out.print("source,target,neuron\n");
      break;
    case ExportFormat::region_csv:
      print_region_table(graph, out);
      break;
    case ExportFormat::mesh:
      break;
  }
}

void print_edges(const EdgeBatch& edges, ExportFormat format, TextOutput& out) {
  for (std::size_t at = 0; at < edges.size(); ++at) {
    const RegionId from = edges.sources[at];
    const RegionId to = edges.targets[at];
    if (format == ExportFormat::graphml) {
      out.print("<edge source=\"{}\" target=\"{}\"><data key=\"n\">{}</data></edge>\n", from, to,
                edges.neurons[at]);
    } else if (format == ExportFormat::matrix_market) {
      out.print("{} {}\n", to + 1, from + 1);
    } else {
      out.print("{},{},{}\n", from, to, edges.neurons[at]);
    }
  }
}

ExportFormat export_format(const std::filesystem::path& output, const ExportOptions& options) {
  const std::map<std::string, ExportFormat> formats{
      {".csv", options.regions ? ExportFormat::region_csv : ExportFormat::edge_csv},
      {".graphml", ExportFormat::graphml},
      {".mtx", ExportFormat::matrix_market},
      {".vtu", ExportFormat::mesh}};
  const auto found = formats.find(lower_case(output.extension().string()));
  if (found == formats.end()) {
    throw InputError(fmt::format(
        "{}: the output must end in .graphml, .mtx, .csv or .vtu, or in .h5 to convert the graph",
        output.string()));
  }
  if (options.regions && found->second != ExportFormat::region_csv) {
    throw InputError("`regions` needs a .csv output");
  }
  if (found->second != ExportFormat::mesh &&
      (options.winner != Winner::highest || options.metric != SliceMetric::slice)) {
    throw InputError("`lowest_wins` and `metric` need a .vtu output");
  }
  return found->second;
}

void export_to(const Job& job, const GraphReader& reader, const std::filesystem::path& output,
               ExportFormat format) {
  if (reader.header().edge_mode == EdgeMode::none && format != ExportFormat::region_csv) {
    throw InputError(fmt::format("{}: was built with `edges` none; only `regions` can be exported",
                                 reader.name()));
  }
  const Team& ranks = job.ranks();
  const auto on_root = [&](const auto& step) {
    ranks.together([&] { ranks.is_root() ? step() : void(); });
  };
  std::optional<TextOutput> out;
  on_root([&] {
    out.emplace(job, output, std::vector<std::filesystem::path>{reader.name()});
    print_up_to_edges(reader, format, *out);
  });
  if (format != ExportFormat::region_csv) {
    for (EdgeReader edges(job, reader, {0, ranks.is_root() ? reader.header().regions : 0});
         edges.next();) {
      on_root([&] { print_edges(edges.batch(), format, *out); });
    }
  }
  on_root([&] {
    out->print("{}", format == ExportFormat::graphml ? "</graph>\n</graphml>\n" : "");
    out->commit();
  });
}

}  // namespace

void export_graph(const Graph& graph, const std::filesystem::path& file,
                  const ExportOptions& options, const Context& context) {
  const GraphReader& reader = graph.reader();
  const ExportFormat format = export_format(file, options);
  if (reader.header().shard) {
    throw InputError(fmt::format("{}: is a shard; merge the shards first", reader.name()));
  }
  if (format == ExportFormat::mesh) {
    run_on_team(context, {}, [&](const Job& job) {
      export_mesh(job, reader, file, options.winner, options.metric);
    });
  } else {
    run_on_team(context, 1, [&](const Job& job) { export_to(job, reader, file, format); });
  }
}

}  // namespace dualgraph
