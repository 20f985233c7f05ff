#include "coordinator/simulation/driver_ports.hpp"

#include <fmt/format.h>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

using PortIndex = std::map<std::string_view, std::uint32_t>;

std::uint32_t find_outer_port(std::string_view name, const PortIndex& wanted, const PortIndex& others,
                              bool is_input) {
  if (const auto found = wanted.find(name); found != wanted.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [known, index] : wanted) names.emplace_back(known);
  std::string remedy = suggest(name, names);
  if (others.contains(name)) {
    remedy = is_input ? "; that is an output, so use get or take" : "; that is an input, so use send";
  } else if (names.empty()) {
    remedy = is_input ? "; make one with a link such as self.power -> heater.power"
                      : "; make one with a link such as room.temperature -> self.temperature";
  }
  throw Error(
      fmt::format("the model has no outer {} {}{}", is_input ? "input" : "output", quote(name), remedy));
}

std::size_t memory_of(const DriverPorts::Received& signal) { return sizeof signal + signal.payload.size(); }

}  // namespace

DriverPorts::DriverPorts(const Links& bound, const Connected& wired, std::size_t kept_bytes)
    : links(bound),
      connected(wired),
      bytes_an_output(kept_bytes / std::max<std::size_t>(outputs().size(), 1)),
      queues(outputs().size()) {
  for (const Links::DriverInput& input : inputs()) input_index.emplace(input.port.name, input_index.size());
  for (const PortInfo& output : outputs()) output_index.emplace(output.name, output_index.size());
}

std::uint32_t DriverPorts::input_named(std::string_view name) const {
  return find_outer_port(name, input_index, output_index, true);
}

std::uint32_t DriverPorts::output_named(std::string_view name) const {
  return find_outer_port(name, output_index, input_index, false);
}

std::deque<DriverPorts::Received> DriverPorts::take(std::uint32_t output) {
  Queue& queue = queues[output];
  if (const std::uint64_t dropped = std::exchange(queue.dropped, 0); dropped > 0) {
    throw Error(fmt::format(
        "the first {} of the output {} did not fit the {} that are kept for it; take more often, or "
        "raise kept_bytes. The next take gives the rest",
        count_of(dropped, "signal"), quote(outputs()[output].name), count_of(bytes_an_output, "byte")));
  }
  queue.bytes = 0;
  return std::exchange(queue.kept, {});
}

Signals DriverPorts::take_unsent(Tag tag) {
  for (Signal& signal : unsent.list) signal.tag = tag;
  return std::exchange(unsent, {});
}

void DriverPorts::receive(const Signals& signals) {
  const char* bytes = signals.payloads.data();
  for (const Signal& signal : signals.list) {
    const std::string_view payload(std::exchange(bytes, bytes + signal.size), signal.size);
    const Links::Output* source = connected.sources[signal.port];
    if (source == nullptr) continue;
    const Time sent = signal.tag.time();
    deliver_until(sent);
    for (const Links::DriverTarget& target : source->to_driver) {
      std::string converted;
      target.conversion.changes() ? target.conversion.append_converted(payload, converted)
                                  : void(converted = payload);
      if (target.delay == Duration()) {
        deliver(target.port, {sent, std::move(converted)});
      } else {
        delayed.emplace(sent + target.delay, std::pair(target.port, std::move(converted)));
      }
    }
  }
}

void DriverPorts::deliver_until(Time time) {
  for (; !delayed.empty() && delayed.begin()->first <= time; delayed.erase(delayed.begin())) {
    auto& [arrival, signal] = *delayed.begin();
    deliver(signal.first, {arrival, std::move(signal.second)});
  }
}

void DriverPorts::deliver(std::uint32_t output, Received signal) {
  Queue& queue = queues[output];
  ++queue.count;
  queue.last = signal;
  queue.bytes += memory_of(signal);
  queue.kept.push_back(std::move(signal));
  for (; queue.bytes > bytes_an_output; queue.kept.pop_front(), ++queue.dropped)
    queue.bytes -= memory_of(queue.kept.front());
}

}  // namespace aggsim::coordinator
