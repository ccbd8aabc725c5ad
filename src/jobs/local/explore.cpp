// The part of the dual graph around some points, by breadth-first search. Every rank knows the
// patterns, of which there is a limit; the linear programs and the edges are shared out.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "dualgraph/error.hpp"
#include "dualgraph/local_jobs.hpp"
#include "graph/edge_list.hpp"
#include "jobs/build/graph_schema.hpp"
#include "jobs/geometry/detail_writer.hpp"
#include "jobs/graphs/locate.hpp"
#include "parallel/delivery.hpp"
#include "parallel/for_each.hpp"
#include "parallel/stopwatch.hpp"
#include "region/measures/witness.hpp"
#include "region/region.hpp"

namespace dualgraph {
namespace {

struct Member {
  std::int32_t depth = 0;
  bool is_expanded = false;
  bool lacks_neighbour = false;
  RegionId id = 0;  ///< once all are known
};

using Members = std::map<SignVector, Member>;
using Place = Members::iterator;

class Neighbourhood {
 public:
  Neighbourhood(const Job& job, const Problem& problem, const ExploreOptions& options)
      : job_(job),
        problem_(problem),
        options_(options),
        neurons_(problem.network.bits()),
        region_(problem.network, problem.domain) {
    choose_details(header_, options);
    check_details(job, problem, header_);
    ranks_.together([&] { region_.prepare_facets(); });
  }

  void grow(const Points& points) {
    starts_ = locate_points(job_, problem_, domain_centre(problem_.domain), points);
    std::vector<Place> level = admit(starts_, 0);
    if (is_capped_) {
      throw InputError(fmt::format("the points lie in more regions than `max_regions` {}",
                                   options_.max_regions));
    }
    std::uint64_t depth = 0;
    for (; depth < options_.radius && !level.empty() && !is_capped_; ++depth) {
      level = expand(level, static_cast<std::int32_t>(depth + 1));
    }
    whole_radius_ = is_capped_ ? depth - 1 : options_.radius;
    if (whole_radius_ < options_.radius) {
      job_.note(fmt::format("stopped at `max_regions` {}: only the radius {} is whole",
                            options_.max_regions, whole_radius_));
    }
    join_rim(level);
  }

  ExploreResult write(ResultWriter& writer, const Points& points) {
    std::vector<Place> by_id;
    std::vector<std::uint8_t> rim;
    std::vector<std::int32_t> depths;
    for (auto place = members_.begin(); place != members_.end(); ++place) {
      Member& member = place->second;
      member.id = by_id.size();
      by_id.push_back(place);
      rim.push_back(!member.is_expanded || member.lacks_neighbour ? 1 : 0);
      depths.push_back(member.depth);
    }
    const Blocks blocks(ranks_, members_.size());
    const std::vector<Edge> edges = numbered_edges(blocks);
    header_.regions = members_.size();
    header_.edges = ranks_.sum(edges.size());
    std::vector<Word> own_patterns;
    for (const Place& place : std::span(by_id).subspan(blocks.own().first, blocks.own().count)) {
      own_patterns.insert(own_patterns.end(), place->first.begin(), place->first.end());
    }
    const PatternList patterns(own_patterns, words_for(neurons_));
    HeldDetails held(problem_, header_);
    held.complete(job_, patterns, {{blocks.own()}}, header_.regions);
    begin_graph(writer, problem_, header_, [&](Schema& root) {
      lay_out_details(root, problem_, header_, held.sizes());
      root.set_count("radius", whole_radius_);
      root.write("regions/rim", rim);
      root.write("regions/depth", depths);
      root.write("around/region", ids_of_starts());
      root.write("around/row", points.rows());
    });
    write_members(writer, patterns, blocks.own().first, held);
    write_edges(writer, edges, by_id);
    return {header_.regions, header_.edges, static_cast<std::uint64_t>(std::ranges::count(rim, 1)),
            whole_radius_, writer.commit()};
  }

 private:
  /// The progress of a stage that is not the last. The next level may be a hundred times as large,
  /// or may not exist, so the time left is unknown. All levels are counted together, since each may
  /// be brief.
  [[nodiscard]] ProgressReport expansion_of(std::string_view part) const {
    return {"expanded", "regions", searched_, watch_.seconds(), 0, part};
  }

  /// Adds the new ones of these patterns. If not all fit, the first in file order do.
  std::vector<Place> admit(SignView patterns, std::int32_t depth) {
    std::set<SignVector> fresh;
    for (const std::size_t words = words_for(neurons_); !patterns.empty();
         patterns = patterns.subspan(words)) {
      fresh.emplace(patterns.begin(), patterns.begin() + words);
    }
    std::vector<Place> level;
    for (const SignVector& pattern : fresh) {
      is_capped_ = members_.size() == options_.max_regions;
      if (!is_capped_) {
        level.push_back(members_.emplace(pattern, Member{depth}).first);
      }
    }
    return level;
  }

