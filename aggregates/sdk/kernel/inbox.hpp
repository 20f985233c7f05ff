#pragma once

#include <aggsim/ports.hpp>
#include <memory>

namespace aggsim::kernel {

struct Delivery {
  Tag tag;
  // Sequence number: in order of sending, and for copies of one signal in order of the input's name. The
  // first of its tag may have 0.
  std::uint64_t number;
  InputPort* port;
  Payload payload;
  std::uint32_t sender;  // The sender's rank.
};

// The signals on their way to one aggregate, in the order of rule 4. It is a FIFO queue while they are added
// in that order. After one is added out of order, it is a binary heap until it is next empty.
//
// Most hold one signal at a time, so there is room for that here. With `append`, that gains 9.5% of
// instructions.
class Inbox {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  Tag next() const { return head->tag; }
  bool has_due(Tag tag) const { return head->tag <= tag; }

  // Whether a signal of that tag can be put at the end.
  bool can_append(Tag tag) const { return tail != limit && (tail == head || tail[-1].tag < tag); }
  void append(Tag tag, std::uint32_t sender, std::uint64_t number, InputPort* port, Payload payload) {
    Delivery& delivery = *tail++;
    delivery.tag = tag;
    delivery.number = number;
    delivery.port = port;
    delivery.payload = payload;
    delivery.sender = sender;
  }
  void add(Tag tag, std::uint32_t sender, std::uint64_t number, InputPort* port, Payload payload) {
    can_append(tag) ? append(tag, sender, number, port, payload)
                    : insert({tag, number, port, payload, sender});
  }
  // Removes the first signal and passes it to its input.
  void deliver() {
    InputPort* port = head->port;
    const Payload payload = head->payload;
    remove_first();
    port->receive(payload);
  }
  // Destroys the undelivered payloads. Must be called while the ports still exist.
  void discard();

 private:
  void remove_first() {
    if (is_heap) [[unlikely]] {
      return remove_from_heap();
    }
    if (++head != tail) return;
    if (buffer) return release_buffer();
    head = tail = &own;
    own.tag = Tag::never();
  }
  void insert(const Delivery& delivery);
  void make_room();
  void remove_from_heap();
  void release_buffer();

  struct Free {
    void operator()(Delivery* memory) const { ::operator delete(memory); }
  };

  // While it is empty, `head` is `own`, whose tag is never.
  Delivery* head = &own;
  Delivery* tail = &own;
  Delivery* limit = &own + 1;  // Of appending. In a heap it is `tail`.
  std::unique_ptr<Delivery, Free> buffer;
  Delivery own{Tag::never()};
  std::uint32_t capacity = 0;  // Of the buffer, or of the last one.
  bool is_heap = false;
};

}  // namespace aggsim::kernel
