#pragma once

#include <memory>

#include "coordinator/results/result.hpp"

// The state of a watched run at one model time, as plain values. Aggregates are named by their index in the
// model, and outputs by their place in their aggregate. An `entity` is a serialised one, or empty if its
// attributes are not known.
namespace aggsim::coordinator {

// What is looked at closely. Both are in rising order.
struct Focus {
  std::vector<std::uint32_t> aggregates;
  std::vector<std::uint64_t> entities;
};

struct AggregateView {
  struct Level {
    std::string name;
    double value;
  };
  // The last signal of an output.
  struct Value {
    std::uint32_t output;
    std::optional<double> number;
    std::string text;  // If it is no number.
    std::vector<Figures::Stretch> series;
  };
  // See Resident in protocol.proto.
  struct Resident {
    enum class State { moving, waiting, borrowing, requesting, unlisted };

    std::uint64_t id;
    std::string entity;
    State state;
    std::optional<Time> since;
    std::string waits_for;
    std::vector<std::uint64_t> holders;   // The first few that hold what it waits for.
    std::optional<std::uint32_t> output;  // By which it will leave, if that is known.
  };
  struct Holding {
    std::uint64_t id;
    std::string units;
  };
  struct Move {
    Tag tag;
    std::uint32_t output;
    std::uint64_t id;
    std::string entity;
  };
  struct Carried {
    std::uint64_t id;
    std::uint64_t batch;
  };

  Time time;  // Earlier than its frame's only if its host was lost.
  bool has_statistics = false;
  std::vector<Level> levels;
  std::vector<std::uint64_t> sent;  // For each output, as far as is known.
  std::vector<Value> values;

  // The rest is there as far as it concerns the focus.
  bool is_in_full = false;
  std::vector<NamedFigures> statistics;
  std::vector<std::string> warnings;
  std::vector<Resident> residents;
  std::uint64_t resident_count = 0;
  std::vector<Holding> holdings;
  std::vector<Carried> carried;
  std::vector<Move> moves;  // In order of sending.
};

struct Frame {
  Time time;
  Focus focus;
  bool is_last = false;  // Then everything is in focus.
  std::vector<AggregateView> aggregates;
  std::optional<Deadlock> deadlock;
  std::vector<std::string> warnings;  // Of stuck entities.
};

// What the hosts have said about the model. It is the same in every frame.
struct RunOutline {
  struct Output {
    std::string name;
    std::string unit;
    bool carries_entities;
  };
  struct Aggregate {
    std::string type;
    std::shared_ptr<const std::vector<Output>> outputs;
  };

  std::vector<Aggregate> aggregates;
  std::vector<std::uint32_t> link_outputs;  // For each of the model's links, the output that it begins at.
};

// A process that has held a run up for a while.
struct Delay {
  std::vector<std::uint32_t> aggregates;
  Time time;  // The earliest that it may be at.
  bool is_restart;

  friend bool operator==(const Delay&, const Delay&) = default;
};

// Where a run has failed.
struct FailurePlace {
  std::vector<std::uint32_t> aggregates;  // More than one if only the process is known.
  std::uint64_t entity = 0;               // The one that it was dealing with, if any.
};

}  // namespace aggsim::coordinator
