#pragma once

#include <aggsim/ports.hpp>

#include "aggregates/sdk/kernel/short_list.hpp"

namespace aggsim::kernel {

struct Delivery {
  Tag tag;
  // Rises with the order of sending, and within one signal's copies with the receiving port's name.
  std::uint64_t number;
  InputPort* port;
  Payload payload;
  std::uint32_t sender;  // The rank of its name.
};

// The signals on their way to one aggregate, in the order of rule 4. While they come in that order it is
// a queue. Once one does not, it is a heap until it is empty again.
class Inbox {
 public:
  bool empty() const { return waiting.empty(); }
  Tag next() const { return waiting.empty() ? Tag::never() : waiting[head].tag; }
  bool has_due(Tag tag) const { return !waiting.empty() && waiting[head].tag <= tag; }

  void add(Tag tag, std::uint32_t sender, std::uint64_t number, InputPort* port, Payload payload) {
    const bool is_last = waiting.empty() || (!is_heap && waiting[waiting.size() - 1].tag < tag);
    Delivery& delivery = waiting.extend();
    delivery.tag = tag;
    delivery.number = number;
    delivery.port = port;
    delivery.payload = payload;
    delivery.sender = sender;
    if (!is_last) place_newest();
  }
  // Hands the first to its port.
  void deliver() {
    InputPort* port = waiting[head].port;
    const Payload payload = waiting[head].payload;
    remove_first();
    port->receive(payload);
  }
  // Must be called while the ports still exist.
  void discard();

 private:
  void remove_first() {
    if (is_heap) return remove_from_heap();
    if (++head == waiting.size()) {
      head = 0;
      waiting.clear();
    } else if (head >= long_used_part && 2 * head >= waiting.size()) {
      drop_used();
    }
  }
  void place_newest();
  void remove_from_heap();
  void drop_used();

  static constexpr std::size_t long_used_part = 64;

  std::size_t head = 0;
  bool is_heap = false;
  ShortList<Delivery> waiting;
};

}  // namespace aggsim::kernel
