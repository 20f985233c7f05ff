#pragma once

#include <aggsim/ports.hpp>
#include <algorithm>
#include <tuple>
#include <vector>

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
  Tag next() const { return heap.empty() ? Tag::never() : heap.front().tag; }

  void add(const Delivery& delivery) {
    heap.push_back(delivery);
    if (heap.size() > 1) std::push_heap(heap.begin(), heap.end(), Later());
  }
  // Hands the first to its port.
  void deliver() {
    if (heap.size() > 1) std::pop_heap(heap.begin(), heap.end(), Later());
    InputPort& port = *heap.back().port;
    const Payload payload = heap.back().payload;
    heap.pop_back();
    port.receive(payload);
  }
  // Must be called while the ports still exist.
  void discard() {
    for (const Delivery& delivery : heap) delivery.port->type().destroy(delivery.payload);
    heap.clear();
  }

 private:
  struct Later {
    bool operator()(const Delivery& a, const Delivery& b) const {
      return a.tag != b.tag ? a.tag > b.tag : std::tie(a.sender, a.number) > std::tie(b.sender, b.number);
    }
  };

  std::vector<Delivery> heap;
};

}  // namespace aggsim::kernel
