// What every operator goes through: all that a node has is either understood or refused by name.
#pragma once

#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {

/// Throws InputError.
Value result_of(const Call& call);

/// A value with the shape of the result, where nothing else of it matters. That lets operators pass
/// that are not piecewise linear.
Value stand_in_for(const Call& call);

}  // namespace dualgraph::onnx_io
