// Tables that feed one network must give each input the same column.
#pragma once

#include "io/data/stored_data.hpp"

namespace dualgraph {

/// Brings a table's columns into the order of `wanted` if they have its names, with a note. Other
/// names go by position, with a note. Throws InputError if a name and its position disagree.
void match_columns(StoredData& table, const ColumnNames& wanted);

}  // namespace dualgraph
