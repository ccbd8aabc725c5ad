#pragma once

#include <algorithm>
#include <span>

#include "region/region.hpp"
#include "results/graph_header.hpp"

namespace dualgraph {

/// A region's witness and measures as a row of numbers, with those that the header asks for.
struct MeasureRow {
  enum Column : std::uint8_t { bounded, inradius, jacobian_norm, spectral_norm, volume, centre };

  MeasureRow(const GraphHeader& header, std::size_t inputs)
      : witness(header.has_measures ? centre + inputs : 0),
        size(witness + (header.has_witnesses ? inputs : 0)),
        metric(header.metric) {}

  void fill(Region& region, std::span<double> row) const {
    if (witness > 0) {
      const Measures measures = region.measures(metric);
      row[bounded] = measures.is_bounded ? 1 : 0;
      row[inradius] = measures.inradius;
      row[jacobian_norm] = measures.jacobian_norm;
      row[spectral_norm] = measures.spectral_norm;
      row[volume] = measures.volume.value_or(0);
      std::ranges::copy(measures.centre, &row[centre]);
    }
    if (witness < size) {
      std::ranges::copy(region.interior_point(), &row[witness]);
    }
  }

  std::size_t witness;  ///< its first column
  std::size_t size;
  SliceMetric metric;
};

}  // namespace dualgraph
