#pragma once

#include <string>

#include "dualgraph/error.hpp"

namespace dualgraph::testing {

/// "done", or the kind and the message of the exception.
template <class Step>
std::string outcome_of(const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    return std::string("bad input: ") + error.what();
  } catch (const Error& error) {
    return std::string("failed: ") + error.what();
  }
  return "done";
}

}  // namespace dualgraph::testing
