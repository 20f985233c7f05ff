#pragma once

#include <aggsim/time.hpp>
#include <array>
#include <optional>
#include <random>
#include <vector>

// Seeded random models, whose aggregates use every rule of time and remember the order of all that they see.
namespace rules {

using aggsim::Duration;
using aggsim::Tag;
using aggsim::Time;

inline constexpr int event_count = 5;
inline constexpr int late_event_count = 3;  // Events 1 to 3 can be late too.
inline constexpr int condition_count = 3;
inline constexpr int output_count = 3;
// Not in the order of their names, which rule 4 goes by.
inline constexpr std::array input_names{"b", "a"};

// What a simulator offers to an aggregate.
class World {
 public:
  virtual Tag present() const = 0;
  virtual void send(int output, std::uint32_t value) = 0;
  virtual void schedule(int event, Duration delay) = 0;
  virtual void schedule_late(int event) = 0;  // In the band of that number, from 1 to 3.
  virtual void place(int event, int beside, bool before) = 0;
  virtual void cancel(int event) = 0;
  virtual bool pending(int event) const = 0;
  virtual void set_link(int condition, int event, bool linked) = 0;
  virtual void promise_quiet(Time until) = 0;

 protected:
  ~World() = default;
};

struct Character {
  std::uint64_t seed;
  std::array<int, event_count> priorities;
  int fuel;  // How many times it acts, so that every model comes to rest.
  bool uses_conditions;
  std::optional<Duration> sample_period;  // If set, it sends at its samples only, and promises so.
  std::optional<aggsim::Period> step;
};

// The behaviour of one aggregate. All that it sees is mixed into its memory, which decides all that it does.
class Script {
 public:
  explicit Script(const Character& given) : character(given), memory(given.seed), fuel(given.fuel) {}

  void start(World& world);
  void happen(World& world, int event);
  void receive(World& world, int input, std::uint32_t value);
  bool holds(const World& world, int condition) const;
  std::uint64_t digest() const { return memory; }

 private:
  void see(const World& world, std::uint64_t what);
  int draw(int choices);
  void act(World& world);
  void sample(World& world);

  Character character;
  std::uint64_t memory;
  int fuel;
  std::array<int, condition_count> tokens{};
  Time alarm;
};

struct Model {
  struct Link {
    int from;
    int output;
    std::optional<int> to;  // Absent for a stop link.
    int input;
    Duration delay;
  };

  std::vector<Character> aggregates;  // An index is a rank.
  std::vector<Link> links;
  std::optional<Time> until;
};

Model random_model(std::uint64_t seed);

struct Outcome {
  struct Line {
    Tag tag;
    int from;
    int output;
    std::uint32_t value;

    friend bool operator==(const Line&, const Line&) = default;
  };

  std::vector<Line> trace;
  std::vector<std::uint64_t> digests;
  Time end;
  bool stopped = false;
};

// One sorted list, and no cleverness.
Outcome run_sequentially(const Model& model);
// The real kernel and synchroniser, under a grouping, budgets and an order of replies drawn from `seed`.
Outcome run_in_windows(const Model& model, std::uint64_t seed);

// The same on every standard library, unlike std::uniform_int_distribution.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits(seed) {}
  int below(std::size_t count) { return static_cast<int>(bits() % count); }
  bool one_in(int count) { return below(count) == 0; }
  std::uint64_t seed() { return bits(); }

 private:
  std::mt19937_64 bits;
};

}  // namespace rules
