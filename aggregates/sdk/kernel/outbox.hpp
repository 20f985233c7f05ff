#pragma once

#include <aggsim/message.hpp>

#include "proto/core/window.hpp"

namespace aggsim::kernel {

// Signals for the next report. Stages send out of tag order, so they are sorted and held back here.
class Outbox {
 public:
  void add(Tag tag, std::uint32_t port, const MessageType& type, Payload payload) {
    const std::size_t before = sent.payloads.size();
    type.append(payload, sent.payloads);
    sent.add_row(tag, port, 0, static_cast<std::uint32_t>(sent.payloads.size() - before));
  }
  std::size_t bytes() const { return sent.bytes(); }

  // Overwrites `out` with those sent before `tag`, and holds the rest.
  void release(Tag tag, Signals& out);
  // The earliest tag still held. Valid directly after `release`.
  Tag first_held() const { return sent.list.empty() ? Tag::never() : sent.list.front().tag; }

 private:
  Signals sent;
};

}  // namespace aggsim::kernel
