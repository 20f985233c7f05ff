#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "coordinator/sync/mailbox.hpp"

namespace aggsim::coordinator {

// Takes signals in the order of the trace. Each one's `port` is an index into Wiring::outputs.
using TraceSink = std::function<void(const Signals&)>;

// Holds signals from their report until their delivery, and knows how much of each host's output waits.
// It never looks into a payload, except to convert reals between units and to find whom a grant is for.
class Router {
 public:
  Router(const Wiring& wiring, TraceSink trace_sink);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  // Null if the host has no such reported output.
  const Wiring::Output* output(HostId host, std::uint32_t port) const {
    const std::vector<std::uint32_t>& ports = output_of_port[host];
    return port < ports.size() && ports[port] != unreported ? &outputs[ports[port]] : nullptr;
  }

  // Queues all that arrives before `end`, and adds to `reached` each host whose first input has changed.
  // Throws ProtocolViolation.
  void post(HostId host, const Signals& outputs, Tag end, std::vector<HostId>& reached);

  Tag first_input(HostId host) const { return mailboxes[host].first(); }
  // Both add to `relieved` the hosts whose output they consume.
  void take_inputs(HostId host, Tag before, std::size_t room, Signals& inputs, std::vector<HostId>& relieved);
  void release_trace(Tag before, std::vector<HostId>& relieved);

  // Bytes of its output that are undelivered, or wait for their place in the trace.
  std::size_t backlog(HostId host) const { return backlogs[host]; }
  // The host for which most of that waits, if any.
  std::optional<HostId> main_consumer(HostId host) const;

 private:
  static constexpr std::uint32_t unreported = UINT32_MAX;

  // Those that a signal of that output takes.
  std::span<const Wiring::Route> routes_for(std::uint32_t output, std::string_view payload) const;
  // Queues consecutive signals of one output that take the same routes, and gives their bytes.
  std::size_t post_run(std::uint32_t output, std::span<const Signal> run, std::string_view payloads, Tag end,
                       std::vector<HostId>& reached);
  void consume(HostId source, std::size_t bytes, std::vector<HostId>& relieved);

  const std::vector<Wiring::Output>& outputs;
  std::vector<std::vector<std::uint32_t>> output_of_port;  // For each host.
  // For each output, a lane for each route, and then one for the trace if there is one.
  std::vector<Lane> lanes;
  std::vector<std::size_t> first_lane;
  // For each output that grants loans, the route to each borrower by its rank.
  std::unordered_map<std::uint32_t, std::unordered_map<std::uint64_t, std::size_t>> borrowers;
  std::vector<Mailbox> mailboxes;
  std::vector<std::size_t> backlogs;
  std::uint64_t posted = 0;
  TraceSink trace;
  Mailbox untraced;
  Signals tracing;
  Signals converted;
};

}  // namespace aggsim::coordinator
