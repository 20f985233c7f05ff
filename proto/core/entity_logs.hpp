#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

// What a watched run remembers of its entities, in bounded memory. A host keeps these, or else the
// coordinator does for it. `Contents` holds an entity's attributes.
namespace aggsim {

// Of one aggregate, a view shows so many entities and so many of the latest moves.
inline constexpr std::size_t most_residents_shown = 200;
inline constexpr std::size_t most_moves_shown = 20;

// The latest times that entities left by outputs. Those of the followed entities are kept for longer.
template <class Contents>
class MoveLog {
 public:
  struct Move {
    Tag tag;
    std::uint64_t id;
    std::uint32_t output;
    Contents contents;
  };

  explicit MoveLog(std::size_t most) : capacity(std::max<std::size_t>(most, 1)) {}

  // The caller overwrites the contents, which are those of a forgotten move, so that their memory is reused.
  Contents& add(Tag tag, std::uint64_t id, std::uint32_t output) {
    if (oldest == recent.size()) recent.emplace_back();
    Move& move = recent[oldest];
    if (++oldest == capacity) oldest = 0;
    if (!followed.empty() && follows(move.id)) keep(move);
    move.tag = tag;
    move.id = id;
    move.output = output;
    return move.contents;
  }

  void follow(std::vector<std::uint64_t> ids) {
    followed = std::move(ids);
    std::erase_if(kept, [&](const Move& move) { return !follows(move.id); });
  }
  bool follows(std::uint64_t id) const { return std::ranges::find(followed, id) != followed.end(); }

  template <class Visit>
  void each_from_latest(const Visit& visit) const {
    for (std::size_t at = oldest; at > 0; --at) visit(recent[at - 1]);
    for (std::size_t at = recent.size(); at > oldest; --at) visit(recent[at - 1]);
    for (std::size_t at = kept.size(); at > 0; --at) visit(kept[at - 1]);
  }

 private:
  static constexpr std::ptrdiff_t most_kept = 1000;

  void keep(Move& move) {
    if (std::ssize(kept) == 2 * most_kept) kept.erase(kept.begin(), kept.begin() + most_kept);
    kept.push_back(std::move(move));
  }

  std::size_t capacity;
  std::vector<Move> recent;  // A ring buffer.
  std::size_t oldest = 0;
  std::vector<std::uint64_t> followed;
  std::vector<Move> kept;
};

// The entities that were sent to one aggregate, and have not been seen to leave it.
template <class Contents>
class ArrivalLog {
 public:
  struct Arrival {
    Time time;
    Contents contents;
  };

  // An aggregate may dispose of entities, so the logs of so many aggregates share a limit.
  explicit ArrivalLog(std::size_t aggregates)
      : capacity(std::clamp<std::size_t>(200'000 / std::max<std::size_t>(aggregates, 1), 8, 1000)) {}

  void add(std::uint64_t id, Time time, Contents contents) {
    if (by_id.size() == capacity) {
      by_id.erase(by_id.begin());
      ++forgotten;
    }
    by_id.emplace(id, Arrival{time, std::move(contents)});
  }
  void remove(std::uint64_t id) {
    if (const auto first = by_id.lower_bound(id); first != by_id.end() && first->first == id) {
      by_id.erase(first);
    } else if (forgotten > 0) {
      --forgotten;
    }
  }
  std::uint64_t count() const { return by_id.size() + forgotten; }
  const std::multimap<std::uint64_t, Arrival>& all() const { return by_id; }

 private:
  std::size_t capacity;
  std::multimap<std::uint64_t, Arrival> by_id;
  std::uint64_t forgotten = 0;
};

}  // namespace aggsim
