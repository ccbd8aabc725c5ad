#include "network/simplify.hpp"

#include <algorithm>
#include <iterator>

#include "core/overloaded.hpp"

namespace dualgraph {
namespace {

/// How often each node is read on the way to the output, which itself counts as read.
std::vector<std::size_t> count_readers(const std::vector<Node>& nodes) {
  std::vector<std::size_t> readers(nodes.size() - 1);
  readers.push_back(1);
  for (std::size_t node = nodes.size(); node-- > 0;) {
    for (const std::size_t source : nodes[node].sources()) {
      readers[source] += readers[node] > 0 ? 1 : 0;
    }
  }
  return readers;
}

bool is_identity(const LinearMap& map) {
  const auto* sparse = std::get_if<SparseMap>(&map);
  return sparse != nullptr && *sparse == SparseMap::diagonal(std::vector(sparse->columns, 1.0));
}

void absorb_sources(Node& node, std::vector<Node>& nodes, std::vector<std::size_t>& readers) {
  auto& affine = std::get<Affine>(node.operation);
  std::vector<Term> terms;
  for (Term& term : affine.terms) {
    auto* source = std::get_if<Affine>(&nodes[term.source].operation);
    if (!source || readers[term.source] != 1 || !source->divisors.empty() ||
        (has_bias(nodes[term.source]) && has_bias(node)) || !is_identity(term.map)) {
      terms.push_back(std::move(term));
      continue;
    }
    if (has_bias(nodes[term.source])) {
      affine.bias = std::move(source->bias);
    }
    std::ranges::move(source->terms, std::back_inserter(terms));
    readers[term.source] = 0;
  }
  affine.terms = std::move(terms);
}

void make_sparse_if_worthwhile(LinearMap& map) {
  constexpr std::size_t entries_for_each_weight = 8;
  const auto* dense = std::get_if<DenseMap>(&map);
  if (dense == nullptr) {
    return;
  }
  SparseMap sparse{.columns = dense->columns, .column_of = {}, .weights = {}};
  for (std::size_t row = 0; row < dense->rows; ++row) {
    for_each_in_row(*dense, row, [&](std::size_t column, std::size_t index) {
      if (dense->weights[index] != 0) {
        sparse.column_of.push_back(column);
        sparse.weights.push_back(dense->weights[index]);
      }
    });
    sparse.row_starts.push_back(sparse.weights.size());
    if (sparse.weights.size() * entries_for_each_weight > dense->weights.size()) {
      return;
    }
  }
  map = std::move(sparse);
}

}  // namespace

Network with_sparse_maps(const Network& network) {
  Network result(network.input_shape());
  for (Node node : network.nodes().subspan(1)) {
    if (auto* affine = std::get_if<Affine>(&node.operation)) {
      std::ranges::for_each(affine->terms, make_sparse_if_worthwhile, &Term::map);
    }
    result.add(std::move(node));
  }
  return result;
}

void renumber_sources(Node& node, const std::function<std::size_t(std::size_t)>& new_number) {
  std::visit(Overloaded{[](Input&) {},
                        [&](Affine& affine) {
                          for (Term& term : affine.terms) {
                            term.source = new_number(term.source);
                          }
                        },
                        [&](auto& unary) { unary.source = new_number(unary.source); }},
             node.operation);
}

void append_network(Network& network, const Network& next) {
  const std::size_t output = network.nodes().size() - 1;
  for (Node node : next.nodes().subspan(1)) {
    renumber_sources(node, [&](std::size_t source) { return source + output; });
    network.add(std::move(node));
  }
  network.set_dropped_ending(next.dropped_ending());
}

Network simplified(std::vector<Node> nodes) {
  std::vector<std::size_t> readers = count_readers(nodes);
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    if (std::holds_alternative<Affine>(nodes[node].operation) && readers[node] > 0) {
      absorb_sources(nodes[node], nodes, readers);
    }
  }
  Network network(nodes.front().shape);
  std::vector<std::size_t> numbers(nodes.size());
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    if (readers[node] > 0) {
      renumber_sources(nodes[node], [&](std::size_t source) { return numbers[source]; });
      numbers[node] = network.add(std::move(nodes[node]));
    }
  }
  return network;
}

}  // namespace dualgraph
