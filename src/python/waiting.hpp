// A job runs on a thread of its own and never touches Python. The calling thread waits for it
// without the GIL, and wakes now and then to pass on its messages and to let Python handle signals.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>

#include "commands/invocation.hpp"
#include "python/arguments.hpp"

namespace dualgraph::python {

/// The listener's `progress` and `note` get lines of text. If they or a signal's handler raise, as
/// on Ctrl-C, the job is asked to stop. One that is slow to do so is left to end by itself, so it
/// must own all that it uses.
void wait_for(const commands::Command& command, const py::dict& given, const py::object& listener,
              std::function<void(const commands::Invocation&)> job);

/// The same, with the job's result.
template <class Job>
auto result_of(const commands::Command& command, const py::dict& given, const py::object& listener,
               Job job) {
  using Result = std::invoke_result_t<Job, const commands::Invocation&>;
  const auto result = std::make_shared<std::optional<Result>>();
  wait_for(command, given, listener,
           [result, job = std::move(job)](const commands::Invocation& run) mutable {
             result->emplace(job(run));
           });
  return std::move(*result).value();
}

}  // namespace dualgraph::python
