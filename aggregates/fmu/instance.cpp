#include "aggregates/fmu/instance.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sstream>

#include "aggregates/solver/member.hpp"

namespace aggsim::fmu {
namespace {

std::string_view name_of(Status status) {
  static constexpr std::array names{"ok", "warning", "discard", "error", "fatal", "pending"};
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "an unknown status";
}

// The coordinator puts a host's name before each line of its output, which is enough unless it is a group.
std::string prefix_for(const std::string& aggregate) {
  const char* host = std::getenv("AGGSIM_HOST");
  return host != nullptr && host == aggregate ? "" : aggregate + ": ";
}

std::mutex instances_guard;
std::set<Instance*> instances;

}  // namespace

std::unique_ptr<Instance> make_instance(Binary& binary, const Description& description, Use use) {
  return (description.version == 2 ? make_fmi2_instance : make_fmi3_instance)(binary, description, use);
}

Instance::Instance(Binary& loaded, const Description& described, Use its_use)
    : state_count(described.states),
      indicator_count(described.indicators),
      binary(loaded),
      description(described),
      use(its_use),
      common(description.version == 2 ? fmi2::common : fmi3::common) {
  const std::lock_guard lock(instances_guard);
  instances.insert(this);
}

Instance::~Instance() {
  const std::lock_guard lock(instances_guard);
  instances.erase(this);
}

void Instance::log_from(void* environment, Status status, Text message) noexcept {
  const std::lock_guard lock(instances_guard);
  auto sender = instances.find(static_cast<Instance*>(environment));
  if (sender == instances.end()) {
    sender = std::ranges::find(instances, ForeignCall::aggregate(),
                               [](const Instance* one) { return one->binary.aggregate().c_str(); });
  }
  if (sender != instances.end()) return (*sender)->log(status, message);
  if (message != nullptr) std::fprintf(stderr, "%s\n", message);
}

void Instance::initialise(const std::vector<Assignment>& start, const Span& span, bool debug) {
  using enum Causality;
  handle = instantiate(debug);
  if (handle == nullptr) throw Error(with_complaint("the FMU refused to be instantiated"));
  events.time = span.start;
  if (std::ranges::any_of(start,
                          [](const auto& one) { return one.variable->causality == structural_parameter; })) {
    configure(start);
  }
  set_all(start, {parameter, output, other});
  enter_initialisation(span);
  set_all(start, {input});
}

void Instance::set_all(const std::vector<Assignment>& start, std::initializer_list<Causality> causalities) {
  for (const auto& [variable, values] : start) {
    if (std::ranges::count(causalities, variable->causality) > 0) set(*variable, values);
  }
}

void Instance::save(std::size_t place) {
  call(common.get_state, &saved.at(place).own);
  saved[place].events = events;
  saved[place].random = binary.random_state().save();
}

void Instance::restore(std::size_t place) {
  call(common.set_state, saved.at(place).own);
  events = saved[place].events;
  binary.random_state().restore(saved[place].random);
}

void Instance::enter_event_mode() {
  if (events.mode != Mode::running) return;
  call(common.enter_event_mode);
  events.mode = Mode::event;
}

void Instance::handle_event(double time) {
  enter_event_mode();
  if (events.mode != Mode::event) return;
  events.time = time;
  for (int round = 0; update_discrete_states() && !events.stopping; ++round) {
    if (round == most_events_at_one_time) stands_still();
  }
  if (events.stopping) return;
  leave_event_mode();
  events.mode = Mode::running;
}

void Instance::stands_still() const {
  throw Error(fmt::format("the FMU has had {} events at its time {} {}, and does not get past it",
                          most_events_at_one_time, events.time, description.time_unit.name));
}

Instance::Progress Instance::step_to_event(double from, double length) {
  const std::optional<double> stopped_at = step(from, length);
  events.stopping = stopped_at.has_value();
  return {stopped_at};
}

void Instance::release(Function<void(Handle)> free_instance) noexcept {
  try {
    for (Saved& one : saved) {
      if (handle != nullptr && one.own != nullptr) binary.call(common.free_state, handle, &one.own);
    }
    if (handle != nullptr) binary.call(free_instance, handle);
  } catch (const Error& error) {
    log(Status::warning, error.what());
  }
}

void Instance::log(Status status, Text message) noexcept {
  const std::string text(trim(message != nullptr ? message : ""));
  std::string prefix = prefix_for(binary.aggregate());
  if (status != Status::ok) prefix += fmt::format("{}: ", name_of(status));
  const std::lock_guard lock(log_guard);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) std::fputs((prefix + line + '\n').c_str(), stderr);
  if (status > Status::warning) last_complaint = text;
}

void Instance::check(Status status, const char* symbol, const Variable* variable) {
  if (status == Status::ok || status == Status::warning) return;
  // After this status the standard allows no call at all, not even to free the instance.
  if (status == Status::fatal) handle = nullptr;
  const std::string what =
      with_complaint(fmt::format("the FMU answered {}{} with \"{}\"", symbol,
                                 variable != nullptr ? " of " + quote(variable->name) : "", name_of(status)));
  if (status == Status::discard) throw solver::Unsolved(what);
  throw Error(what);
}

std::string Instance::with_complaint(const std::string& what) {
  const std::lock_guard lock(log_guard);
  return what + (last_complaint.empty() ? "; \"debug: true\" may make it say why" : ": " + last_complaint);
}

void Instance::fail_step(double from, double to) {
  throw solver::Unsolved(with_complaint(
      fmt::format("the FMU could not finish its step from {0} {2} to {1} {2} (try a shorter \"period\")",
                  from, to, description.time_unit.name)));
}

}  // namespace aggsim::fmu
