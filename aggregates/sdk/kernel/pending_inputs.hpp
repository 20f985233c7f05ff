#pragma once

#include <deque>

#include "proto/core/window.hpp"

namespace aggsim::kernel {

// Inputs from other hosts. They stay serialised until they are nearly due, so that inboxes stay short.
class PendingInputs {
 public:
  // Moves them out of `inputs`, which gets the buffers of an earlier batch to reuse.
  void add(Signals& inputs) {
    if (inputs.list.empty()) return;
    spare.clear();
    batches.push_back(std::exchange(inputs, std::exchange(spare, {})));
    if (batches.size() == 1) start_batch();
  }

  Tag next() const { return signal != nullptr ? signal->tag : Tag::never(); }
  bool empty() const { return signal == nullptr; }
  const Signal& first() const { return *signal; }
  std::string_view first_payload() const { return {payload, signal->size}; }
  void pop() {
    payload += signal->size;
    if (++signal != end) return;
    spare = std::move(batches.front());
    batches.pop_front();
    start_batch();
  }

 private:
  void start_batch() {
    signal = batches.empty() ? nullptr : batches.front().list.data();
    if (batches.empty()) return;
    end = signal + batches.front().list.size();
    payload = batches.front().payloads.data();
  }

  const Signal* signal = nullptr;
  const Signal* end = nullptr;
  const char* payload = nullptr;
  std::deque<Signals> batches;
  Signals spare;
};

}  // namespace aggsim::kernel
