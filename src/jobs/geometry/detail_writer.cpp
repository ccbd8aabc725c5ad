#include "jobs/geometry/detail_writer.hpp"

#include <algorithm>

namespace dualgraph {

DetailWriter::DetailWriter(const Team& ranks, ResultWriter& writer, const Problem& problem,
                           const GraphHeader& header, RegionLists& lists)
    : ranks_(ranks),
      writer_(writer),
      problem_(problem),
      header_(header),
      lists_(lists),
      region_(problem.network, problem.domain, header.metric),
      stretches_((lists.has_vertices() ? lists.vertex_lists() : lists.facet_lists()).stretches()) {}

std::size_t DetailWriter::row_bytes() const {
  constexpr std::size_t measure_bytes = 1024;
  // A vector may take twice its contents.
  return 2 * static_cast<std::size_t>(detail_bytes_per_region(problem_, header_)) +
         (header_.has_witnesses ? sizeof(double) * problem_.domain.inputs() : 0) +
         (header_.has_measures ? measure_bytes : 0);
}

void DetailWriter::add_measures(const Measures& measures) {
  columns_.bounded.push_back(measures.is_bounded ? 1 : 0);
  columns_.radii.push_back(measures.inradius);
  columns_.centres.insert(columns_.centres.end(), measures.centre.begin(), measures.centre.end());
  columns_.frobenius_norms.push_back(measures.jacobian_norm);
  columns_.spectral_norms.push_back(measures.spectral_norm);
  columns_.volumes.push_back(measures.volume.value_or(0));
}

// A vertex gets its digits from the first region that has it, whichever rank that is on.
void DetailWriter::add_lists(Region& region) {
  const std::size_t index = stretches_.front().first_index + done_in_stretch_;
  const std::uint64_t row = stretches_.front().rows.first + done_in_stretch_;
  if (++done_in_stretch_ == stretches_.front().rows.count) {
    stretches_ = stretches_.subspan(1);
    done_in_stretch_ = 0;
  }
  if (lists_.has_vertices()) {
    const SharedVertices& vertices = lists_.vertices();
    columns_.vertex_lists.add(lists_.vertex_lists(), index, row);
    for (const std::uint32_t vertex : lists_.vertex_lists()[index]) {
      columns_.vertex_ids.push_back(vertices.id_of(vertex));
    }
    vertices.for_each_new(lists_.vertex_lists(), index, [&](std::uint32_t vertex) {
      append_range(columns_.new_vertices, {vertices.id_of(vertex), 1});
      lists_.append_point(region, vertex, columns_.points);
    });
  }
  if (lists_.has_facets()) {
    columns_.facet_lists.add(lists_.facet_lists(), index, row);
    for (const PlaneId plane : lists_.facet_lists()[index]) {
      const auto [half, neuron] = facet_on(region.planes(), plane, Rounding::bounded);
      columns_.normals.insert(columns_.normals.end(), half.normal.begin(), half.normal.end());
      columns_.offsets.push_back(half.offset);
      columns_.neurons.push_back(neuron);
    }
  }
}

Next DetailWriter::leaf(Region& region) {
  if (header_.has_witnesses) {
    std::ranges::copy(region.interior_point(), std::back_inserter(columns_.witnesses));
  }
  if (header_.has_measures) {
    add_measures(region.measures());
  }
  if (header_.has_geometry) {
    region.append_affine_map(columns_.weights, columns_.biases);
  }
  if (!stretches_.empty()) {
    add_lists(region);
  }
  (*advance_)(1);
  return Next::proceed;
}

void DetailWriter::write_measures(std::span<const RowRange> rows) {
  writer_.write("regions/bounded", rows, columns_.bounded);
  writer_.write("regions/inradius", rows, columns_.radii);
  writer_.write("regions/centre", rows, columns_.centres);
  writer_.write("regions/jacobian_norm", rows, columns_.frobenius_norms);
  writer_.write("regions/spectral_norm", rows, columns_.spectral_norms);
  if (has_volumes(problem_.domain)) {
    writer_.write("regions/volume", rows, columns_.volumes);
  }
}

void DetailWriter::write_geometry(std::span<const RowRange> rows) {
  writer_.write("regions/weights", rows, columns_.weights);
  writer_.write("regions/bias", rows, columns_.biases);
  if (lists_.has_vertices()) {
    columns_.vertex_lists.write_offsets(writer_, "regions/vertices");
    writer_.write("regions/vertices/ids", columns_.vertex_lists.items(), columns_.vertex_ids);
    writer_.write("vertices/points", columns_.new_vertices, columns_.points);
  }
  if (lists_.has_facets()) {
    const std::span<const RowRange> items = columns_.facet_lists.items();
    columns_.facet_lists.write_offsets(writer_, "regions/half_spaces");
    writer_.write("regions/half_spaces/A", items, columns_.normals);
    writer_.write("regions/half_spaces/b", items, columns_.offsets);
    writer_.write("regions/half_spaces/neuron", items, columns_.neurons);
  }
}

void DetailWriter::write(const RegionBatch& batch, const Advance& advance) {
  if (!header_.has_witnesses && !header_.has_measures && !header_.has_geometry) {
    return;
  }
  advance_ = &advance;
  columns_ = {};
  ranks_.together([&] {
    const std::size_t width = bytes_for(problem_.network.neurons());
    const std::size_t words = words_for(problem_.network.neurons());
    std::vector<Word> patterns(rows_in(batch.rows) * words);
    for (std::size_t row = 0; row * words < patterns.size(); ++row) {
      unpack(std::span(batch.patterns).subspan(row * width, width),
             std::span(patterns).subspan(row * words, words));
    }
    visit_listed(region_, PatternList(patterns, words), *this);
  });
  if (header_.has_witnesses) {
    writer_.write("regions/witness", batch.rows, columns_.witnesses);
  }
  if (header_.has_measures) {
    write_measures(batch.rows);
  }
  if (header_.has_geometry) {
    write_geometry(batch.rows);
  }
}

}  // namespace dualgraph
