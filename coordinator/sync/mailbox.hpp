#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "coordinator/sync/wiring.hpp"

namespace aggsim::coordinator {

// The signals on one link. They were sent in order over one delay, so they are in order of arrival.
class Lane {
 public:
  Lane(HostId from, std::uint32_t sender_rank, std::uint32_t to_port)
      : source(from), sender(sender_rank), port(to_port) {}

  // Adds signals that were sent over a link with that delay, if any. `number` is that of the first, and rises
  // with the sender's order of sending.
  void add(std::span<const Signal> sent, std::optional<Duration> delay, std::uint64_t number,
           std::string_view their_payloads) {
    const std::size_t before = entries.size();
    entries.resize(before + sent.size());
    for (Entry* entry = entries.data() + before; const Signal& signal : sent) {
      entry->arrival = delay ? signal.tag.after(*delay) : signal.tag;
      entry->number = number++;
      entry++->size = signal.size;
    }
    payloads.append(their_payloads);
  }
  bool empty() const { return head == entries.size(); }
  Tag first() const { return entries[head].arrival; }
  // As a budget counts them.
  std::size_t bytes() const {
    return payloads.size() - head_byte + Signals::overhead * (entries.size() - head);
  }

  // Rule 4. The lanes of one output lie in memory in order of the receiving port's name.
  bool precedes(const Lane& other) const {
    if (first() != other.first()) return first() < other.first();
    return std::tuple(sender, entries[head].number, this) <
           std::tuple(other.sender, other.entries[other.head].number, &other);
  }

  // Moves signals to `out` for as long as `wanted()` holds, and gives their bytes.
  template <class Wanted>
  std::size_t move_while(Signals& out, std::size_t& room, const Wanted& wanted);

  HostId source;

 private:
  struct Entry {
    Tag arrival;
    std::uint64_t number;
    std::uint32_t size;
  };
  void compact();

  std::uint32_t sender;
  std::uint32_t port;
  std::vector<Entry> entries;
  std::string payloads;
  std::size_t head = 0;
  std::size_t head_byte = 0;
};

// The signals on their way to one host, or to the trace: a merge of its lanes.
class Mailbox {
 public:
  Tag first() const { return busy.empty() ? Tag::never() : busy.front()->first(); }

  // As Lane::add, for at least one signal.
  void add(Lane& lane, std::span<const Signal> sent, std::optional<Duration> delay, std::uint64_t number,
           std::string_view payloads) {
    const bool was_empty = lane.empty();
    lane.add(sent, delay, number, payloads);
    if (!was_empty) return;
    busy.push_back(&lane);
    std::ranges::push_heap(busy, later);
  }

  // Appends to `out`, in order, the signals before `before`. Once they take `room` bytes, it stops at the
  // end of a tag. Calls `consumed(source, bytes)` for what it takes from each lane.
  template <class Consumed>
  void take(Tag before, std::size_t room, Signals& out, const Consumed& consumed) {
    const auto fits = [&](const Lane& lane) {
      return lane.first() < before &&
             (room > 0 || (!out.list.empty() && lane.first() == out.list.back().tag));
    };
    while (!busy.empty() && fits(*busy.front())) {
      std::ranges::pop_heap(busy, later);
      Lane& lane = *busy.back();
      const Lane* rival = busy.size() > 1 ? busy.front() : nullptr;
      consumed(lane.source, lane.move_while(out, room, [&] {
        return fits(lane) && (rival == nullptr || lane.precedes(*rival));
      }));
      if (lane.empty()) {
        busy.pop_back();
      } else {
        std::ranges::push_heap(busy, later);
      }
    }
  }

 private:
  static constexpr auto later = [](const Lane* a, const Lane* b) { return b->precedes(*a); };

  std::vector<Lane*> busy;  // A heap of those that are not empty.
};

template <class Wanted>
std::size_t Lane::move_while(Signals& out, std::size_t& room, const Wanted& wanted) {
  const std::size_t before = bytes();
  const std::size_t first_byte = head_byte;
  for (; !empty() && wanted(); ++head) {
    const Entry& entry = entries[head];
    out.add_row(entry.arrival, port, sender, entry.size);
    head_byte += entry.size;
    room -= std::min(room, entry.size + Signals::overhead);
  }
  out.payloads.append(payloads, first_byte, head_byte - first_byte);
  const std::size_t moved = before - bytes();
  if (head > entries.size() / 2) compact();
  return moved;
}

inline void Lane::compact() {
  entries.erase(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(head));
  payloads.erase(0, head_byte);
  head = head_byte = 0;
}

}  // namespace aggsim::coordinator
