#include "aggregates/sdk/kernel/outbox.hpp"

#include <algorithm>

namespace aggsim::kernel {

void Outbox::release(Tag tag, Signals& out) {
  out.clear();
  if (sent.list.empty()) return;
  if (sent.list.back().tag < tag && std::ranges::is_sorted(sent.list, {}, &Signal::tag))
    return std::swap(sent, out);

  std::vector<std::pair<const Signal*, std::size_t>> order;
  order.reserve(sent.list.size());
  std::size_t offset = 0;
  for (const Signal& signal : sent.list)
    order.emplace_back(&signal, std::exchange(offset, offset + signal.size));
  std::ranges::stable_sort(order, {}, [](const auto& one) { return one.first->tag; });
  Signals held;
  for (const auto& [signal, start] : order) {
    (signal->tag < tag ? out : held)
        .add(signal->tag, signal->port, 0, {sent.payloads.data() + start, signal->size});
  }
  sent = std::move(held);
}

}  // namespace aggsim::kernel
