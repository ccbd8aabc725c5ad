// Regions come in file order, so what a rank has done is a set of ranges of patterns. Each rank
// appends its ranges and their regions to a log of its own, without any communication. A resumed
// job shares out the undamaged parts among its ranks and searches the gaps between them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graph/region_store.hpp"
#include "jobs/checkpoint/checkpoint_folder.hpp"
#include "jobs/checkpoint/checkpoint_lock.hpp"
#include "jobs/checkpoint/checkpoint_log.hpp"
#include "parallel/job.hpp"
#include "parallel/stopwatch.hpp"

namespace dualgraph {

class Checkpoint {
 public:
  struct Restored {
    std::uint64_t regions = 0;
    std::uint64_t edges = 0;
  };

  /// Collective. Makes the folder that `options` name, and removes what killed jobs left of their
  /// output. Throws InputError if the folder cannot be written, is another job's, is in use, or
  /// would take the output's place. `is_dealt_in_stages` is a shard's `ShardSplit::has_stages`.
  Checkpoint(const Job& job, const GraphOptions& options, const Problem& problem,
             bool is_dealt_in_stages = false);

  /// Collective, and before the search. Adds this rank's share of the saved regions to `store`,
  /// from which new regions are then saved, and tells the user how many there are. Without a store,
  /// only counts are kept.
  Restored restore(RegionStore* store);
  /// What is still to be searched of `prefixes`.
  [[nodiscard]] std::vector<Prefix> remaining(std::span<const Prefix> prefixes) const {
    return prefixes_outside(restored_ranges_, prefixes);
  }

  // These follow one rank's search. They throw Error if the disk is full.
  void begin_run(const Prefix& prefix);
  /// The region must have been added to the store already.
  void add(SignView pattern, std::size_t edges);
  void give_away(const Prefix& gift);
  void end_run();
  void save_if_due();
  void save();

  /// Collective, once the output is on the disk.
  void remove();

 private:
  struct SavedPart : LogReader::Entry {
    std::size_t log = 0;
  };

  template <class Failure, class Step>
  void attempt(const char* verb, const Step& step) const;
  void claim_folder(const std::optional<std::filesystem::path>& output);
  std::vector<SavedPart> find_parts(std::uint64_t& damaged) const;
  Restored take_share(std::span<const SavedPart> parts);
  void start_part(PatternBound begin);
  void end_part(PatternBound end);

  const Job& job_;
  const Team& ranks_ = job_.ranks();
  std::filesystem::path folder_;
  JobIdentity identity_;
  std::size_t neurons_;
  double interval_seconds_;
  std::vector<std::string> old_logs_;
  std::vector<PatternRange> restored_ranges_;
  std::optional<CheckpointLock> lock_;  ///< on rank 0
  std::optional<LogWriter> log_;
  RegionStore* store_ = nullptr;
  Stopwatch since_save_{ranks_};

  PartHeading part_;  ///< its range ends where the current run does
  Run stored_;        ///< where its regions start in the store
  std::size_t log_end_ = 0;
  SignVector last_region_;
};

}  // namespace dualgraph
