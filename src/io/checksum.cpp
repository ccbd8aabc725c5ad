#include "io/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include "core/overloaded.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"

namespace dualgraph {
namespace {

void add_term(Checksum& sum, const Term& term) {
  sum.add(term.source).add(term.map.index()).add_all(weights_of(term.map));
  if (const auto* map = std::get_if<SparseMap>(&term.map)) {
    sum.add_all(map->row_starts).add_all(map->column_of);
  }
  if (const auto* map = std::get_if<Convolution>(&term.map)) {
    sum.add(map->input_channels).add(map->groups).add(map->input).add(map->output);
    sum.add(map->kernel).add(map->stride).add(map->dilation).add(map->padding_before);
  }
}

}  // namespace

std::uint32_t crc32_of(std::span<const std::byte> bytes, std::uint32_t before) {
  // libdeflate is about four times as fast as zlib. Given a null pointer, it starts again.
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

std::uint32_t share_of_crc32(std::span<const std::byte> piece, std::uint64_t bytes_after) {
  return crc32_combine(crc32_of(piece), 0, static_cast<z_off_t>(bytes_after));
}

Checksum& Checksum::add_bytes(std::span<const std::byte> bytes) {
  value_ = crc32_of(bytes, value_);
  return *this;
}

std::uint32_t checksum_of(const Network& network) {
  Checksum sum;
  for (const Node& node : network.nodes()) {
    sum.add(node.size()).add(node.operation.index()).add_all(node.sources());
    std::visit(Overloaded{[](const Input&) {},
                          [&](const Affine& affine) {
                            for (const Term& term : affine.terms) {
                              add_term(sum, term);
                            }
                            sum.add_all(affine.bias).add_all(affine.divisors);
                          },
                          [&](const Rectifier& rectifier) { sum.add_all(rectifier.slopes); },
                          [&](const MaxPool& pool) {
                            sum.add_all(pool.window_starts).add_all(pool.members);
                          }},
               node.operation);
  }
  return sum.value();
}

std::uint32_t checksum_of(const Domain& domain) {
  Checksum sum;
  sum.add_all(domain.lower).add_all(domain.upper);
  for (const HalfSpace& half : domain.half_spaces) {
    sum.add_all(half.normal).add(half.offset);
  }
  return sum.value();
}

}  // namespace dualgraph
