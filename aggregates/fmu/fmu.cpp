#include "aggregates/fmu/fmu.hpp"

#include <fmt/format.h>

#include <aggsim/event.hpp>
#include <aggsim/port_units.hpp>
#include <cstdlib>

#include "aggregates/fmu/members.hpp"
#include "aggregates/fmu/start_values.hpp"
#include "aggregates/solver/driver.hpp"
#include "aggregates/solver/solver_type.hpp"

namespace aggsim::fmu {
namespace {

constexpr Duration nanosecond = Duration::from_ns(1);

// For model exchange it is a solver of one member, unless it is a member of another.
class Fmu : public Aggregate, public solver::Solvable {
  Param<Path> file{this, "file", "an .fmu file of FMI 2 or 3, for co-simulation or model exchange"};
  Choice interface{
      this, "interface", "which to use, if the file has both", {"cosimulation", "exchange"}, optional};
  solver::Tolerance tolerance{this, "for model exchange: relative error allowed in a step"};
  Param<bool> feed_through{this, "feed_through",
                           "false if no output follows an input at once, whatever the FMU declares", "true"};
  Param<Period> period{this, "period", "length of a step, if not the one that the FMU suggests", optional};
  Param<Setting> start_time{this, "start_time", "the FMU's own time at model time 0, if not its startTime",
                            optional};
  Param<Setting> start_values{this, "start", "map of variables to their starting values", optional};
  Param<Setting> ports{this, "ports", "map of further ports to variables, like {speed: der(x)}", optional};
  Param<Names> as_real{this, "as_real", "integer and boolean ports that are to carry reals", optional};
  PortUnits units{this};
  Param<std::string> debug{this, "debug", "true turns on the FMU's own debug log", "false"};
  MorePorts more{this, "a held input or an output for each of the FMU's; see aggsim describe FILE.fmu"};
  Output<Real> terminated{
      this, stop_port, {.about = "stops the run when the FMU asks to", .stops_run = true}};
  LateEvent settled{this, "settled", &Fmu::leave_initialisation, Band::settled};
  Event step_due{this, "step", &Fmu::step};
  solver::Driver driver{this, Band::settled};

  // Each of these refers to those above it.
  Description description;
  std::vector<Assignment> assignments;
  std::optional<Exchange> exchange;
  std::optional<Binary> binary;
  std::unique_ptr<solver::Member> member;
  std::unique_ptr<Instance> instance;  // Only for co-simulation outside a solver.

  std::optional<Period> step_length;
  bool debugging = false;
  std::optional<OwnTime> own_time;
  bool initialising = true;
  bool lags = false;
  Time last_sample;

  void on_setup() override {
    if (!open()) return;
    if (!is_solver_member(*this)) step_length = choose_period(*this, period, description);
    const double start = choose_start();
    if (step_length) own_time.emplace(description, *step_length, start);
    warn_of_what_is_not_followed();
    assignments = read_start_values(start_values, description);
    exchange.emplace(this, bind_ports(description, ports, as_real));
    units.apply(exchange->real_ports());
    try {
      debugging = parse_truth(debug());
    } catch (const Error& error) {
      debug.refuse(fmt::format("is wrong: {}", error.what()));
    }
    if (binary) make_member(start);
  }

  bool is_exchange() const { return description.interface == Interface::exchange; }

  void make_member(double start) {
    if (!feed_through.is_constant()) return feed_through.refuse("takes true or false");
    member = (is_exchange() ? make_exchange_member : make_cosimulation_member)(
        {*this, description, *binary, *exchange, terminated, assignments, start, debugging, feed_through()});
    if (period.has_value()) member->period = period();
    member->tolerance = tolerance();
    if (tolerance() && !is_exchange())
      tolerance.refuse(
          "is for model exchange; an FMU for co-simulation has its own, and a solver's bounds the coupling");
    solver::declare_groups(*member);
    if (is_exchange() || description.restores || !is_solver_member(*this)) return;
    refuse_if_in_loop(
        *this,
        "it lies on an algebraic loop, which is solved by repeating steps, but it cannot restore a saved "
        "state "
        "(canGetAndSetFMUstate); give a link of the loop a delay or, if none of its outputs really follows "
        "an input at once, give it \"feed_through: false\"");
  }

  solver::Member* as_member() override { return member.get(); }

  // Gives whether the description could be read: then the other parameters can be checked.
  bool open() {
    const std::filesystem::path path = locate(file().text);
    reads_file(*this, path);
    try {
      const Archive archive(path);
      description = read_description(
          archive, interface.has_value() ? std::optional(static_cast<Interface>(interface())) : std::nullopt);
      if (binary.emplace(archive, description, name(), stream("rand")).stays_loaded())
        retire_process_after_run(*this);
    } catch (const Error& error) {
      file.refuse(fmt::format("names {}, which {}", path.lexically_normal().string(), error.what()));
    }
    return description.version != 0;
  }

