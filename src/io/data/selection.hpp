#pragma once

#include <cstdint>
#include <vector>

#include "io/data/stored_data.hpp"

namespace dualgraph {

struct ChosenRows {
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> labels;  ///< of those rows, renumbered; empty if there are none
  std::size_t of_other_classes = 0;  ///< the rows that the option `classes` left out
};

/// Applies the options `classes`, `per_class` and `rows`, in this order. Labels that turn out to be
/// no classes are dropped from `data` with a note. Throws InputError.
ChosenRows choose_rows(StoredData& data, const DataOptions& options);

}  // namespace dualgraph
