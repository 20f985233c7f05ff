#pragma once

#include <aggsim/ports.hpp>
#include <algorithm>
#include <tuple>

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

// The signals on their way to one aggregate, in the order of rule 4.
class Inbox {
 public:
  bool empty() const { return heap.empty(); }
  Tag next() const { return heap.empty() ? Tag::never() : heap[0].tag; }
  bool has_due(Tag tag) const { return !heap.empty() && heap[0].tag <= tag; }

  void add(Tag tag, std::uint32_t sender, std::uint64_t number, InputPort* port, Payload payload) {
    Delivery& delivery = heap.extend();
    delivery.tag = tag;
    delivery.number = number;
    delivery.port = port;
    delivery.payload = payload;
    delivery.sender = sender;
    if (heap.size() > 1) place_last();
  }
  // Hands the first to its port.
  void deliver() {
    if (heap.size() > 1) put_first_last();
    const Delivery& delivery = heap.take_last();
    delivery.port->receive(delivery.payload);
  }
  // Must be called while the ports still exist.
  void discard() {
    while (!heap.empty()) {
      const Delivery& delivery = heap.take_last();
      delivery.port->type().destroy(delivery.payload);
    }
  }

 private:
  struct Later {
    bool operator()(const Delivery& a, const Delivery& b) const {
      return a.tag != b.tag ? a.tag > b.tag : std::tie(a.sender, a.number) > std::tie(b.sender, b.number);
    }
  };

  [[gnu::noinline]] void place_last() { std::push_heap(heap.begin(), heap.end(), Later()); }
  [[gnu::noinline]] void put_first_last() { std::pop_heap(heap.begin(), heap.end(), Later()); }

  ShortList<Delivery> heap;
};

}  // namespace aggsim::kernel
