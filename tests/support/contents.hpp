#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "dualgraph/datasets.hpp"

namespace dualgraph::testing {

using Contents = std::map<std::string, std::string>;

/// Every dataset's shape and bytes, so that NaN equals NaN.
inline Contents contents_of(const Datasets& datasets) {
  Contents contents;
  for (const std::string& path : datasets.dataset_paths()) {
    const std::vector<double> values = datasets[path].read<double>();
    contents[path + ::testing::PrintToString(datasets[path].shape())].assign(
        reinterpret_cast<const char*>(values.data()), sizeof(double) * values.size());
  }
  return contents;
}

}  // namespace dualgraph::testing
