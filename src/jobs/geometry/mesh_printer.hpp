// What the writers of meshes share. Each rank holds some rows of a mesh, and hands their numbers to
// rank 0 a block at a time.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/ragged_lists.hpp"
#include "jobs/graphs/text_output.hpp"
#include "region/measures/metric.hpp"

namespace dualgraph {

/// Throws InputError unless the domain is a bounded plane or volume.
void check_has_mesh(const Domain& domain);

/// Ids and counts travel as doubles too, which hold them exactly.
using MeshNumbers = std::vector<double>;

/// A mesh's axes are the varying inputs, and z is 0 in a plane.
class MeshAxes {
 public:
  /// The metric must outlive this.
  MeshAxes(const Domain& domain, const Metric& metric)
      : inputs_(domain.inputs()), varying_(domain.varying_inputs()), metric_(metric) {}

  /// Adds x, y and z of one of the `points`, which are in all inputs. Throws InputError.
  void append(std::span<const double> points, std::size_t index, MeshNumbers& to) const;

 private:
  std::size_t inputs_;
  std::vector<std::size_t> varying_;
  const Metric& metric_;
};

/// Every call is collective.
class MeshPrinter {
 public:
  /// Adds the numbers of the row with that index on this rank.
  using Append = std::function<void(std::size_t, MeshNumbers&)>;
  /// Is given the numbers of some whole rows, on rank 0.
  using Print = std::function<void(std::span<const double>)>;

  /// `out` is null except on rank 0.
  MeshPrinter(const Team& ranks, TextOutput* out) : ranks_(ranks), out_(out) {}

  void print(std::string_view text) const;
  /// The rows of all ranks, in order. This rank's stretches ascend.
  void print_rows(std::span<const Stretch> rows, const Append& append, const Print& print) const;

 private:
  static void print_block(const Parcels<double>& block, const Print& print);

  const Team& ranks_;
  TextOutput* out_;
};

/// VTK's XML format for an unstructured grid, in text. Every call is collective.
class VtkPrinter {
 public:
  enum class Style : std::uint8_t { real, whole, running_sum };
  using Step = std::function<void()>;

  /// `out` is null except on rank 0.
  VtkPrinter(const Team& ranks, TextOutput* out) : printer_(ranks, out), out_(out) {}

  /// `points` calls `print_rows`. `cells` and `cell_data` call `print_array`.
  struct Grid {
    std::uint64_t point_count;
    std::uint64_t cell_count;
    std::string_view shown;  ///< the cell data that a viewer colours by
    Step points;
    Step cells;
    Step cell_data;
  };
  void print_grid(const Grid& grid);

  /// `rows` calls `print_rows`, perhaps several times.
  void print_array(std::string_view name, Style style, const Step& rows,
                   std::string_view attributes = "");
  void print_rows(std::span<const Stretch> rows, const MeshPrinter::Append& append);

 private:
  MeshPrinter printer_;
  TextOutput* out_;

  // Of the current array.
  Style style_ = Style::real;
  std::size_t printed_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace dualgraph
