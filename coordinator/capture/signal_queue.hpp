#pragma once

#include <algorithm>

#include "proto/core/window.hpp"

namespace aggsim::coordinator::capture {

// Signals that are added a window at a time, and taken in order.
class SignalQueue {
 public:
  // `more` must be overwritten before it is used again.
  void add(Signals& more) {
    if (empty()) {
      std::swap(signals, more);
      taken = 0;
      taken_bytes = 0;
      return;
    }
    signals.list.erase(signals.list.begin(), signals.list.begin() + std::exchange(taken, 0));
    signals.payloads.erase(0, std::exchange(taken_bytes, 0));
    signals.list.insert(signals.list.end(), more.list.begin(), more.list.end());
    signals.payloads += more.payloads;
  }

  bool empty() const { return taken == std::ssize(signals.list); }
  Tag first_tag() const { return empty() ? Tag::never() : first().tag; }
  const Signal& first() const { return signals.list[taken]; }
  std::string_view first_payload() const { return {signals.payloads.data() + taken_bytes, first().size}; }
  void pop() { taken_bytes += signals.list[taken++].size; }

  // Takes as many as `others` has, if they have those tags and bytes, and `is_same_port(own, other)`.
  bool pop_if_equal(const Signals& others, const auto& is_same_port) {
    const auto is_alike = [&](const Signal& other, const Signal& own) {
      return own.tag == other.tag && own.size == other.size && is_same_port(own.port, other.port);
    };
    if (std::ssize(others.list) > std::ssize(signals.list) - taken ||
        !std::equal(others.list.begin(), others.list.end(), signals.list.begin() + taken, is_alike) ||
        !std::string_view(signals.payloads).substr(taken_bytes).starts_with(others.payloads))
      return false;
    taken += std::ssize(others.list);
    taken_bytes += others.payloads.size();
    return true;
  }

 private:
  Signals signals;
  std::ptrdiff_t taken = 0;
  std::size_t taken_bytes = 0;
};

}  // namespace aggsim::coordinator::capture
