#include "analysis/region_details.hpp"

namespace dualgraph {

RegionDetails::RegionDetails(const Communicator& ranks, const Network& network,
                             const Domain& domain, const GraphHeader& header)
    : ranks_(ranks), neurons_(network.neurons()), domain_(domain) {
  ranks.together([&] {
    if (header.has_witnesses) {
      witnesses_.emplace(network, domain);
    }
    if (header.has_measures) {
      meter_.emplace(network, domain);
    }
  });
}

std::size_t RegionDetails::row_bytes() const {
  constexpr std::size_t measure_bytes = 1024;
  const std::size_t point_bytes = sizeof(double) * domain_.inputs();
  return (witnesses_ ? point_bytes : 0) + (meter_ ? point_bytes + measure_bytes : 0);
}

template <class Visit>
void RegionDetails::for_each_pattern(const RegionBatch& batch, const Visit& visit) const {
  const std::size_t width = bytes_for(neurons_);
  SignVector pattern(words_for(neurons_));
  ranks_.together([&] {
    for (std::size_t row = 0, rows = rows_in(batch.rows); row < rows; ++row) {
      unpack(std::span(batch.patterns).subspan(row * width, width), pattern);
      visit(pattern);
    }
  });
}

void RegionDetails::write(GraphWriter& writer, const RegionBatch& batch) {
  writer.write_regions(batch.rows, batch.patterns);
  if (witnesses_) {
    std::vector<double> points;
    for_each_pattern(batch, [&](SignView pattern) {
      points.resize(points.size() + domain_.inputs());
      witnesses_->find(pattern, std::span(points).last(domain_.inputs()));
    });
    writer.write_witnesses(batch.rows, points);
  }
  if (meter_) {
    write_measures(writer, batch);
  }
}

void RegionDetails::write_measures(GraphWriter& writer, const RegionBatch& batch) {
  std::vector<std::uint8_t> bounded;
  std::vector<double> radii;
  std::vector<double> centres;
  std::vector<double> norms;
  std::vector<double> volumes;
  for_each_pattern(batch, [&](SignView pattern) {
    const Measures measures = meter_->measure(pattern);
    bounded.push_back(measures.is_bounded ? 1 : 0);
    radii.push_back(measures.inradius);
    centres.insert(centres.end(), measures.centre.begin(), measures.centre.end());
    norms.push_back(measures.jacobian_norm);
    volumes.push_back(measures.volume.value_or(0));
  });
  writer.write_appendix("regions/bounded", batch.rows, bounded);
  writer.write_appendix("regions/inradius", batch.rows, radii);
  writer.write_appendix("regions/centre", batch.rows, centres);
  writer.write_appendix("regions/jacobian_norm", batch.rows, norms);
  if (has_volumes(domain_)) {
    writer.write_appendix("regions/volume", batch.rows, volumes);
  }
}

}  // namespace dualgraph
