#include "analysis/classified.hpp"

#include "parallel/communicator.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph {

std::uint64_t Classified::correct_points() const {
  std::uint64_t count = 0;
  for (std::size_t point = 0; point < size(); ++point) {
    count += is_correct(point) ? 1 : 0;
  }
  return count;
}

Classified classify(const Communicator& ranks, const Network& network, const DataSet& data) {
  Classified result;
  Evaluation own = ranks.together([&] {
    result.labels = data.labels(classes_of(network));
    return evaluate(network, own_rows(ranks, data.size()),
                    std::bind_front(&DataSet::copy_point, &data));
  });
  result.predicted = ranks.concatenate<std::int32_t>(own.predicted).items;
  result.own_patterns = std::move(own.patterns);
  return result;
}

ClassSearch generalization_search(const Classified& train, const Classified& test) {
  ClassSearch search;
  for (std::size_t point = 0; point < train.size(); ++point) {
    search.classes.push_back(train.is_correct(point) ? train.labels[point] : no_class);
  }
  for (std::size_t point = 0; point < test.size(); ++point) {
    search.queries.push_back({point, test.labels[point]});
  }
  for (std::size_t point = 0; point < test.size(); ++point) {
    if (!test.is_correct(point)) {
      search.queries.push_back({point, test.predicted[point]});
    }
  }
  return search;
}

}  // namespace dualgraph
