#include "aggregates/sdk/kernel/inbox.hpp"

#include <algorithm>
#include <tuple>

namespace aggsim::kernel {
namespace {

constexpr auto later = [](const Delivery& a, const Delivery& b) {
  return a.tag != b.tag ? a.tag > b.tag : std::tie(a.sender, a.number) > std::tie(b.sender, b.number);
};

}  // namespace

void Inbox::compact() { waiting.drop_first(std::exchange(head, 0)); }

void Inbox::restore_order() {
  if (!is_heap) {
    if (later(waiting[waiting.size() - 1], waiting[waiting.size() - 2])) return;
    // A sorted list is a heap already.
    compact();
    is_heap = true;
  }
  std::push_heap(waiting.begin(), waiting.end(), later);
}

void Inbox::remove_from_heap() {
  std::pop_heap(waiting.begin(), waiting.end(), later);
  waiting.pop_back();
  if (!waiting.empty()) return;
  is_heap = false;
  waiting.clear();
}

void Inbox::discard() {
  for (; !empty(); remove_first()) waiting[head].port->type().destroy(waiting[head].payload);
}

}  // namespace aggsim::kernel
