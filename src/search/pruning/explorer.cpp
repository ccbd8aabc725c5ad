#include "search/pruning/explorer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "region/measures/witness.hpp"
#include "search/size_bounds.hpp"

namespace dualgraph {
namespace {

// In about microseconds.
constexpr std::uint64_t cost_of_examining = 400;
constexpr std::uint64_t cost_of_new_search = 500;
constexpr std::uint64_t least_budget = 8192;  ///< of an enumeration
constexpr std::uint64_t work_between_polls = 32;

/// Is thrown through a long step of a question when time is up.
struct TimeUp : std::exception {};

/// With a neuron for each output, which is active where that is above its threshold.
Network with_conditions(Network network, std::vector<double> thresholds) {
  if (!thresholds.empty()) {
    const std::size_t count = thresholds.size();
    std::ranges::transform(thresholds, thresholds.begin(), std::negate());
    const Term outputs{network.nodes().size() - 1, SparseMap::diagonal(std::vector(count, 1.0))};
    network.add({"excess", {count}, Affine{{outputs}, std::move(thresholds), {}}});
    network.add_rectifier("conditions");
  }
  return network;
}

}  // namespace

Explorer::Explorer(Question& question, Poll poll)
    : question_(question),
      traits_(question.traits()),
      poll_(std::move(poll)),
      hidden_(question.network().bits()),
      alternatives_(question.alternatives()),
      relaxation_(question),
      region_(words_for(hidden_)) {
  traits_.relaxes &= std::ranges::none_of(alternatives_, &Alternative::empty);
  question.poll = [this] {
    if (poll_(0)) {
      throw TimeUp();
    }
  };
}

Finding Explorer::first_finding() {
  done_ = {};
  for (std::size_t tried = 0; !done_.best.exists() && !is_late_; ++tried) {
    const std::optional<std::vector<double>> point = question_.first_point(tried);
    if (!point) {
      break;
    }
    probe(*point);
  }
  return std::move(done_.best);
}

Exploration Explorer::explore(Subproblem subproblem, Finding best, std::uint64_t budget) {
  done_ = {std::move(best), {std::move(subproblem)}};
  budget_ = budget;
  polled_work_ = 0;
  is_late_ = false;
  examined_.clear();
  while (!done_.rest.empty() && done_.work < budget && !is_late_) {
    Subproblem next = std::move(done_.rest.back());
    done_.rest.pop_back();
    if (!matters(next.summary.bound) || !move_to_box(next)) {
      continue;
    }
    if (next.summary.is_enumerated) {
      enumerate(std::move(next));
    } else {
      explore_box(std::move(next));
    }
  }
  return std::move(done_);
}

/// Counts a box or a cell, and says whether there is time for more.
bool Explorer::count_work(std::uint64_t work) {
  ++visited_;
  done_.work += work;
  if (done_.work >= polled_work_ + work_between_polls) {
    polled_work_ = done_.work;
    is_late_ |= poll_(std::exchange(visited_, 0));
  }
  return !is_late_;
}

/// Returns false if the box has no interior. Others then hold all its points that matter.
bool Explorer::move_to_box(const Subproblem& subproblem) {
  const Domain& domain = question_.domain();
  box_ = domain;
  for (std::size_t input = 0; input < subproblem.box.size(); ++input) {
    box_.lower[input] = subproblem.box[input].lower;
    box_.upper[input] = subproblem.box[input].upper;
  }
  question_.narrow(box_, done_.best);
  return std::ranges::all_of(
             domain.varying_inputs(),
             [&](std::size_t input) { return box_.lower[input] < box_.upper[input]; }) &&
         has_interior(box_);
}

/// A guess at the time to enumerate a subproblem, relative to that of a few relaxations. It scales
/// down the bound on the cells, which overshoots more the more dimensions there are.
double Explorer::relative_size(const Subproblem::Summary& summary) const {
  constexpr double cells_worth_enumerating = 3000;
  constexpr double factor_for_each_dimension = 1.3;
  const std::size_t dimension = box_.dimension();
  return most_cells(std::min<std::uint64_t>(summary.unstable, hidden_), dimension) /
         (cells_worth_enumerating * std::pow(factor_for_each_dimension, dimension));
}

bool Explorer::can_relax() const {
  return traits_.relaxes && has_finite_box(box_);
}

/// Tightens the summary, and tries a point. Returns false if no bounds can be had.
bool Explorer::relax(Subproblem::Summary& summary, const LinearBounds::Cell& cell,
                     std::size_t steps) {
  std::vector<double> thresholds = question_.thresholds(done_.best);
  thresholds.resize(question_.network().outputs(), std::numeric_limits<double>::lowest());
  const std::optional<double> highest = relaxation_.highest_level(box_, cell, thresholds);
  if (!highest) {
    return false;
  }
  const std::size_t unstable = relaxation_.unstable();
  done_.work += (32 + unstable * unstable / 32) * (cell.walls.empty() ? 1 : 4);
  if (*highest == -lp::infinity) {
    summary.bound = -lp::infinity;
    return true;
  }
  summary.bound = std::min(summary.bound, question_.bound_on_box(box_, *highest));
  summary.unstable = std::min<std::uint64_t>(summary.unstable, unstable);
  summary.priority = traits_.takes_any ? summary.priority : summary.bound;
  if (traits_.bisects && steps > 0) {
    const Relaxation::Sample sample = relaxation_.best_sample(box_, steps);
    summary.priority = traits_.takes_any ? sample.level : summary.priority;
    if (question_.guess_score(sample.point, sample.level) > done_.best.upper &&
        is_well_inside(sample.point, question_.domain())) {
      probe(sample.point);
    }
  }
  return true;
}

void Explorer::probe(std::span<const double> point) {
  if (!locator_) {
    locator_.emplace(question_.network(), question_.domain(), domain_centre(question_.domain()));
  }
  locator_->locate(point, region_);
  merge_answer([&] { return question_.probe(point, region_, *locator_, done_.best); });
}

/// Merges the question's answer, unless time runs out first.
void Explorer::merge_answer(const std::function<Finding()>& ask) {
  try {
    const Finding found = matters(lp::infinity) ? ask() : Finding();
    done_.work += found.exists() ? cost_of_examining : traits_.cell_cost;
    done_.best.merge(found);
  } catch (const TimeUp&) {
    is_late_ = true;
  }
}

// A half has about half the cells of its box only if the hyperplanes far outnumber the dimensions,
// and do not meet in one place. Halving ends once it has multiplied the cells too far.
bool Explorer::is_worth_halving(Subproblem& subproblem) const {
  constexpr std::size_t most_dimensions = 16;
  constexpr std::size_t neurons_for_each_dimension = 4;
  constexpr double most_growth = 64;
  Subproblem::Summary& summary = subproblem.summary;
  const double total_size = relative_size(summary) / subproblem.prefix.share;
  summary.least_total_size = std::min(summary.least_total_size, total_size);
  return traits_.bisects && box_.dimension() <= most_dimensions && relative_size(summary) > 1 &&
         summary.unstable > neurons_for_each_dimension * box_.dimension() &&
         total_size <= most_growth * summary.least_total_size;
}

/// Prunes a box, halves it, or marks it to be enumerated.
void Explorer::explore_box(Subproblem subproblem) {
  constexpr double steps_in_domain = 48;
  Subproblem::Summary& summary = subproblem.summary;
  summary.bound = std::min(summary.bound, question_.bound_on_box(box_, lp::infinity));
  const auto steps =
      static_cast<std::size_t>(1 + steps_in_domain * std::sqrt(subproblem.prefix.share));
  const bool has_bounds = can_relax() && relax(summary, {}, steps);
  count_work(1);
  if (!matters(summary.bound)) {
    return;
  }
  if (has_bounds && is_worth_halving(subproblem)) {
    const std::size_t input = box_.varying_inputs()[relaxation_.loosest_axis()];
    const double middle = std::midpoint(box_.lower[input], box_.upper[input]);
    if (box_.lower[input] < middle && middle < box_.upper[input]) {
      subproblem.prefix.share /= 2;
      subproblem.box.resize(box_.inputs());
      std::ranges::transform(box_.lower, box_.upper, subproblem.box.begin(),
                             [](double lower, double upper) { return lp::Bounds{lower, upper}; });
      done_.rest.emplace_back(subproblem).box[input].lower = middle;
      done_.rest.emplace_back(subproblem).box[input].upper = middle;
      return;
    }
  }
  summary.is_enumerated = true;
  done_.rest.push_back(std::move(subproblem));
}

void Explorer::prepare_search() {
  std::vector<double> thresholds = question_.thresholds(done_.best);
  if (search_ && box_ == searched_box_ && thresholds == searched_thresholds_) {
    return;
  }
  search_.reset();
  if (!searched_network_ || thresholds != searched_thresholds_) {
    searched_network_ = with_conditions(question_.network(), thresholds);
  }
  searched_box_ = box_;
  searched_thresholds_ = std::move(thresholds);
  search_ = make_search(*searched_network_, searched_box_, needs());
}

void Explorer::enumerate(Subproblem subproblem) {
  budget_ = std::max(budget_, least_budget);
  // The cost counts even if a search can be reused, since that depends on what this rank did
  // before.
  done_.work += cost_of_new_search;
  prepare_search();
  running_ = std::move(subproblem);
  running_.prefix.signs.resize(words_for(searched_network_->bits()));
  path_.clear();
  path_signs_ = running_.prefix.signs;
  cuts_in_region_ = 0;
  question_.begin_run();
  if (!search_->run(running_.prefix, *this)) {
    done_.rest.push_back(running_);
  }
}

/// Moves the subtrees that the search has not started to the remaining subproblems, so that the run
/// ends with its current path.
void Explorer::hand_back_forks() {
  while (std::optional<Prefix> prefix = search_->give_away()) {
    const auto below = std::ranges::lower_bound(path_, prefix->length, {}, &Ancestor::decided);
    prefix->signs.resize(words_for(hidden_));
    done_.rest.push_back({below == path_.begin() ? running_.summary : std::prev(below)->summary,
                          std::move(*prefix), running_.box});
  }
}

Next Explorer::enter(CellView& cell) {
  const std::size_t decided = cell.decided();
  if (decided >= hidden_) {
    return check_conditions(cell);
  }
  cuts_in_region_ = 0;
  if (decided < running_.prefix.length) {
    return Next::proceed;
  }
  // Only the cells around this one stay on the path.
  const std::size_t shared = first_difference(path_signs_, cell.pattern());
  while (!path_.empty() && (path_.back().decided >= decided || path_.back().decided > shared)) {
    path_.pop_back();
  }
  std::ranges::copy(cell.pattern(), path_signs_.begin());
  if (done_.work >= budget_) {
    hand_back_forks();
  }
  Ancestor own{decided, path_.empty() ? running_.summary : path_.back().summary, {}};
  Subproblem::Summary& summary = own.summary;
  try {
    summary.bound = std::min(summary.bound, question_.bound_on_cell(cell, done_.best));
  } catch (const TimeUp&) {
    is_late_ = true;
  }
  summary.priority = traits_.takes_any ? summary.priority : summary.bound;
  if (matters(summary.bound) && relative_size(summary) > 1 && can_relax()) {
    const auto known = path_.empty() ? std::span<lp::Bounds>() : path_.back().ranges;
    if (relax(summary, {cell.pattern(), decided, cell.walls(), known}, 0)) {
      own.ranges.assign(relaxation_.ranges().begin(), relaxation_.ranges().end());
    } else {
      summary.unstable = 0;  // The cells within it would try in vain too.
    }
  }
  // The first cell holds all of the run, which is handed back if time runs out.
  if (cell.share() == running_.prefix.share && cell.share() > 0) {
    running_.summary.bound = summary.bound;
  }
  if (!count_work(1 + traits_.cell_cost)) {
    return Next::stop;
  }
  if (!matters(summary.bound)) {
    return Next::prune;
  }
  path_.push_back(std::move(own));
  return Next::proceed;
}

Next Explorer::leaf(Region& region) {
  return check_conditions(region) == Next::stop ? Next::stop : Next::proceed;
}

/// For a cell in which only conditions are still open.
Next Explorer::check_conditions(const CellView& cell) {
  // Many alternatives could cut one region into very many cells.
  constexpr std::size_t most_cuts = 64;
  if (!count_work(1)) {
    return Next::stop;
  }
  const auto is_decided = [&](std::uint32_t output) { return hidden_ + output < cell.decided(); };
  const auto has_failed = [&](std::uint32_t output) {
    return is_decided(output) && !is_active(cell.pattern(), hidden_ + output);
  };
  bool may_hold = false;
  bool holds = searched_thresholds_.empty();
  for (const Alternative& alternative : alternatives_) {
    if (std::ranges::none_of(alternative, has_failed)) {
      may_hold = true;
      holds |= std::ranges::all_of(alternative, is_decided);
    }
  }
  if (!may_hold) {
    return Next::prune;
  }
  std::copy_n(cell.pattern().begin(), region_.size(), region_.begin());
  clear_from(region_, hidden_);
  if (region_ != examined_ && (holds || ++cuts_in_region_ > most_cuts)) {
    examined_ = region_;
    merge_answer([&] { return question_.examine(region_, done_.best); });
  }
  if (is_late_) {
    return Next::stop;
  }
  return region_ == examined_ ? Next::prune : Next::proceed;
}

}  // namespace dualgraph
