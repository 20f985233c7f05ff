#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "aggregates/sdk/kernel/fanout.hpp"
#include "aggregates/sdk/kernel/signal_history.hpp"
#include "aggregates/sdk/kernel/slice.hpp"
#include "aggregates/sdk/kernel/stages.hpp"
#include "aggregates/sdk/kernel/state.hpp"

namespace aggsim::kernel {

// An error that ends a run, with where and when it arose.
struct RunError : Error {
  RunError(const std::string& what, std::string where, Tag when)
      : Error(what), aggregate(std::move(where)), tag(when) {}

  std::string aggregate;
  Tag tag;
  std::vector<std::string> looping;     // If max_microsteps was passed: the aggregates that keep firing.
  std::optional<std::uint32_t> sender;  // If an input cannot be parsed: the rank of its sender.
  std::uint64_t entity = 0;             // The id of the entity concerned, if any.
};

// Runs the aggregates of one host by the rules of time, a window at a time. Add them all, connect their
// ports, and then advance. Ports are numbered through all the aggregates, in the order of adding.
class Kernel {
 public:
  explicit Kernel(const RunSettings& run_settings);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  // Throws if the aggregate's constructor does.
  Findings add(const AggregateType& type, Identity identity, const std::vector<Setting>& params);

  // Once all are added: assigns members to their solvers. Returns the solvers, for Node::set_up_members.
  std::vector<Node*> join_solvers();

  // Each throws Error for a port that does not exist. An output is linked before its inner links are.
  void link_output(std::uint32_t output, bool reported, bool leaves, std::optional<Duration> stop_delay);
  void link_inside(std::uint32_t output, std::uint32_t input, Duration delay, Conversion conversion = {});
  // Links two members of one solver. False if the solver declines, and an ordinary link is needed.
  bool couple(std::uint32_t output, std::uint32_t input, Conversion conversion);
  // Adds an input number for one link of an input that tells its links apart.
  void split_input(std::uint32_t input);
  void link_input(std::uint32_t input);      // Marks it as linked from another host.
  void record_output(std::uint32_t output);  // Reports an output that has no link.
  // Keeps the ids of the entities that a linked output has sent within the last `longest`.
  void track_in_flight(std::uint32_t output, Duration longest);

  // Serves one window. Moves the inputs out of `request`, and overwrites `report`. Throws RunError.
  void advance(Advance& request, Report& report);
  // After `advance` has thrown `error`: serves the aggregates that were behind up to its tag, and reports all
  // that was sent before `report.next`. If one of them fails earlier, that replaces `error`.
  void catch_up(RunError& error, Report& report);
  // Brings every clock to the end of the run, for the statistics. Throws RunError.
  void finish(Time end);
  // Calls `read` for each node while its clock shows `time`, up to which all has been served. The run goes on
  // as it would have.
  void inspect_at(Time time, const std::function<void(const Node&)>& read);
  // From the first call on, once the ports are linked, it remembers its signals and reports `ahead`.
  SignalHistory& watch(std::size_t remembered_moves);
  // Null unless it is watched.
  SignalHistory* history() { return signal_history.get(); }

  const std::vector<std::unique_ptr<Node>>& nodes() const { return all_nodes; }
  // For each node, the time of the last tag that it served. Set by `finish`.
  const std::vector<Time>& local_times() const { return run.local_times; }
  // The wall time of all windows, divided among the nodes in proportion to their sampled times.
  std::vector<double> machine_seconds() const;

  // Null unless `track_in_flight` was called for it.
  static const InFlightEntities* in_flight_of(const OutputPort& port) {
    return port.linked() ? port.fanout->in_flight.get() : nullptr;
  }
  // Where the entity came from, if an aggregate here made it and can say; else empty.
  std::string origin_of(std::uint64_t entity) const;

  // For OutputPort. Takes ownership of the payload.
  void send(const Fanout& fanout, Payload payload);

 private:
  template <class PortType>
  struct Numbered {
    Node* node;
    PortType* port;
  };

  void prepare();
  // Each function that returns a tag returns the next one to serve.
  Tag run_window();
  Tag next_tag();
  void begin_slice(Tag start);
  void run_slice(Tag start);
  std::uint64_t run_stage(std::size_t index);
  Tag run_single_node(Node& node);
  Tag run_many_nodes(Stage& stage);
  void move_to(Tag tag);
  void serve(Node& node);
  void serve_in_full(Node& node);
  void serve_plain_tags(Node& node);
  void check_budgets();
  void lower_limit(Tag tag);

  void deliver_pending_input();
  void send_in_full(const Fanout& fanout, Payload payload);
  void send_outside(const Fanout& fanout, Payload payload);
  void send_to_all(const Fanout& fanout, Payload payload);
  void send_to_borrower(const Fanout& fanout, Payload payload);
  void report_signal(const Fanout& fanout, Payload payload);
  void deliver(Node& node, Tag arrival, std::uint32_t sender, InputPort* port, Payload payload);
  void wake(Node& node, Tag arrival);

  [[noreturn]] void too_many_microsteps(Tag tag) const;
  [[noreturn]] void rethrow_as_run_error() const;

  // This host's part of the model. It does not change once the first window has begun.
  RunSettings settings;
  std::vector<std::unique_ptr<Node>> all_nodes;
  std::vector<Numbered<InputPort>> inputs;
  std::vector<Numbered<OutputPort>> outputs;
  std::deque<Fanout> fanouts;
  std::vector<const Node*> boundary_nodes;  // Those with a link to another host, or a stop link.
  bool prepared = false;

  Stages stages;
  RunState run;
  WindowState window;
  Slice slice;
  RunningStage running;
  std::unique_ptr<SignalHistory> signal_history;
};

}  // namespace aggsim::kernel
