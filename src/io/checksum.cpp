#include "io/checksum.hpp"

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

Checksum& Checksum::add_bytes(std::span<const std::byte> bytes) {
  // Given a null pointer, zlib starts again.
  if (!bytes.empty()) {
    value_ = crc32_z(value_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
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
