#pragma once

#include <aggsim/ports.hpp>

#include "aggregates/sdk/kernel/small_vector.hpp"

namespace aggsim::kernel {

struct Delivery {
  Tag tag;
  // Sequence number: in order of sending, and for copies of one signal in order of the input's name.
  std::uint64_t number;
  InputPort* port;
  Payload payload;
  std::uint32_t sender;  // The sender's rank.
};

// The signals on their way to one aggregate, in the order of rule 4. It is a FIFO queue while they are added
// in that order. After one is added out of order, it is a binary heap until it is next empty.
class Inbox {
 public:
  bool empty() const { return waiting.empty(); }
  Tag next() const { return waiting.empty() ? Tag::never() : waiting[head].tag; }
  bool has_due(Tag tag) const { return !waiting.empty() && waiting[head].tag <= tag; }

  void add(Tag tag, std::uint32_t sender, std::uint64_t number, InputPort* port, Payload payload) {
    const bool is_last = waiting.empty() || (!is_heap && waiting[waiting.size() - 1].tag < tag);
    Delivery& delivery = waiting.emplace_back();
    delivery.tag = tag;
    delivery.number = number;
    delivery.port = port;
    delivery.payload = payload;
    delivery.sender = sender;
    if (!is_last) restore_order();
  }
  // Removes the first signal and passes it to its input.
  void deliver() {
    InputPort* port = waiting[head].port;
    const Payload payload = waiting[head].payload;
    remove_first();
    port->receive(payload);
  }
  // Destroys the undelivered payloads. Must be called while the ports still exist.
  void discard();

 private:
  void remove_first() {
    if (is_heap) return remove_from_heap();
    if (++head == waiting.size()) {
      head = 0;
      waiting.clear();
    } else if (head >= compaction_threshold && 2 * head >= waiting.size()) {
      compact();
    }
  }
  void restore_order();
  void remove_from_heap();
  void compact();

  static constexpr std::size_t compaction_threshold = 64;

  std::size_t head = 0;
  bool is_heap = false;
  SmallVector<Delivery> waiting;
};

}  // namespace aggsim::kernel
