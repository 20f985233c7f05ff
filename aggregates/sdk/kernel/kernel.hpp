#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "aggregates/sdk/kernel/node.hpp"
#include "proto/core/tag_heap.hpp"
#include "proto/core/window.hpp"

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
};

// An error that ends a run, with where and when it arose.
struct RunError : Error {
  RunError(const std::string& what, std::string where, Tag when)
      : Error(what), aggregate(std::move(where)), tag(when) {}

  std::string aggregate;
  Tag tag;
  std::vector<std::string> restless;    // If max_microsteps was passed: who keeps firing.
  std::optional<std::uint32_t> sender;  // If an input cannot be parsed: the rank of its sender.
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

  // Each throws Error for a port that does not exist. An output is linked before its inner links are.
  void link_output(std::uint32_t output, bool reported, bool leaves, std::optional<Duration> stop_delay);
  void link_inside(std::uint32_t output, std::uint32_t input, Duration delay, Conversion conversion = {});

  // Takes the window's inputs away, and overwrites `report`. Throws RunError.
  void advance(Advance& window, Report& report);
  // Brings every clock to the end of the run, for the statistics. Throws RunError.
  void finish(Time end);

  const std::vector<std::unique_ptr<Node>>& nodes() const { return all; }
  // Of each node, the time of the last tag that it served. Set by `finish`.
  const std::vector<Time>& local_times() const { return local; }
  // The machine time of all windows, shared out by what sampling has found for each node.
  std::vector<double> machine_seconds() const;

  // For OutputPort. Takes over the payload.
  void send(const Fanout& fanout, Payload payload);

 private:
  template <class PortType>
  struct Numbered {
    Node* node;
    PortType* port;
  };

  void prepare();
  void run_window(double budget_seconds);
  Tag next_tag();
  void take_kept_input();
  void open_kept();
  void serve_tag(Tag tag);
  void serve(Node& node);
  void serve_timed(Node& node);
  void deliver(Node& node, Tag arrival, std::uint32_t sender, InputPort* port, Payload payload);
  void wake(Node& node, Tag arrival);
  void wake_soon(Node& node);
  void list(Node& node, Tag tag);
  void send_to_all(const Fanout& fanout, Payload payload);
  void report_signal(const Fanout& fanout, Payload payload);
  [[noreturn]] void too_many_microsteps(Tag tag) const;
  [[noreturn]] void blame_current_exception() const;

  RunSettings settings;
  std::vector<std::unique_ptr<Node>> all;
  std::vector<Numbered<InputPort>> inputs;
  std::vector<Numbered<OutputPort>> outputs;
  std::deque<Fanout> fanouts;
  std::vector<const Node*> exposed;  // Those whose signals or stop links reach beyond this host.

  // Each node's next tag. One that a signal wakes for the very next microstep is put into `soon` instead,
  // which spares the heap in the commonest case.
  TagHeap agenda;
  std::vector<Node*> woken;  // Two lists, each with room for all, which take turns as `soon`.
  Node** soon = nullptr;
  Node** serving = nullptr;
  std::size_t soon_count = 0;
  Node* active = nullptr;
  Tag now;
  std::uint64_t tags_served = 0;
  std::uint64_t deliveries = 0;

  // Inputs from other hosts stay serialised until they are next, so that inboxes stay short.
  std::deque<Signals> kept;
  const Signal* kept_signal = nullptr;
  const Signal* kept_end = nullptr;
  const char* kept_byte = nullptr;
  Signals spare;  // Used up; its room serves a later window.

  Tag end_of_run;
  Tag horizon;
  Tag limit;  // The open horizon, until a signal leaves or the budget is spent.
  std::size_t budget_bytes = 0;
  Signals* outbox = nullptr;
  bool prepared = false;
  double busy_seconds = 0;
  std::vector<Time> local;
};

}  // namespace aggsim::kernel