  /// Keeps only the first new patterns, so that a level far above the limit is never held whole.
  std::vector<Place> expand(std::span<const Place> level, std::int32_t depth) {
    const std::size_t room = options_.max_regions - members_.size();
    std::set<SignVector> fresh;
    std::vector<std::pair<std::size_t, Neighbours>> found;
    const std::string name = fmt::format("level {} of at most {}", depth, options_.radius);
    if (has_large_regions(problem_.network, problem_.domain)) {
      job_.announce("finding the facets of a large region");
    }
    for_each_stolen(job_, {0, level.size()}, expansion_of(name), [&](std::uint64_t row) {
      region_.move_to(level[row]->first);
      Neighbours& neighbours = found.emplace_back(row, Neighbours()).second;
      for (const SignVector& neighbour : region_.neighbours()) {
        neighbours.add(level[row]->first, neighbour);
        if (!members_.contains(neighbour) && fresh.insert(neighbour).second &&
            fresh.size() - 1 > room) {
          fresh.erase(std::prev(fresh.end()));
        }
      }
    });
    std::vector<Word> words;
    for (const SignVector& pattern : fresh) {
      words.insert(words.end(), pattern.begin(), pattern.end());
    }
    std::vector<Place> next = admit(ranks_.concatenate<Word>(words).items, depth);
    std::vector<std::size_t> lacking;
    for (const auto& [row, neighbours] : found) {
      bool is_whole = true;
      neighbours.for_each(level[row]->first, [&, place = level[row]](const SignVector& neighbour) {
        is_whole = join_if_member(place, neighbour) && is_whole;
      });
      if (!is_whole) {
        lacking.push_back(row);
      }
    }
    for (const std::size_t row : ranks_.concatenate<std::size_t>(lacking).items) {
      level[row]->second.lacks_neighbour = true;
    }
    for (const Place& place : level) {
      place->second.is_expanded = true;
    }
    searched_ += level.size();
    return next;
  }

  /// The last level is the largest, and most of its regions can be seen to touch no other.
  void join_rim(std::span<const Place> level) {
    const ProgressReport stage = header_.has_details()
                                     ? expansion_of("the rim")
                                     : ProgressReport{"joined", "regions of the rim"};
    for_each_stolen(job_, {0, level.size()}, stage, [&](std::uint64_t row) {
      const SignVector& pattern = level[row]->first;
      // An expanded region has found its edges already. An edge between two others is found by the
      // one with the lower pattern.
      const auto is_later_on_rim = [&](const SignVector& other) {
        const auto member = members_.find(other);
        return member != members_.end() && !member->second.is_expanded && pattern < other;
      };
      if (level.size() > 1) {
        for (const SignVector& neighbour : region_.move_to(pattern).neighbours(is_later_on_rim)) {
          join_if_member(level[row], neighbour);
        }
      }
    });
  }

  bool join_if_member(Place place, const SignVector& neighbour) {
    const auto other = members_.find(neighbour);
    if (other != members_.end()) {
      own_edges_.emplace_back(place, other);
    }
    return other != members_.end();
  }

  [[nodiscard]] std::vector<Edge> numbered_edges(const Blocks& blocks) const {
    std::vector<Edge> edges;
    edges.reserve(own_edges_.size());
    for (const auto& [one, other] : own_edges_) {
      edges.push_back({one->second.id, other->second.id});
    }
    return sort_edges(ranks_, blocks, std::move(edges));
  }

  [[nodiscard]] std::vector<RegionId> ids_of_starts() const {
    std::vector<RegionId> ids;
    const auto words = static_cast<std::ptrdiff_t>(words_for(neurons_));
    for (auto start = starts_.begin(); start != starts_.end(); start += words) {
      ids.push_back(members_.at({start, start + words}).id);
    }
    return ids;
  }

  /// In rounds, since a region's details may be large.
  void write_members(ResultWriter& writer, PatternList own, RegionId first,
                     HeldDetails& held) const {
    DetailWriter details(ranks_, writer, problem_, header_, held);
    const std::size_t step = 1 + DistributedGraph::default_round_bytes / (1 + details.row_bytes());
    const Advance advance = job_.watch({"writing", "regions"}, header_.regions, ranks_.size());
    for (std::size_t done = 0; ranks_.max(own.size() - done) > 0;) {
      RegionBatch batch{{{first + done, std::min(step, own.size() - done)}}, {}};
      for (const std::size_t end = done + batch.rows.front().count; done < end; ++done) {
        append_packed(own[done], neurons_, batch.patterns);
      }
      writer.write("regions/nsv", batch.rows, batch.patterns);
      details.write(batch, advance);
    }
  }

  void write_edges(ResultWriter& writer, std::span<const Edge> edges,
                   std::span<const Place> by_id) const {
    std::vector<RegionId> pairs;
    std::vector<std::int32_t> neurons;
    for (const auto [lower, higher] : edges) {
      pairs.insert(pairs.end(), {lower, higher});
      neurons.push_back(
          static_cast<std::int32_t>(first_difference(by_id[lower]->first, by_id[higher]->first)));
    }
    const RowRange rows = place_rows(ranks_, edges.size());
    writer.write("edges/pairs", rows, pairs);
    writer.write("edges/neuron", rows, neurons);
  }

  const Job& job_;
  const Team& ranks_ = job_.ranks();
  const Problem& problem_;
  const ExploreOptions& options_;
  std::size_t neurons_;
  GraphHeader header_{.complete = false, .has_rim = true, .metric = options_.metric};
  Region region_;
  std::vector<Word> starts_;
  Members members_;
  std::vector<std::pair<Place, Place>> own_edges_;
  Stopwatch watch_{ranks_};
  std::uint64_t searched_ = 0;  ///< the regions of the levels that have been expanded
  bool is_capped_ = false;
  std::uint64_t whole_radius_ = 0;
};

}  // namespace

ExploreResult explore(const Problem& problem, const Points& around, const ExploreOptions& options,
                      const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  if (around.size() == 0) {
    throw InputError("`around` has no points");
  }
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, files_of(problem, around));
    Neighbourhood neighbourhood(job, problem, options);
    neighbourhood.grow(around);
    return neighbourhood.write(writer, around);
  });
}

}  // namespace dualgraph
