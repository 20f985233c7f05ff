#pragma once

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "aggregates/fmu/binary.hpp"

namespace aggsim::fmu {

struct Assignment {
  const Variable* variable;
  Values values;
};

// When an FMU's run starts and stops.
struct Span {
  double start;
  std::optional<double> stop;
};

// In a solver, an FMU of version 3 for co-simulation may return early, leaves its events to the importer, and
// is given inputs within its steps.
enum class Use { alone, in_solver };

// A running FMU, of either version. Times are its own. Call, in this order: initialise; get and set;
// exit_initialisation; then set, step and get in turn; terminate. Each throws Error if the FMU fails, after
// which it can only be destroyed.
class Instance {
 public:
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance();

  // Instantiates it, sets those start values, and leaves it in initialisation.
  void initialise(const std::vector<Assignment>& start, const Span& span, bool debug);
  virtual void exit_initialisation() = 0;
  virtual void get(const Variable& variable, Values& values) = 0;
  virtual void set(const Variable& variable, const Values& values) = 0;
  // If the FMU asks to end the run, gives the time that it reached.
  virtual std::optional<double> step(double from, double length) = 0;
  virtual void terminate() = 0;

  // The rest is for a solver. These two are for 64-bit reals.
  virtual void get_reals(const Variable& variable, double* values) = 0;
  virtual void set_reals(const Variable& variable, const double* values) = 0;
  static constexpr std::size_t saved_states = 3;
  virtual void save(std::size_t place);
  virtual void restore(std::size_t place);

  // Both do nothing unless it leaves its events to the importer. The second enters event mode too, and leaves
  // it.
  void enter_event_mode();
  void handle_event(double time);
  // The time event that it has announced, or no_time.
  virtual double next_event() const { return events.announced; }
  bool asks_to_stop() const { return events.stopping; }

  struct Progress {
    std::optional<double> early_end;
    bool has_event = false;
  };
  // Goes no further than its next event, and leaves that to `handle_event`.
  virtual Progress step_to_event(double from, double length);
  virtual void set_slope(const Variable&, double) {}
  std::function<void(double time)> set_intermediate_inputs;

  // Model exchange.
  std::size_t state_count;  // These two are known after `initialise`.
  std::size_t indicator_count;
  void set_time(double time) { call(common.set_time, time); }
  void set_states(std::span<const double> states) { transfer(common.set_states, states); }
  void get_states(std::span<double> states) { transfer(common.get_states, states); }
  void get_nominals(std::span<double> nominals) { transfer(common.get_nominals, nominals); }
  void get_derivatives(std::span<double> derivatives) { transfer(common.get_derivatives, derivatives); }
  void get_indicators(std::span<double> indicators) { transfer(common.get_indicators, indicators); }
  // True if it wants event mode.
  virtual bool complete_step() = 0;

  // Prints a message of an FMU, from any thread. `environment` should be its instance, but some FMUs hand
  // back null or another pointer.
  static void log_from(void* environment, Status status, Text message) noexcept;

 protected:
  // Both must outlive it.
  Instance(Binary& loaded, const Description& described, Use its_use);

  enum class Mode { initialisation, event, running };
  struct EventState {
    Mode mode = Mode::initialisation;  // It stays so unless events are left to the importer.
    double time = 0;
    double announced = no_time;
    bool stopping = false;
  };

  // One round of an event. True if another is needed.
  virtual bool update_discrete_states() = 0;
  virtual void leave_event_mode() { call(common.enter_continuous_mode); }
  [[noreturn]] void stands_still() const;
  static constexpr int most_events_at_one_time = 10'000;
  // Whether no saved state will ever be restored.
  bool never_restores() const { return use == Use::alone || !description.restores; }

  virtual Handle instantiate(bool debug) = 0;
  // Sets structural parameters, of which there is at least one.
  virtual void configure(const std::vector<Assignment>& start) = 0;
  virtual void enter_initialisation(const Span& span) = 0;
  // For the destructor of a derived class.
  void release(Function<void(Handle)> free_instance) noexcept;
  void set_all(const std::vector<Assignment>& start, std::initializer_list<Causality> causalities);

  // Throws for any status but ok and warning: for discard, Unsolved.
  void check(Status status, const char* symbol, const Variable* variable = nullptr);
  std::string with_complaint(const std::string& what);
  [[noreturn]] void fail_step(double from, double to);

  template <class Signature, class... Arguments>
  void call(Function<Signature> function, Arguments... arguments) {
    check(binary.call(function, handle, arguments...), function.symbol);
  }

  template <class T>
  void transfer(VectorTransfer<T> function, std::span<T> values) {
    if (!values.empty()) call(function, values.data(), values.size());
  }

  // `counts` is what the function takes after the values: in FMI 3, their number.
  template <class T, class Signature, class... Counts>
  void read(Function<Signature> getter, const Variable& variable, Values& values, Counts... counts) {
    values.resize(variable.count());
    const auto raw = std::make_unique<T[]>(values.size());
    check(binary.call(getter, handle, &variable.reference, 1, raw.get(), counts...), getter.symbol,
          &variable);
    std::ranges::transform(std::span(raw.get(), values.size()), values.begin(),
                           [&](T value) { return from_raw(value, variable); });
  }

  template <class T, class Signature, class... Counts>
  void write(Function<Signature> setter, const Variable& variable, const Values& values, Counts... counts) {
    const auto raw = std::make_unique<T[]>(values.size());
    std::ranges::transform(values, raw.get(), &to_raw<T>);
    check(binary.call(setter, handle, &variable.reference, 1, raw.get(), counts...), setter.symbol,
          &variable);
  }

  Binary& binary;
  const Description& description;
  const Use use;
  const CommonFunctions& common;
  Handle handle = nullptr;
  EventState events;

 private:
  void log(Status status, Text message) noexcept;

  template <class T>
  static Scalar from_raw(T value, const Variable& variable) {
    if constexpr (std::is_same_v<T, Text>) {
      return as_utf8(value != nullptr ? value : "");
    } else if constexpr (std::is_floating_point_v<T>) {
      return double{value};
    } else {
      if (!std::in_range<std::int64_t>(+value)) {
        throw Error(quote(variable.name) + " is " + std::to_string(value) +
                    ", and a port carries less than 2^63");
      }
      return variable.storage == Storage::boolean ? std::int64_t{value != 0}
                                                  : static_cast<std::int64_t>(value);
    }
  }

  template <class T>
  static T to_raw(const Scalar& value) {
    if constexpr (std::is_same_v<T, Text>) {
      return std::get<std::string>(value).c_str();
    } else {
      return static_cast<T>(
          std::get<std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>>(value));
    }
  }

  struct Saved {
    void* own = nullptr;
    EventState events;
    CRandom::Saved random;
  };

  std::array<Saved, saved_states> saved;
  std::mutex log_guard;
  std::string last_complaint;
};

std::unique_ptr<Instance> make_instance(Binary& binary, const Description& description, Use use);
std::unique_ptr<Instance> make_fmi2_instance(Binary& binary, const Description& description, Use use);
std::unique_ptr<Instance> make_fmi3_instance(Binary& binary, const Description& description, Use use);

}  // namespace aggsim::fmu
