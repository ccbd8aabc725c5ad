// Reading and writing files. This needs the library dualgraph::dualgraph; dualgraph::engine has the
// jobs alone. A file that cannot be read or written throws an Error that names it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/graph.hpp"
#include "dualgraph/points.hpp"
#include "dualgraph/problem.hpp"
#include "dualgraph/property.hpp"

namespace dualgraph {

/// Notes go to the context, and to `options.on_notice`.
Problem read_problem(const ProblemOptions& options, const Context& context);

/// A VNN-LIB file about that network.
Property read_property(const std::filesystem::path& file, const Network& network,
                       const Context& context);

enum class ChannelOrder : std::uint8_t { automatic, first, last };
enum class HeaderRow : std::uint8_t { automatic, present, absent };
enum class DecimalMark : std::uint8_t { automatic, point, comma };

/// How to read a data set and what to do to it, in the order of the steps. The manual explains the
/// options of the same names. Lists are texts, such as "0,1,5-9".
struct PointsOptions {
  std::string path = {};  ///< or one point, such as "0.5,-1", if no file has that name
  std::string part = {};

  std::string array = {};
  std::string labels = {};
  HeaderRow header = HeaderRow::automatic;
  DecimalMark decimal = DecimalMark::automatic;
  std::string ignore = {};
  /// Another data set. If both are tables with names, this one's columns are put in its order.
  std::shared_ptr<const PointsOptions> columns_like = {};

  std::string classes = {};
  std::optional<std::uint64_t> per_class = {};
  std::string rows = {};

  std::string shape = {};
  bool transpose = false;
  std::size_t shrink = 1;
  std::string scale = "1";
  std::string mean = "0";
  std::string deviation = "1";                      ///< `std` in the manual
  ChannelOrder channels = ChannelOrder::automatic;  ///< as the network takes them

  /// Stands for an empty `part` if the file has several. It is for the program's own use.
  std::string usual_part = {};
  /// If false, labels are read only where `classes` or `per_class` needs them to choose points.
  bool needs_labels = true;
};

/// Points in the shape of the network's input.
Points read_points(const PointsOptions& options, const Network& network, const Context& context);
/// Points for no network. Without `inputs`, they keep their size and are labelled. With it, labels
/// only serve to choose points.
Points read_points(const PointsOptions& options, std::optional<std::size_t> inputs,
                   const Context& context);

/// Whether a file is a graph or another result, rather than a network.
bool is_result_file(const std::filesystem::path& file, const Context& context);
/// Any result. The file stays open, and its datasets are read when they are asked for.
Datasets read_result(const std::filesystem::path& file, const Context& context);
Graph read_graph(const std::filesystem::path& file, const Context& context);
ResultSource result_file(const std::filesystem::path& file);

/// An HDF5 file, which appears only when it is complete. The job is refused before its long work if
/// the file cannot be written, or if one of its inputs was read from there.
Store file_store(const std::filesystem::path& file);

/// Writes the file that the job would have written to `file_store`. The datasets must be the whole
/// result of a job, in memory.
void save(const Datasets& datasets, const std::filesystem::path& file, const Context& context);

struct ExportOptions {
  bool regions = false;  ///< in a CSV, list the regions rather than the edges
  // For a mesh.
  Winner winner = Winner::highest;
  SliceMetric metric = SliceMetric::slice;
};

/// As GraphML, Matrix Market, CSV or a VTK mesh (.vtu), by the file's extension.
void export_graph(const Graph& graph, const std::filesystem::path& file,
                  const ExportOptions& options, const Context& context);

}  // namespace dualgraph
