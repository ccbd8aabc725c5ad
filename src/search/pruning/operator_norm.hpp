// Proved bounds on the norm of a matrix whose entries are intervals. The 1-norm and the maximum
// norm are sums of sizes. The 2-norm comes from squaring the Gram matrix again and again.
#pragma once

#include <optional>

#include "dualgraph/output_jobs.hpp"
#include "lp/rounded_rows.hpp"
#include "lp/standard_form.hpp"

namespace dualgraph {

/// Encloses the operator norm of any matrix within these rows, whose column 0 is left out. With
/// `enough`, it may stop once it is plain whether the upper end is above that.
lp::Bounds operator_norm(const RoundedRows& rows, std::size_t columns, Norm norm,
                         std::optional<double> enough = std::nullopt);

}  // namespace dualgraph
