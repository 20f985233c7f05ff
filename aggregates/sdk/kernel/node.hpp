#pragma once

#include <aggsim/loans.hpp>
#include <aggsim/member_label.hpp>
#include <aggsim/param.hpp>
#include <aggsim/serve.hpp>
#include <aggsim/statistics.hpp>
#include <map>
#include <memory>
#include <optional>
#include <unordered_set>

#include "aggregates/sdk/kernel/calendar.hpp"
#include "aggregates/sdk/kernel/fixed_step_clock.hpp"
#include "aggregates/sdk/kernel/inbox.hpp"
#include "aggregates/sdk/kernel/scanner.hpp"

namespace aggsim::kernel {

struct HashOfLabel {
  std::size_t operator()(const MemberLabel& label) const {
    const std::hash<const void*> hash;
    return hash(&label.name.str()) + 31 * hash(label.about) + 7 * hash(&label.unit.str());
  }
};

// What all the aggregates of one run share.
struct RunSettings {
  Clock clock;
  std::uint64_t seed = 1;
  std::uint64_t replication = 0;
  std::uint32_t series_rows = 0;  // If 0, neither series nor histograms are kept.
  std::uint32_t detailed_rows = 0;
  std::uint32_t trend_rows = 0;
  // By folder and text, so that equal aggregates share their code.
  mutable std::map<std::pair<std::string, std::string>, Expression> expressions;
  mutable std::unordered_set<MemberLabel, HashOfLabel> labels;
};

// What the model says about one aggregate, apart from its type and parameters.
struct Identity {
  std::string name;
  std::uint32_t rank = 0;
  std::optional<Period> step;
  Symbol folder;
  std::optional<std::uint32_t> solver;  // The rank of the solver that it is a member of.
};

struct Mistake {
  int line = 0;  // 0 for the line of the aggregate's name.
  std::string what;
  bool missing = false;  // It is about a parameter that was not given.
};

// The result of setting an aggregate up: its mistakes, and facts that the coordinator checks.
struct Findings {
  // A name in an expression.
  struct Use {
    int line;
    Symbol label;
    Symbol name;
  };

  // A mistake that applies only if the model is linked in a certain way.
  struct Condition {
    enum class When { linked, unlinked, endless, in_loop, outside_input };

    When when;
    Symbol port;
    Mistake mistake;
  };
  // The units at one end of a link both ways.
  struct Loans {
    Symbol port;
    Amount amount;
    Symbol parameter;
    int line = 0;
  };

  struct FeedThrough {
    std::vector<const InputPort*> inputs;
    std::vector<const OutputPort*> outputs;
  };

  std::vector<Mistake> mistakes;
  std::vector<FeedThrough> feed_through;
  std::vector<Condition> conditions;
  std::vector<Loans> loans;
  bool may_deadlock = false;
  std::vector<Use> uses;            // These must turn out to be held real inputs.
  std::vector<Use> attribute_uses;  // These may be attributes of the entities that come.
  std::unordered_set<const std::string*> attributes_set;  // Interned: the strings of Symbols.
  bool sets_no_others = false;
  std::vector<std::string> files;  // The files that it reads.
  bool ports_incomplete = false;
};

// Thrown on reading a parameter that has already been reported as wrong or missing.
struct NoValue : Error {
  using Error::Error;
};

// An object that refers to an aggregate's members, and so must be destroyed before them.
struct Dependent {
  virtual ~Dependent() = default;
};

// The kernel's side of one aggregate: its clock, its calendar, and the members that have registered.
struct alignas(64) Node {
  // Constructs the aggregate, whose members register here.
  Node(const RunSettings& run, const AggregateType& type, Identity identity);
  ~Node();
  // The node whose aggregate is being constructed. Throws Error if there is none.
  static Node& take_under_construction();

  // Gives the parameters their values, and calls on_setup.
  Findings set_up(const std::vector<Setting>& params);
  // Only for a solver, once its members are known and set up.
  Findings set_up_members();
  // Records a mistake during set_up. At any other time it throws Error.
  void refuse(int line, std::string what) const;
  const MemberLabel* shared(const MemberLabel& label) const { return &*settings.labels.insert(label).first; }
  static int line_of(const Parameter& parameter) { return parameter.line; }

