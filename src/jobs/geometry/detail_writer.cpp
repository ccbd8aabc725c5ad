#include "jobs/geometry/detail_writer.hpp"

#include <algorithm>

namespace dualgraph {

DetailWriter::DetailWriter(const Team& ranks, ResultWriter& writer, const Problem& problem,
                           const GraphHeader& header, HeldDetails& held)
    : ranks_(ranks),
      writer_(writer),
      problem_(problem),
      header_(header),
      held_(held),
      measure_row_(header, problem.domain.inputs()),
      region_(problem.network, problem.domain),
      stretches_(held.stretches()) {}

std::size_t DetailWriter::row_bytes() const {
  constexpr std::size_t measure_bytes = 1024;
  // A growing vector may allocate twice its size.
  return 2 * static_cast<std::size_t>(detail_bytes_per_region(problem_, header_)) +
         (header_.has_witnesses ? sizeof(double) * problem_.domain.inputs() : 0) +
         (header_.has_measures ? measure_bytes : 0);
}

void DetailWriter::add_measures(Region& region, std::size_t index) {
  columns_.measure_rows.resize(columns_.measure_rows.size() + measure_row_.size);
  const std::span<double> row = std::span(columns_.measure_rows).last(measure_row_.size);
  if (const std::span<const double> known = held_.measure_row(index); !known.empty()) {
    std::ranges::copy(known, row.begin());
  } else {
    measure_row_.fill(region, row);
  }
}

// A vertex's coordinates are computed in the first region that has it, so that their rounding does
// not depend on the team.
void DetailWriter::add_lists(Region& region, std::size_t index, RegionId row) {
  if (held_.has_vertices()) {
    const SharedVertices& vertices = held_.vertices();
    columns_.vertex_lists.add(held_.vertex_lists(), index, row);
    for (const std::uint32_t vertex : held_.vertex_lists()[index]) {
      columns_.vertex_ids.push_back(vertices.id_of(vertex));
    }
    vertices.for_each_new(held_.vertex_lists(), index, [&](std::uint32_t vertex) {
      append_range(columns_.new_vertices, {vertices.id_of(vertex), 1});
      held_.append_point(region, vertex, columns_.points);
    });
  }
  if (held_.has_facets()) {
    columns_.facet_lists.add(held_.facet_lists(), index, row);
    for (const PlaneId plane : held_.facet_lists()[index]) {
      const auto [half, neuron] = facet_on(region.planes(), plane, Rounding::bounded);
      columns_.normals.insert(columns_.normals.end(), half.normal.begin(), half.normal.end());
      columns_.offsets.push_back(half.offset);
      columns_.neurons.push_back(neuron);
    }
  }
}

Next DetailWriter::leaf(Region& region) {
  const std::size_t index = stretches_.front().first_index + done_in_stretch_;
  add_measures(region, index);
  if (header_.has_geometry && !header_.omits_maps) {
    region.append_affine_map(columns_.weights, columns_.biases);
  }
  add_lists(region, index, stretches_.front().rows.first + done_in_stretch_);
  if (++done_in_stretch_ == stretches_.front().rows.count) {
    stretches_ = stretches_.subspan(1);
    done_in_stretch_ = 0;
  }
  (*advance_)(1);
  return Next::proceed;
}

void DetailWriter::write_measures(std::span<const RowRange> rows) {
  const auto write_columns = [&](const char* path, std::size_t first, std::size_t count) {
    std::vector<double> values;
    for (std::size_t at = first; at < columns_.measure_rows.size(); at += measure_row_.size) {
      std::copy_n(&columns_.measure_rows[at], count, std::back_inserter(values));
    }
    writer_.write(path, rows, values);
  };
  if (header_.has_witnesses) {
    write_columns("regions/witness", measure_row_.witness, problem_.domain.inputs());
  }
  if (header_.has_measures) {
    write_columns("regions/bounded", MeasureRow::bounded, 1);
    write_columns("regions/inradius", MeasureRow::inradius, 1);
    write_columns("regions/jacobian_norm", MeasureRow::jacobian_norm, 1);
    write_columns("regions/spectral_norm", MeasureRow::spectral_norm, 1);
    write_columns("regions/centre", MeasureRow::centre, problem_.domain.inputs());
  }
  if (header_.has_measures && has_volumes(problem_.domain)) {
    write_columns("regions/volume", MeasureRow::volume, 1);
  }
}

void DetailWriter::write_geometry(std::span<const RowRange> rows) {
  if (!header_.omits_maps) {
    writer_.write("regions/weights", rows, columns_.weights);
    writer_.write("regions/bias", rows, columns_.biases);
  }
  if (held_.has_vertices()) {
    columns_.vertex_lists.write_offsets(writer_, "regions/vertices");
    writer_.write("regions/vertices/ids", columns_.vertex_lists.items(), columns_.vertex_ids);
    writer_.write("vertices/points", columns_.new_vertices, columns_.points);
  }
  if (held_.has_facets()) {
    const std::span<const RowRange> items = columns_.facet_lists.items();
    columns_.facet_lists.write_offsets(writer_, "regions/half_spaces");
    writer_.write("regions/half_spaces/A", items, columns_.normals);
    writer_.write("regions/half_spaces/b", items, columns_.offsets);
    writer_.write("regions/half_spaces/neuron", items, columns_.neurons);
  }
}

void DetailWriter::write(const RegionBatch& batch, const Advance& advance) {
  if (!header_.has_details()) {
    return;
  }
  advance_ = &advance;
  // The maps are most of a wide network's details, and fresh memory for them is slow.
  columns_ = {.weights = std::move(columns_.weights)};
  columns_.weights.clear();
  ranks_.together([&] {
    const std::size_t width = bytes_for(problem_.network.bits());
    const std::size_t words = words_for(problem_.network.bits());
    std::vector<Word> patterns(rows_in(batch.rows) * words);
    for (std::size_t row = 0; row * words < patterns.size(); ++row) {
      unpack(std::span(batch.patterns).subspan(row * width, width),
             std::span(patterns).subspan(row * words, words));
    }
    visit_listed(region_, PatternList(patterns, words), *this);
  });
  write_measures(batch.rows);
  if (header_.has_geometry) {
    write_geometry(batch.rows);
  }
}

}  // namespace dualgraph
