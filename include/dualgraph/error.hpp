#pragma once

#include <stdexcept>

namespace dualgraph {

/// A job failed. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A job was refused because of what the user gave it.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace dualgraph