  // The earliest tag that it will serve.
  Tag next() const {
    const Tag due = next_unrounded();
    return steps ? next_with_steps(due) : due;
  }
  Tag next_unrounded() const { return calendar.has_due(inbox.next()) ? calendar.next() : inbox.next(); }
  // Rule 3, for one tag. Adds the work done: 1, plus 1 for each input. A plain tag is one before
  // `next_phase`, with no fixed step.
  template <bool is_plain>
  void serve(const Tag& tag, std::uint64_t& work);
  // Its two parts, each of which ends with a scan. There must be an event, or an input, that is due.
  template <bool is_plain>
  void serve_events(const Tag& tag);
  template <bool is_plain>
  void serve_inputs(const Tag& tag, std::uint64_t& work);
  void scan() {
    if (scanner) scan_conditions();
  }
  // Moves the clock to `time`, unless it is past it, without serving anything.
  void idle_until(Time time);
  void end(Time time);
  Tag clock() const { return aggregate->current; }
  void set_clock(const Tag& tag) const { aggregate->current = tag; }
  void list_entities(Whereabouts& whereabouts) const { aggregate->list_entities(whereabouts); }
  void prefetch(const Occurrence* event, int depth) const { aggregate->on_prefetch(event, depth); }

  // The fields used at every tag come first, and fill these bytes.
  static constexpr std::size_t busy_bytes = 256;
  Calendar calendar;
  [[no_unique_address]] Inbox inbox;
  std::unique_ptr<Aggregate> aggregate;
  Tag scheduled_for;  // Its next tag, as its stage knows it.
  Tag next_phase;     // When on_start, or else the end of the warm-up, is due.
  std::unique_ptr<FixedStepClock> steps;
  std::unique_ptr<Scanner> scanner;
  std::uint64_t events = 0;
  std::uint64_t queued_in_round = 0;  // For MicrostepQueue.
  const Node* last_receiver = this;   // Of its signals within a loop.
  std::uint32_t stage = 0;
  std::uint32_t index_in_stage = 0;
  std::uint32_t rank;
  std::uint32_t untimed = 0;        // Tags to serve before the next sample of its wall time.
  bool has_promised_quiet = false;  // If not, a send need not read `quiet_until`.

  Tag quiet_until;
  std::uint32_t index = 0;  // In its kernel.
  std::uint32_t timing_gap = 1;
  double sampled_seconds = 0;
  const RunSettings& settings;
  std::string name;
  Symbol folder;
  std::vector<InputPort*> inputs;
  std::vector<OutputPort*> outputs;
  std::vector<Parameter*> parameters;
  std::vector<Statistic*> statistics;  // Null where one has been destroyed.
  std::vector<const char*> more_ports;
  std::vector<std::string> warnings;
  std::unique_ptr<Dependent> processes;  // Null until the first one starts.
  Findings* findings = nullptr;          // Only during set_up.
  const ExpressionState* expression_state = nullptr;
  std::optional<std::uint32_t> solver_rank;
  Node* served_by = this;                       // For a member, its solver.
  std::unique_ptr<std::vector<Node*>> members;  // For a solver, its members.
  std::uint64_t entities_made = 0;
  std::uint64_t loans_asked = 0;
  std::unique_ptr<std::function<std::string(std::uint64_t)>> place_of_entity;
  Tag failed_at;
  std::uint64_t failed_entity = 0;  // The id of the entity that an exception at `failed_at` concerns.
  Tag placing_at;  // With `placed_now`, guards against events that keep placing others at their own tag.
  std::uint32_t placed_now = 0;
  bool started = false;
  bool has_thrown = false;
  bool retires_process = false;
  bool sends_late = false;

 private:
  Tag next_with_steps(Tag due) const;
  void begin_phase(Tag tag);
  void clear_statistics();
  void scan_conditions();
  void assign_parameters(const std::vector<Setting>& params);
  void assign(Parameter& parameter, const Setting& setting) const;
  void check_members() const;
};

template <bool is_plain>
[[gnu::always_inline]] inline void Node::serve(const Tag& tag, std::uint64_t& work) {
  aggregate->current = tag;
  ++work;
  if (!is_plain && steps) steps->move_to(tag.time());
  if (!is_plain && tag >= next_phase) begin_phase(tag);
  calendar.has_due(tag) ? serve_events<is_plain>(tag) : scan();
  // With no input, a second scan could find nothing that the first did not.
  if (inbox.has_due(tag)) serve_inputs<is_plain>(tag, work);
}

template <bool is_plain>
[[gnu::always_inline]] inline void Node::serve_events(const Tag& tag) {
  do {
    if (!is_plain && steps) steps->note_served(calendar.next());
    ++events;
    // Nothing can be scheduled for this tag but beside another event.
    if (calendar.has_only_one()) {
      Calendar::serve(calendar.pop_only_one());
      break;
    }
    Calendar::serve(calendar.pop());
  } while (calendar.has_due(tag));
  scan();
}

template <bool is_plain>
[[gnu::always_inline]] inline void Node::serve_inputs(const Tag& tag, std::uint64_t& work) {
  do {
    if (!is_plain && steps) steps->note_served(inbox.next());
    inbox.deliver();
    ++work;
  } while (inbox.has_due(tag));
  aggregate->on_inputs();
  scan();
}

}  // namespace aggsim::kernel
