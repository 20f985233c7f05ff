#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "aggregates/sdk/kernel/budgets.hpp"
#include "aggregates/sdk/kernel/kept_inputs.hpp"
#include "aggregates/sdk/kernel/outbox.hpp"
#include "aggregates/sdk/kernel/stages.hpp"
#include "aggregates/sdk/kernel/transit.hpp"

namespace aggsim::kernel {

// Where the signals of one linked output go.
struct Fanout {
  struct Target {
    Duration delay;
    Node* node;
    InputPort* port;
    Conversion conversion;
    bool as_it_is;  // Both ends hold the payload in the same way, and in the same unit.
  };

  Kernel* kernel;
  Node* sender;
  // Set in the commonest case inside a group: one link, with nothing to delay, convert or report.
  Node* only_node = nullptr;
  InputPort* only_port = nullptr;
  const OutputPort* port;
  std::vector<Target> targets;  // Inside this host, in order of the port's name.
  std::uint32_t number;
  bool reported = false;
  bool leaves = false;
  std::optional<Duration> stop_delay;
  // Of a lender: the place in `targets` of each borrower, by its rank.
  std::unique_ptr<std::unordered_map<std::uint64_t, std::size_t>> borrowers;
  std::unique_ptr<Transit> transit;
};

// An error that ends a run, with where and when it arose.
struct RunError : Error {
  RunError(const std::string& what, std::string where, Tag when)
      : Error(what), aggregate(std::move(where)), tag(when) {}

  std::string aggregate;
  Tag tag;
  std::vector<std::string> restless;    // If max_microsteps was passed: who keeps firing.
  std::optional<std::uint32_t> sender;  // If an input cannot be parsed: the rank of its sender.
  std::uint64_t entity = 0;             // The id of the one that it is about, if any.
};

// Runs the aggregates of one host by the rules of time, a window at a time. Add them all, connect their
// ports, and then advance. Ports are numbered through all the aggregates, in the order of adding.
class Kernel {
 public:
  explicit Kernel(const RunSettings& run);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  // Throws if the aggregate's constructor does.
  Findings add(const AggregateType& type, Identity identity, const std::vector<Setting>& params);

  // Once all are added: hands each member of a solver over to it. Gives the solvers, for set_up_members.
  std::vector<Node*> join_solvers();

  // Each throws Error for a port that does not exist. An output is linked before its inner links are.
  void link_output(std::uint32_t output, bool reported, bool leaves, std::optional<Duration> stop_delay);
  void link_inside(std::uint32_t output, std::uint32_t input, Duration delay, Conversion conversion = {});
  // Between two members of one solver. False if that does not take the link.
  bool couple(std::uint32_t output, std::uint32_t input, Conversion conversion);
  // Makes the next input, for one link of an input that tells them apart.
  void split_input(std::uint32_t input);
  void link_input(std::uint32_t input);      // From another host.
  void record_output(std::uint32_t output);  // One that has no link.
  // Keeps the ids of the entities that a linked output has sent within that time.
  void watch_transit(std::uint32_t output, Duration longest);

  // Takes the window's inputs away, and overwrites `report`. Throws RunError.
  void advance(Advance& window, Report& report);
  // After `advance` has thrown `error`: serves the aggregates that were behind up to its tag, and reports all
  // that was sent before `report.next`. If one of them fails earlier, that replaces `error`.
  void catch_up(RunError& error, Report& report);
  // Brings every clock to the end of the run, for the statistics. Throws RunError.
  void finish(Time end);

  const std::vector<std::unique_ptr<Node>>& nodes() const { return all; }
  // Of each node, the time of the last tag that it served. Set by `finish`.
  const std::vector<Time>& local_times() const { return local; }
  // The machine time of all windows, shared out by what sampling has found for each node.
  std::vector<double> machine_seconds() const;

  // Null unless `watch_transit` was called for it.
  static const Transit* transit_of(const OutputPort& port) {
    return port.linked() ? port.fanout->transit.get() : nullptr;
  }
  // Where the entity came from, if an aggregate here made it and can say; else empty.
  std::string origin_of(std::uint64_t entity) const;

  // For OutputPort. Takes over the payload.
  void send(const Fanout& fanout, Payload payload);

 private:
  template <class PortType>
  struct Numbered {
    Node* node;
    PortType* port;
  };

  static constexpr std::size_t no_stage = SIZE_MAX;

  void prepare();
  // Those that give a tag give the next one to serve.
  Tag run_window();
  Tag next_tag();
  void open_slice(Tag start);
  void run_slice(Tag start);
  std::uint64_t run_stage(std::size_t index);
  Tag run_alone(Node& node);
  Tag run_together(Stage& stage);
  void move_to(Tag tag);
  void serve(Node& node);
  void serve_timed(Node& node);
  void check_budgets();
  void cut_slice();
  void lower_limit(Tag tag);

  void take_kept_input();
  void send_to_all(const Fanout& fanout, Payload payload);
  void send_to_borrower(const Fanout& fanout, Payload payload);
  void report_signal(const Fanout& fanout, Payload payload);
  void deliver(Node& node, Tag arrival, std::uint32_t sender, InputPort* port, Payload payload);
  void wake(Node& node, Tag arrival);

  [[noreturn]] void too_many_microsteps(Tag tag) const;
  [[noreturn]] void blame_current_exception() const;

  RunSettings settings;
  std::vector<std::unique_ptr<Node>> all;
  std::vector<Numbered<InputPort>> inputs;
  std::vector<Numbered<OutputPort>> outputs;
  std::deque<Fanout> fanouts;
  std::vector<const Node*> exposed;  // Those whose signals or stop links reach beyond this host.
  Stages stages;
  bool prepared = false;

  // The run.
  Tag end_of_run;
  Tag latest;              // That any stage has served.
  Tag last_start;          // Of a slice. No stage is behind it.
  std::uint64_t work = 0;  // Tags and inputs served.
  std::uint64_t deliveries = 0;
  KeptInputs kept;
  Outbox outbox;
  double busy_seconds = 0;
  std::vector<Time> local;

  // The window.
  Tag horizon;
  Tag limit;  // The open horizon, until a signal leaves or the budget is spent.
  std::size_t budget_bytes = 0;
  TimeBudget time;

  // The slice.
  SliceWidth width;
  Tag slice_end;
  Tag full_end;               // Where its width would have it end.
  Tag unfinished_end;         // Where it was to end, if its window's time ran out first.
  std::uint64_t busiest = 0;  // The most work that a stage has done in it.
  bool was_cut = false;

  // The stage.
  std::size_t running_stage = no_stage;
  Node* active = nullptr;
  Tag now;
  double stage_began = 0;
  std::uint64_t quota_end = 0;
  std::uint64_t next_check = 0;
  // In a loop, a node that a signal wakes for the very next microstep goes into `soon`, which spares the
  // agenda in the commonest case. Two lists, each with room for all, take turns at that.
  std::vector<Node*> woken;
  Node** soon = nullptr;
  Node** serving = nullptr;
  std::size_t soon_count = 0;
  std::uint64_t round = 1;
};

}  // namespace aggsim::kernel
