// The file is VTK's XML format for an unstructured grid, in text. Each rank holds the cells of its
// own regions, and hands them to rank 0 a block at a time. The cells are in the order of their
// numbers of vertices, since meshio mixes up the data of polyhedra in any other order.
#include "jobs/geometry/vtk_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/rounded.hpp"

namespace dualgraph {
namespace {

class GridWriter {
 public:
  GridWriter(const MeshCells& cells, TextOutput* out) : cells_(cells), out_(out) {
    std::vector<std::size_t> sizes;
    sizes.reserve(cells.by_size.size());
    for (const auto& [size, members] : cells.by_size) {
      sizes.push_back(size);
    }
    sizes = ranks_.concatenate<std::size_t>(sizes).items;
    sizes_ = {sizes.begin(), sizes.end()};
  }

  void write() {
    print(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="0.1" byte_order="LittleEndian">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                      parts_.vertices().total(), ranks_.sum(parts_.regions().size())));
    write_points();
    print("</Points>\n<Cells>\n");
    write_cells();
    print("</Cells>\n<CellData Scalars=\"class\">\n");
    write_cell_data();
    print("</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
  }

 private:
  /// How rank 0 prints the numbers that it is handed. Doubles hold every id and count.
  enum class Style : std::uint8_t { real, whole, running_sum };
  using Numbers = std::vector<double>;

  void on_root(const std::function<void()>& step) const {
    ranks_.together([&] { out_ != nullptr ? step() : void(); });
  }
  void print(std::string_view text) const {
    on_root([&] { out_->print("{}", text); });
  }

  void print_numbers(std::span<const double> numbers, Style style) {
    constexpr std::size_t numbers_per_line = 12;
    for (const double number : numbers) {
      const char gap = ++printed_ % numbers_per_line == 0 ? '\n' : ' ';
      if (style == Style::real) {
        out_->print("{}{}", number, gap);
      } else {
        sum_ = static_cast<std::uint64_t>(number) + (style == Style::running_sum ? sum_ : 0);
        out_->print("{}{}", sum_, gap);
      }
    }
  }

  /// Prints `append(item, numbers)` for each rank's items, one rank after another.
  template <class Append>
  void print_in_turn(std::size_t items, Style style, const Append& append) {
    constexpr std::size_t items_per_block = 1 << 14;
    const std::vector<std::size_t> counts = ranks_.gather(items);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      for (std::size_t first = 0; first < counts[rank]; first += items_per_block) {
        Parcels<double> block{{}, std::vector<std::uint64_t>(ranks_.size())};
        const std::size_t end =
            rank == ranks_.rank() ? std::min(items, first + items_per_block) : 0;
        ranks_.together([&] {
          for (std::size_t item = first; item < end; ++item) {
            append(item, block.items);
          }
        });
        block.counts.front() = block.items.size();
        Parcels<double> received;
        ranks_.exchange(block, received);
        on_root([&] { print_numbers(received.items, style); });
      }
    }
  }

  void begin_array(std::string_view name, Style style, std::string_view more = "") {
    printed_ = sum_ = 0;
    print(fmt::format("<DataArray Name=\"{}\" type=\"{}\"{} format=\"ascii\">\n", name,
                      style == Style::real ? "Float64" : "Int64", more));
  }

  template <class Append>
  void write_by_cell(std::string_view name, Style style, const Append& append) {
    begin_array(name, style);
    for (const std::size_t size : sizes_) {
      const auto own = cells_.by_size.find(size);
      print_in_turn(own == cells_.by_size.end() ? 0 : own->second.size(), style,
                    [&](std::size_t item, Numbers& to) { append(own->second[item], to); });
    }
    print("\n</DataArray>\n");
  }

  /// One number for each cell.
  template <class Value>
  void write_column(std::string_view name, Style style, const Value& value) {
    write_by_cell(name, style, [&](std::size_t cell, Numbers& to) {
      to.push_back(static_cast<double>(value(cell)));
    });
  }

