#include "jobs/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dualgraph/error.hpp"
#include "network/network.hpp"

namespace dualgraph {
namespace {

/// Small enough to read in one piece and to deal evenly.
constexpr std::size_t most_part_bytes = std::size_t{1} << 20;

}  // namespace

template <class Failure, class Step>
void Checkpoint::attempt(const char* verb, const Step& step) const {
  try {
    step();
  } catch (const std::runtime_error& error) {
    throw Failure(
        fmt::format("cannot {} the checkpoint {}: {}", verb, folder_.string(), error.what()));
  }
}

Checkpoint::Checkpoint(const Job& job, const GraphOptions& options, const Problem& problem,
                       bool is_dealt_in_stages)
    : job_(job),
      folder_(options.checkpoint.value()),
      identity_(identity_of(options, problem, is_dealt_in_stages)),
      neurons_(problem.network.bits()),
      interval_seconds_(options.checkpoint_interval),
      last_region_(words_for(neurons_)) {
  std::string names;
  attempt<InputError>("use", [&] {
    ranks_.together([&] {
      if (ranks_.is_root()) {
        claim_folder(options.count_only ? std::nullopt : options.store.file);
        for (const std::string& name : list_logs(folder_, identity_)) {
          names += name + '/';
        }
      }
    });
    ranks_.together([&] { log_.emplace(folder_ / new_log_name(identity_)); });
    ranks_.together([&] {
      if (ranks_.is_root()) {
        // A synced log is of no use without its name and that of its folder.
        sync_folder(folder_);
        sync_folder(folder_ / "..");
      }
    });
  });
  ranks_.broadcast(names);
  for (const std::string_view name : split(names, '/')) {
    if (!name.empty()) {
      old_logs_.emplace_back(name);
    }
  }
}

void Checkpoint::claim_folder(const std::optional<std::filesystem::path>& output) {
  const auto target = output ? std::optional(resolve_output(*output, {})) : std::nullopt;
  if (target) {
    check_apart(folder_, *target);
  }
  if (std::error_code error; !create_directories(folder_, error) && error) {
    throw Error(error.message());
  }
  list_logs(folder_, identity_);  // Another job's folder is refused before its lock is touched.
  lock_.emplace(folder_);
  if (target) {
    remove_abandoned_files(*target, lock_->killed_holder());
  }
}

/// The undamaged parts of all logs, ascending. Parts overlap only if two jobs ran at once, on a
/// file system without locks.
std::vector<Checkpoint::SavedPart> Checkpoint::find_parts(std::uint64_t& damaged) const {
  std::vector<Word> own;
  ranks_.together([&] {
    for (std::size_t log = ranks_.rank(); log < old_logs_.size(); log += ranks_.size()) {
      const LogReader reader(folder_ / old_logs_[log]);
      for (const auto& [heading, offset] : reader.scan(words_for(neurons_), damaged)) {
        own.insert(own.end(), {log, offset});
        heading.append_to(own);
      }
    }
  });
  const Parcels<Word> all = ranks_.concatenate<Word>(own);
  const std::size_t size = PartHeading::size_for(words_for(neurons_));
  std::vector<SavedPart> parts;
  for (SignView rest = all.items; !rest.empty(); rest = rest.subspan(2 + size)) {
    parts.push_back({{PartHeading::from_words(rest.subspan(2, size)), rest[1]}, rest[0]});
  }
  std::ranges::sort(parts, [](const SavedPart& left, const SavedPart& right) {
    return left.heading.range.begin < right.heading.range.begin;
  });
  std::vector<SavedPart> disjoint;
  for (SavedPart& part : parts) {
    if (disjoint.empty() || disjoint.back().heading.range.end <= part.heading.range.begin) {
      disjoint.push_back(std::move(part));
    }
  }
  return disjoint;
}

/// Each rank takes consecutive parts, with about as many regions as the others.
Checkpoint::Restored Checkpoint::take_share(std::span<const SavedPart> parts) {
  std::uint64_t total = 0;
  for (const SavedPart& part : parts) {
    total += part.heading.regions;
    restored_ranges_.push_back(part.heading.range);
  }
  const std::uint64_t regions_per_rank = total / ranks_.size() + 1;
  Restored own;
  PartContents contents;
  for (std::uint64_t before = 0; const SavedPart& part : parts) {
    if (part.heading.regions > 0 && static_cast<int>(before / regions_per_rank) == ranks_.rank()) {
      own.regions += part.heading.regions;
      own.edges += part.heading.edges;
      if (store_ != nullptr) {
        if (!LogReader(folder_ / old_logs_[part.log]).read(part, contents)) {
          throw Error("it changed while it was read");
        }
        store_->add_run(contents.patterns, contents.neighbours, part.heading.edges);
      }
    }
    before += part.heading.regions;
  }
  return own;
}

Checkpoint::Restored Checkpoint::restore(RegionStore* store) {
  store_ = store;
  Restored own;
  std::uint64_t own_damaged = 0;
  attempt<Error>("read", [&] {
    const std::vector<SavedPart> parts = find_parts(own_damaged);
    own = ranks_.together([&] { return take_share(parts); });
  });
  const std::uint64_t regions = ranks_.sum(own.regions);
  const std::uint64_t damaged = ranks_.sum(own_damaged);
  if (regions + damaged > 0) {
    job_.note(fmt::format(
        "resuming with {} saved regions{}", regions,
        damaged == 0 ? "" : fmt::format("; damaged or cut-off parts are redone: {}", damaged)));
  }
  return own;
}

void Checkpoint::begin_run(const Prefix& prefix) {
  part_.range = range_of(prefix.signs, prefix.length);
  start_part(part_.range.begin);
}

void Checkpoint::add(SignView pattern, std::size_t edges) {
  ++part_.regions;
  part_.edges += edges;
  std::ranges::copy(pattern, last_region_.begin());
  if (store_ != nullptr) {
    log_end_ = store_->log().size();
    if (part_.regions * pattern.size_bytes() + log_end_ - stored_.log_offset >= most_part_bytes) {
      end_part(range_of(last_region_, neurons_).end);
    }
  }
}

void Checkpoint::give_away(const Prefix& gift) {
  const PatternRange given = range_of(gift.signs, gift.length);
  // The prefix that is given away holds the run's last regions, so the range behind it is logged as
  // empty.
  if (given.end < part_.range.end) {
    const PartHeading behind{.range = {given.end, part_.range.end}};
    attempt<Error>("write", [&] { log_->append(behind, {}, {}); });
  }
  part_.range.end = given.begin;
}

void Checkpoint::end_run() {
  if (part_.range.begin < part_.range.end) {
    end_part(part_.range.end);
  }
}

void Checkpoint::save_if_due() {
  if (since_save_.seconds() >= interval_seconds_) {
    save();
  }
}

void Checkpoint::save() {
  if (part_.regions > 0) {
    end_part(range_of(last_region_, neurons_).end);
  }
  attempt<Error>("write", [&] { log_->sync(); });
  since_save_.lap();
}

void Checkpoint::start_part(PatternBound begin) {
  part_.range.begin = std::move(begin);
  part_.regions = part_.edges = 0;
  if (store_ != nullptr) {
    log_end_ = store_->log().size();
    stored_ = {.first_index = store_->size(), .log_offset = log_end_};
  }
}

void Checkpoint::end_part(PatternBound end) {
  PartHeading heading = part_;
  heading.range.end = end;
  SignView patterns;
  std::span<const std::uint8_t> neighbours;
  if (store_ != nullptr) {
    patterns = store_->pattern_words(stored_.first_index, part_.regions);
    neighbours = store_->log().bytes().first(log_end_).subspan(stored_.log_offset);
  }
  attempt<Error>("write", [&] { log_->append(std::move(heading), patterns, neighbours); });
  start_part(std::move(end));
}

void Checkpoint::remove() {
  ranks_.together([&] { log_.reset(); });
  ranks_.together([&] {
    if (ranks_.is_root()) {
      remove_logs(folder_, identity_);
    }
  });
}

}  // namespace dualgraph
