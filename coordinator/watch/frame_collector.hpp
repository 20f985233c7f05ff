#pragma once

#include "coordinator/binding/bind.hpp"
#include "coordinator/simulation/wait_graph.hpp"
#include "coordinator/watch/routed_signals.hpp"

namespace aggsim::coordinator {

// Makes frames of what the hosts say, and of the signals of those that cannot say.
class FrameCollector {
 public:
  // All three must outlive it.
  FrameCollector(const Model& running, const Binding& bound, HostSet& hosts);

  RunOutline outline() const;
  bool needs_signals() const { return !routed.empty(); }
  void note_inputs(HostId host, const Signals& signals);
  void note_outputs(HostId host, const Signals& signals);

  // No host is working, and all before `time` has been served. The first frame is taken before any window.
  // Throws Interrupted, or HostFault once no other host owes a reply.
  Frame take(Time time, Focus focus, bool is_last);
  // The same after a fault. The `unavailable` hosts are shown as they were `before`, unless the failure says
  // more.
  Frame take_after(const HostFault& fault, Time time, const std::vector<bool>& unavailable,
                   const Frame& before);

 private:
  Frame empty_frame(Time time, Focus focus, bool is_last) const;
  std::uint32_t moves_to_remember(HostId host) const;
  v1::Envelope request_for(HostId host, const Frame& frame) const;
  std::optional<HostFault> ask(const std::vector<bool>& unavailable, std::optional<HostId> failed,
                               Frame& frame);
  void read(HostId host, v1::Results& results, Frame& frame);
  void find_deadlock(Frame& frame) const;

  const Model& model;
  const Deployment& deployment;
  const Links& links;
  HostSet& host_set;
  std::map<HostId, RoutedSignals> routed;
  AllWhereabouts whereabouts;  // Of the frame in hand, if the model may deadlock.
  bool has_begun = false;
};

}  // namespace aggsim::coordinator