  void write_points() {
    const Domain& domain = cells_.graph.domain();
    const std::vector<std::size_t> axes = domain.varying_inputs();
    const PartTable::OwnPoints own = ranks_.together([&] { return parts_.own_points(); });
    begin_array("points", Style::real, " NumberOfComponents=\"3\"");
    print_in_turn(own.rows.count, Style::real, [&](std::size_t vertex, Numbers& to) {
      std::array<double, 3> point{};
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        point[axis] = own.coordinates[vertex * domain.inputs() + axes[axis]];
      }
      cells_.metric.to_orthonormal(point);
      if (!are_finite(point)) {
        throw InputError("the slice's size is beyond the range of doubles; leave out `metric`");
      }
      to.insert(to.end(), point.begin(), point.end());
    });
    print("\n</DataArray>\n");
  }

  void append_ids(std::span<const std::uint32_t> vertices, Numbers& to) const {
    for (const std::uint32_t vertex : vertices) {
      to.push_back(static_cast<double>(parts_.vertices().id_of(vertex)));
    }
  }

  /// The number of a polyhedron's faces, and for each the number of its vertices and their ids.
  void append_faces(std::size_t cell, Numbers& to) const {
    const std::size_t end = cells_.first_faces[cell + 1];
    to.push_back(static_cast<double>(end - cells_.first_faces[cell]));
    for (std::size_t face = cells_.first_faces[cell]; face < end; ++face) {
      to.push_back(static_cast<double>(cells_.faces[face].size()));
      append_ids(cells_.faces[face], to);
    }
  }

  void write_cells() {
    constexpr int polygon = 7;
    constexpr int polyhedron = 42;
    const RaggedLists& lists = parts_.vertex_lists();
    write_by_cell("connectivity", Style::whole,
                  [&](std::size_t cell, Numbers& to) { append_ids(lists[cell], to); });
    write_column("offsets", Style::running_sum,
                 [&](std::size_t cell) { return lists[cell].size(); });
    write_column("types", Style::whole,
                 [&](std::size_t /*cell*/) { return cells_.is_solid ? polyhedron : polygon; });
    if (cells_.is_solid) {
      write_by_cell("faces", Style::whole,
                    [&](std::size_t cell, Numbers& to) { append_faces(cell, to); });
      Numbers faces;
      write_column("faceoffsets", Style::running_sum, [&](std::size_t cell) {
        faces.clear();
        append_faces(cell, faces);
        return faces.size();
      });
    }
  }

  void write_cell_data() {
    write_column("region", Style::whole, [&](std::size_t cell) { return parts_.regions()[cell]; });
    write_column("class", Style::whole, [&](std::size_t cell) { return parts_.classes()[cell]; });
    write_column("degree", Style::whole,
                 [&](std::size_t cell) { return cells_.region_of(cell).degree; });
    write_column("volume", Style::real, [&](std::size_t cell) { return parts_.volumes()[cell]; });
    for (const auto& column : {std::pair{"region_volume", &RegionData::volume},
                               {"inradius", &RegionData::inradius},
                               {"jacobian_norm", &RegionData::jacobian_norm},
                               {"spectral_norm", &RegionData::spectral_norm}}) {
      write_column(column.first, Style::real,
                   [&](std::size_t cell) { return cells_.region_of(cell).*column.second; });
    }
  }

  const MeshCells& cells_;
  const PartTable& parts_ = cells_.parts;
  const Team& ranks_ = cells_.graph.ranks();
  TextOutput* out_;
  std::set<std::size_t> sizes_;  ///< the numbers of vertices that any rank's cells have
  std::size_t printed_ = 0;      ///< of the current array
  std::uint64_t sum_ = 0;
};

}  // namespace

void print_vtk_grid(const MeshCells& cells, TextOutput* out) {
  GridWriter(cells, out).write();
}

}  // namespace dualgraph