  double choose_start() const {
    if (!start_time.given()) return description.start_time;
    try {
      if (start_time().kind != Setting::Kind::text) throw Error("one value is needed, not a list or a map");
      const Unit own(Duration::nearest(description.time_unit.seconds * 1e9L));
      return parse_number(start_time().formula(), own);
    } catch (const Error& error) {
      start_time.refuse(fmt::format("is wrong: {}", error.what()));
      return 0;
    }
  }

  void warn_of_what_is_not_followed() {
    if (!description.time_unit.is_time) {
      warn("the FMU's independent variable is in " + quote(description.time_unit.name) +
           ", which is no known unit of time; it is taken for seconds");
    }
    std::vector<std::string> idle;
    for (const InputClock& one : description.input_clocks) {
      if (one.kind == InputClock::Kind::triggered) idle.push_back(quote(one.name));
    }
    if (!idle.empty()) warn("a triggered clock has no port, so nothing activates " + list_names(idle));
  }

  void on_start() override {
    if (is_exchange()) return driver.start({member.get()}, {}, {.period = step_length.value()});
    instance = make_instance(*binary, description, Use::alone);
    binary->note_time(own_time->at(now()));
    instance->initialise(assignments, own_time->span(clock().until), debugging);
    exchange->start(*instance);
    schedule_step();
    if (!exchange->has_linked_input()) return leave_initialisation();
    exchange->send_changed_outputs(*instance);
    settled.at_end_of_instant();
  }

  // Some FMUs compute their outputs only here.
  void leave_initialisation() {
    instance->exit_initialisation();
    initialising = false;
    exchange->send_changed_outputs(*instance);
    promise_quiet();
  }

  // A step uses the inputs held after the last microstep of its starting time. Later ones wait for the next.
  void on_inputs() override {
    if (is_exchange()) return driver.take_inputs();
    if (now() != last_sample) return;
    if (now() == Time() && !initialising) return latch_late_inputs();
    exchange->latch_inputs();
    if (!initialising) return;
    exchange->set_inputs(*instance);
    exchange->send_changed_outputs(*instance);
  }

  void latch_late_inputs() {
    const std::vector<std::string> changed = exchange->latch_changes();
    if (changed.empty()) return;
    warn(list_names(changed) +
         " changed at time 0 after the FMU had left initialisation, since an FMU upstream sets its outputs "
         "only "
         "on leaving it; this one was initialised with the earlier value, and shows the change at its next "
         "sample");
  }

  void step() {
    exchange->set_inputs(*instance);
    std::optional<double> stopped_at;
    while (!stopped_at) {
      const std::optional<OwnTime::Step> next = own_time->step_towards(now());
      if (!next) break;
      stopped_at = instance->step(next->from, next->length);
      binary->note_time(own_time->at(own_time->reached()));
    }
    last_sample = now();
    exchange->send_outputs(*instance);
    if (stopped_at) return stop(*stopped_at);
    if (own_time->reached() != now()) warn_of_lag();
    exchange->latch_inputs();
    schedule_step();
    promise_quiet();
  }

  void warn_of_lag() {
    if (std::exchange(lags, true)) return;
    warn(
        "the FMU takes steps of one length only, and they do not end on the clock's \"step\", so its outputs "
        "are "
        "sent late; make \"period\" a multiple of the step");
  }

  void promise_quiet() { quiet_until(step_due.pending() ? Tag(step_due.due()) : Tag::never()); }

  void schedule_step() {
    // This skips the samples that a longer fixed step has passed.
    const Time next = step_length->at(step_length->first_from(now() + nanosecond));
    const Time end = clock().until.value_or(next);
    if (next <= end) return step_due.at(next);
    if (now() == end) return;
    if (description.variable_step) return step_due.at(end);
    own_time->warn_of_early_end(*this);
  }

  void stop(double time) {
    if (time < own_time->at(Time::from_ns(now().ns() - 1))) own_time->warn_of_late_stop(*this, time);
    terminated.send(1);
    quiet_until(Tag::never());
  }

  // A stop link may have ended the run between two steps. The FMU then stays at the earlier one.
  void on_end() override {
    if (driver.has_started()) driver.end();
    if (!instance) return;
    if (initialising) instance->exit_initialisation();
    instance->terminate();
  }
};

}  // namespace

AggregateType fmu_type() { return type_of<Fmu>("fmu", "Runs a functional mock-up unit, by FMI 2 or 3."); }

std::filesystem::path locate(const std::filesystem::path& path) {
  constexpr std::string_view mark = "example:";
  const std::string name = path.filename();
  if (!name.starts_with(mark)) return path;
  // A host of a user's own does not lie in aggsim's tree, so the coordinator tells it where that is.
  const char* given = std::getenv("AGGSIM_TREE");
  const std::filesystem::path tree =
      given != nullptr ? given : std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return (tree / "lib/aggsim" / name.substr(mark.size())).replace_extension(".fmu");
}

}  // namespace aggsim::fmu
