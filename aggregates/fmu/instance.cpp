#include "aggregates/fmu/instance.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sstream>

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

Instance::Instance(Binary& loaded, const Description& described) : binary(loaded), description(described) {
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
  if (handle == nullptr) fail("the FMU refused to be instantiated");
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

void Instance::release(Function<void(Handle)> free_instance) noexcept {
  try {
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
  fail(fmt::format("the FMU answered {}{} with \"{}\"", symbol,
                   variable != nullptr ? " of " + quote(variable->name) : "", name_of(status)));
}

void Instance::fail(const std::string& what) {
  const std::lock_guard lock(log_guard);
  throw Error(what +
              (last_complaint.empty() ? "; \"debug: true\" may make it say why" : ": " + last_complaint));
}

void Instance::fail_step(double from, double to) {
  fail(fmt::format("the FMU could not finish its step from {0} {2} to {1} {2} (try a shorter \"period\")",
                   from, to, description.time_unit.name));
}

}  // namespace aggsim::fmu
