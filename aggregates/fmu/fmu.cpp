#include "aggregates/fmu/fmu.hpp"

#include <fmt/format.h>

#include <aggsim/event.hpp>

#include "aggregates/fmu/exchange.hpp"
#include "aggregates/fmu/start_values.hpp"
#include "aggregates/library/real_ports.hpp"

namespace aggsim::fmu {
namespace {

constexpr Duration nanosecond = Duration::from_ns(1);

class Fmu : public Aggregate {
  Param<Path> file{this, "file", "an .fmu file, for co-simulation by FMI 2 or 3"};
  Param<Period> period{this, "period", "length of a step, if not the one that the FMU suggests", optional};
  Param<Setting> start_values{this, "start", "map of variables to their starting values", optional};
  Param<Setting> ports{this, "ports", "map of further ports to variables, like {speed: der(x)}", optional};
  Param<Names> as_real{this, "as_real", "integer and boolean ports that are to carry reals", optional};
  library::PortUnits units{this};
  Param<std::string> debug{this, "debug", "true turns on the FMU's own debug log", "false"};
  MorePorts more{this, "a held input or an output for each of the FMU's; see aggsim describe FILE.fmu"};
  Output<Real> terminated{
      this, stop_port, {.about = "stops the run when the FMU asks to", .stops_run = true}};
  Event step_due{this, "step", &Fmu::step};

  // Each of these refers to those above it.
  Description description;
  std::vector<Assignment> assignments;
  std::optional<Exchange> exchange;
  std::optional<Binary> binary;
  std::unique_ptr<Instance> instance;

  std::optional<Period> step_length;
  bool debugging = false;
  Time reached;  // The FMU's own time. It is in initialisation while this is 0.

  void on_setup() override {
    if (!open()) return;
    choose_step_length();
    assignments = read_start_values(start_values, description);
    exchange.emplace(this, bind_ports(description, ports, as_real));
    units.apply(exchange->real_ports());
    try {
      debugging = parse_truth(debug());
    } catch (const Error& error) {
      debug.refuse(fmt::format("is wrong: {}", error.what()));
    }
  }

  // Gives whether the description could be read: then the other parameters can be checked.
  bool open() {
    const std::filesystem::path path = locate(file().text);
    try {
      const Archive archive(path);
      description = read_description(archive);
      if (binary.emplace(archive, description, name()).stays_loaded()) retire_process_after_run(*this);
    } catch (const Error& error) {
      file.refuse(fmt::format("names {}, which {}", path.lexically_normal().string(), error.what()));
    }
    return description.version != 0;
  }

  void choose_step_length() {
    const double suggested = description.step_seconds.value_or(0);
    if (period.has_value()) {
      step_length = period();
    } else if (suggested >= 1e-9 && suggested < 1e18) {
      step_length = Period(std::chrono::duration<long double>(suggested));
    } else if (!period.given()) {
      period.refuse("is missing, and the FMU suggests none; give the length of a step, like 0.1 s");
    }
  }

  void on_start() override {
    const std::optional<Time>& until = clock().until;
    instance = (description.version == 2 ? make_fmi2_instance : make_fmi3_instance)(*binary, description);
    instance->initialise(assignments, until ? std::optional(until->seconds()) : std::nullopt, debugging);
    exchange->start(*instance);
    exchange->send_outputs(*instance);
    schedule_step();
  }

  // A step uses the inputs held after the last microstep of its starting time. Later ones wait for the next.
  void on_inputs() override {
    if (now() != reached) return;
    exchange->latch_inputs();
    if (now() > Time()) return;
    exchange->set_inputs(*instance);
    exchange->send_changed_outputs(*instance);
  }

  void step() {
    if (reached == Time()) instance->exit_initialisation();
    exchange->set_inputs(*instance);
    const std::optional<double> stopped_at = instance->step(reached.seconds(), now().seconds());
    reached = now();
    binary->note_time(reached.seconds());
    exchange->send_outputs(*instance);
    if (stopped_at) return stop(*stopped_at);
    exchange->latch_inputs();
    schedule_step();
    quiet_until(step_due.pending() ? Tag(step_due.due()) : Tag::never());
  }

  void schedule_step() {
    // This skips the samples that a longer fixed step has passed.
    const Time next = step_length->at(step_length->first_from(now() + nanosecond));
    const Time end = clock().until.value_or(next);
    if (next <= end) return step_due.at(next);
    if (now() == end) return;
    if (description.variable_step) return step_due.at(end);
    warn(fmt::format("the FMU takes steps of one length only, so its last was at {}", unit().show(now())));
  }

  void stop(double seconds) {
    if (seconds + nanosecond.seconds() < now().seconds()) {
      warn(fmt::format("the FMU asked to stop at {:.9g} s, and the run went on to the end of that step",
                       seconds));
    }
    terminated.send(1);
    quiet_until(Tag::never());
  }

  // A stop link may have ended the run between two steps. The FMU then stays at the earlier one.
  void on_end() override {
    if (reached == Time()) instance->exit_initialisation();
    instance->terminate();
  }
};

}  // namespace

AggregateType fmu_type() { return type_of<Fmu>("fmu", "Runs a functional mock-up unit, by FMI 2 or 3."); }

std::filesystem::path locate(const std::filesystem::path& path) {
  constexpr std::string_view mark = "example:";
  const std::string name = path.filename();
  if (!name.starts_with(mark)) return path;
  const auto tree = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return (tree / "lib/aggsim" / name.substr(mark.size())).replace_extension(".fmu");
}

}  // namespace aggsim::fmu
