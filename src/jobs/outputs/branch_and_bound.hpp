// The branch-and-bound on a team. It goes in rounds. Each takes the subproblems of the highest
// priority, which the ranks steal from each other, and explores each for a counted amount of work.
// All ranks then learn all that was found. Neither the rounds nor the counts depend on the team, so
// no result does, unless time runs out.
#pragma once

#include <functional>
#include <optional>

#include "parallel/job.hpp"
#include "search/pruning/question.hpp"

namespace dualgraph {

struct Conclusion {
  Finding best;
  double bound = lp::infinity;  ///< no input scores more
  bool is_complete = false;
};

struct Questions {
  std::size_t count = 1;
  /// Makes the question of that number, which must last until the next call.
  std::function<Question&(std::size_t)> ask;
  std::string_view noun = {};  ///< for the progress of several, such as "points"
  bool needs_one = false;      ///< skip all questions after the first that has a finding
};

/// Collective. If there are many questions, each goes to one rank. If there are few, all ranks work
/// on each. With a time limit, the questions take turns.
std::vector<Conclusion> answer(const Job& job, const Questions& questions,
                               std::optional<double> time_limit);

}  // namespace dualgraph
