// Proved bounds on the nodes of a network over a box, or over a cell in it. Each value is an affine
// function of `Symbols`. A neuron that keeps its sign is multiplied out, and only the others get a
// symbol, so the cost falls as the cell shrinks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arrangement/chart.hpp"
#include "arrangement/symbolic_rows.hpp"
#include "arrangement/walls.hpp"
#include "enumeration/cell.hpp"

namespace dualgraph {

/// `Side::both` unless the range leaves out 0.
inline Side strict_side(lp::Bounds range) {
  if (range.lower > 0) {
    return Side::active;
  }
  return range.upper < 0 ? Side::inactive : Side::both;
}

/// All bounds hold on the closure of the cell. One that is not known is infinite, and never NaN.
class LinearBounds {
 public:
  /// The part of the box on which the first neurons have these signs. It must stay as it is while
  /// nodes are relaxed.
  struct Cell {
    SignView signs = {};
    std::size_t decided = 0;
    std::span<const Wall> walls = {};
    std::span<const lp::Bounds> known = {};  ///< the `ranges` of a cell around it, or nothing
  };

  /// The network must outlive this. With `ends_in_copy`, the second half of its layers may be
  /// nearly a copy of the first. If it is not, that costs only time.
  explicit LinearBounds(const Network& network, bool ends_in_copy = false);

  /// The domain must be bounded. Its coordinates are the inputs that vary, scaled to [0, 1].
  void start(const Domain& domain, const Cell& cell);
  /// The same for a cell that has these vertices in some chart, back to back, and needs no walls.
  /// It is far faster, but bounds nothing until `assume` has given the values of some node.
  void start(std::span<const Rounded> vertices, std::size_t dimension, const Cell& cell);
  /// A node's values as functions in that chart. What follows from such nodes alone is bounded.
  void assume(std::size_t node, const RoundedRows& values);
  /// Starts on the whole box of a chart that is not centred. Only hidden layers are bounded.
  void start(const Chart& chart);

  /// Goes on up to that node. Returns false if the numbers overflow, or would take too much time or
  /// memory.
  bool relax_through(std::size_t node);

  /// By neuron. Only those that may change their sign are narrowed as far as they can be, and those
  /// of a window of three or more are not known.
  [[nodiscard]] std::span<const lp::Bounds> ranges() const { return ranges_; }
  /// If only a ReLU reads the node, the rows of units that are known to be off mean nothing.
  [[nodiscard]] const SymbolicRows& rows(std::size_t node) const { return nodes_[node]; }
  /// For `SymbolicRows::seal`.
  [[nodiscard]] double rounding() const { return rounding_; }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  /// Narrows some enclosures of rows over the symbols.
  void narrow(const SymbolicRows& rows, std::span<Symbols::Enclosure> enclosures);
  /// After a start from vertices: those of `Symbols::floors`, as functions in the chart.
  std::vector<Rounded> floors(const SymbolicRows& rows);
  /// The cell and the lines of all rectifiers, as a program over all symbols.
  [[nodiscard]] lp::CubeProgram program() const;

 private:
  /// The positive part of a row is the row itself, or else a multiple of one symbol, which may be
  /// 0.
  struct PositivePart {
    bool is_row = false;
    double of_symbol = 0;
    std::size_t column = 0;
    double error = 0;
    bool follows_original = false;  ///< the symbol is only what sets it apart from that
  };

  void restart(std::size_t coordinates, const Cell& cell);
  void list_wanted_rows(std::size_t node);
  bool evaluate(const Affine& affine, SymbolicRows& rows);
  bool relax_rectifiers(const Layer& layer, SymbolicRows& rows);
  void compare_member(const Layer& layer, std::size_t member, const SymbolicRows& leaders);
  bool relax_windows(const Layer& layer, SymbolicRows& rows);
  void add_walls(const Layer& layer);
  void add_cut();
  /// Sets `parts_` for the rows in `open_`, whose ranges it narrows.
  void take_positive_parts(const SymbolicRows& rows, const Layer* original = nullptr);
  [[nodiscard]] const Layer* original_of(const Layer& layer) const;
  void follow_originals(const SymbolicRows& rows, const Layer& original);
  void add_positive_part(SymbolicRows& sum, std::size_t row, double factor) const;

  const Network& network_;
  bool ends_in_copy_;
  double rounding_;
  Symbols symbols_;
  Cell cell_;
  std::vector<SymbolicRows> nodes_;
  std::vector<bool> is_known_;        ///< by node
  std::vector<std::size_t> readers_;  ///< by node: how many others are computed from it
  std::size_t next_node_ = 0;
  std::size_t entries_ = 0;  ///< of the rows so far
  bool has_failed_ = false;
  std::vector<lp::Bounds> ranges_;
  std::vector<SymbolicRows> cuts_;  ///< one row each, which is at least 0 on the cell
  std::optional<lp::CubeProgram> cut_cube_;
  /// The box around the vertices: a corner, and its sides.
  std::vector<double> origin_;
  std::vector<double> steps_;

  // Scratch space, kept between calls to save allocations.
  std::vector<Rounded> corners_;
  std::vector<std::uint32_t> wanted_;
  std::vector<Symbols::Enclosure> open_;
  std::vector<Symbols::Enclosure> unstable_;
  std::vector<PositivePart> parts_;  ///< by row
  SymbolicRows leads_;
  SymbolicRows leaders_;
};

}  // namespace dualgraph
