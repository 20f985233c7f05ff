#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/entity.hpp>
#include <aggsim/error.hpp>
#include <aggsim/random_stream.hpp>
#include <string>
#include <string_view>

namespace aggsim {

namespace kernel {
struct Node;
}
class Occurrence;
class Process;
class Task;
class Whereabouts;

// One component of a model. Derive from it, and declare ports, parameters, events and statistics as
// members: each registers itself. A host or a Bench constructs it, and then calls, in this order:
//
//   on_setup   once the parameters have their values
//   on_start   at (0, 0), before anything else of that tag
//   at each tag (rule 3): due events, a scan, the inputs' handlers, on_inputs, a scan
//   on_end     with the clock at the end of the run, before the statistics are read
//
// An exception from on_setup is a mistake in the model. Any other fails the run, and the message gains
// the aggregate's name and the model time.
class Aggregate {
 public:
  Aggregate();
  Aggregate(const Aggregate&) = delete;
  Aggregate& operator=(const Aggregate&) = delete;
  virtual ~Aggregate() = default;

  Time now() const { return current.time(); }
  Tag tag() const { return current; }
  // In full: "cell[2].work".
  const std::string& name() const;
  // The model's clock as it was set. A stop link may end the run before its `until`.
  const Clock& clock() const { return *model_clock; }
  Unit unit() const { return model_clock->unit; }

  // Whether its clock moves in fixed steps (rule 6).
  bool has_step() const;
  // Whether signals of this tag are still to be handled, so that on_inputs will follow.
  bool has_inputs_due() const;

  // A new entity, created now, whose id is unique in the run and the same however the model is placed.
  Entity create_entity();
  // The random stream of that name, from its beginning (rule 9). Each parameter has the one of its name.
  RandomStream stream(std::string_view stream_name) const;

  // Runs a process (process.hpp) to its first wait, and keeps it until it ends.
  Task start(Process process);

  // Promises to send nothing before that tag, whatever arrives, so that others need not wait for this
  // aggregate. A sampled one gives its next sample. Sending earlier fails the run.
  void quiet_until(Tag tag);
  void quiet_until(Time time) { quiet_until(Tag(time)); }

  // Adds a line to the run's summary. Only the first few different ones are kept.
  void warn(std::string text);

  // The kernel's side of this aggregate, for the SDK's own members.
  kernel::Node& node() const { return *kernel_node; }

 protected:
  // The place to check parameters and to make ports that depend on them. It cannot send or schedule.
  virtual void on_setup() {}
  virtual void on_start() {}
  // After the last input of each tag that had any.
  virtual void on_inputs() {}
  // It can add to statistics, but cannot send or schedule.
  virtual void on_end() {}
  // Lists the entities that are here (whereabouts.hpp): after on_end, if the run is to be examined for stuck
  // ones, and between tags, if it is watched. Unless it is overridden, any entity may be here, and none
  // counts as stuck.
  virtual void list_entities(Whereabouts& whereabouts) const;
  // Only for speed, in a loop of a thousand aggregates or more (prefetch.hpp). `event` is likely to happen
  // soon or, if it is null, a signal to come. The aggregate's first 256 bytes and the event's first 128 have
  // been fetched. It is called with depth 0 and a little later with 1, to follow the pointers that 0 has
  // fetched.
  virtual void on_prefetch(const Occurrence* /*event*/, int /*depth*/) const {}

 private:
  friend struct kernel::Node;

  kernel::Node* kernel_node;
  Tag current;
  const Clock* model_clock;
};

// Just before an exception leaves a handler: says which entity it is about, unless that has been said. The
// message then tells where the entity came from. An input does this for the entity that it has received.
void blame_entity(Aggregate& aggregate, std::uint64_t id);

// A named random stream: `Random demand{this, "demand"};`
class Random : public RandomStream {
 public:
  Random(Aggregate* owner, std::string_view name) : RandomStream(owner->stream(name)) {}
};

}  // namespace aggsim
