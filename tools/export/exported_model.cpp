#include "tools/export/exported_model.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "coordinator/engine/options.hpp"

namespace aggsim::fmu_export {
namespace {

namespace fs = std::filesystem;
using Kind = Variable::Kind;
using Role = Variable::Role;

constexpr std::int64_t most_entities_a_step = 1'000'000;

// An importer's sum of steps may fall just short of a sample's time, so its last digits are rounded away.
Time time_of(double seconds) {
  if (!(seconds >= 0)) throw Error(fmt::format("{} s is no model time, which begins at 0", seconds));
  return Time(Duration::nearest(std::stold(fmt::format("{:.14g}", seconds)) * nanoseconds_per_second));
}

ExportedModel::Value start_value_of(const Variable& variable) {
  if (variable.kind == Kind::real) return variable.start;
  if (variable.kind == Kind::boolean) return false;
  if (variable.kind == Kind::text || variable.kind == Kind::json) return std::string();
  return std::int64_t{0};
}

ExportedModel::Value value_of(const Simulation::Signal& signal, Kind kind) {
  if (kind == Kind::real) return signal.number;
  if (kind == Kind::boolean) return signal.number != 0;
  if (kind == Kind::json) return signal.json;
  std::string text = nlohmann::json::parse(signal.json).at("value");
  if (kind == Kind::text) return text;
  return std::int64_t{std::stoll(text)};
}

}  // namespace

ExportedModel::ExportedModel(std::string resources_folder, const std::string& token,
                             Simulation::Options context)
    : resources(std::move(resources_folder)),
      manifest(Manifest::read(fs::path(resources) / Manifest::file_name)),
      options(manifest.options) {
  if (token != manifest.token) throw Error("the token is not that of this FMU's model description");
  options.stop = std::move(context.stop);
  options.observer = std::move(context.observer);
  options.install = std::move(context.install);
  options.kept_bytes = 0;
  for (const std::string& program : manifest.programs) {
    std::error_code read_only;
    fs::permissions(fs::path(resources) / program, fs::perms::owner_exec, fs::perm_options::add, read_only);
  }
  reset();
}

void ExportedModel::reset() {
  simulation.reset();
  mode = Mode::instantiated;
  start_time = Time();
  stop_time.reset();
  changed_parameters.clear();
  values.clear();
  for (const Variable& one : manifest.variables) values.push_back(start_value_of(one));
}

void ExportedModel::expect(Mode wanted, const char* action) const {
  if (mode != wanted) throw Error(fmt::format("the FMI standard does not allow it to {} now", action));
}

void ExportedModel::set_times(double start, std::optional<double> stop) {
  expect(Mode::instantiated, "set the start time");
  start_time = time_of(start);
  stop_time.reset();
  if (stop) stop_time = time_of(std::min(*stop, 1e18));
  simulation.reset();
}

void ExportedModel::enter_initialisation() {
  expect(Mode::instantiated, "enter initialisation");
  mode = Mode::initialising;
}

void ExportedModel::exit_initialisation() {
  expect(Mode::initialising, "leave initialisation");
  start_if_stale();
  mode = Mode::stepping;
}

void ExportedModel::start_if_stale() {
  if (simulation) return;
  Simulation::Options wanted = options;
  for (const auto& [name, value] : changed_parameters) wanted.set[name] = fmt::to_string(value);
  const std::string path = fs::path(resources) / manifest.model;
  // The model's `until` is only the default of the importer's stop time.
  coordinator::Mistakes found_at_start;
  const std::optional<Time> until =
      coordinator::load_driven_model(path, nullptr, wanted, found_at_start).clock.until;
  if (stop_time && until && *stop_time > *until) wanted.until = fmt::format("{} ns", stop_time->ns());
  // Without one, a model that has nothing left to do would end the importer's run.
  if (!until) wanted.until = stop_time ? fmt::format("{} ns", stop_time->ns()) : "1e17 s";
  sent = values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Variable& one = manifest.variables[index];
    if (one.role == Role::output) values[index] = start_value_of(one);
    if (one.kind == Kind::entities) sent[index] = start_value_of(one);
    if (one.role != Role::input || one.kind == Kind::entities) continue;
    if (const std::optional<Simulation::Value> signal = signal_for(index))
      wanted.inputs[one.source] = *signal;
  }
  simulation.emplace(path, wanted);
  Simulation::Assignments parameters = simulation->parameters();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Variable& one = manifest.variables[index];
    if (one.role == Role::computed) values[index] = number_in(parameters[one.source]).value_or(one.start);
  }
  if (simulation->running()) simulation->advance_to(start_time);
  read_outputs();
}

std::optional<Simulation::Value> ExportedModel::signal_for(std::size_t index) const {
  const Value& value = values[index];
  if (const double* number = std::get_if<double>(&value)) return *number;
  if (manifest.variables[index].kind != Kind::json)
    return Simulation::Json{
        std::visit([](const auto& plain) { return nlohmann::json(plain).dump(); }, value)};
  const auto& json = std::get<std::string>(value);
  return json.empty() ? std::nullopt : std::optional<Simulation::Value>(Simulation::Json{json});
}

void ExportedModel::send_changed_inputs() {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Variable& one = manifest.variables[index];
    if (one.role != Role::input || values[index] == sent[index]) continue;
    if (one.kind == Kind::entities) {
      const std::int64_t before = std::get<std::int64_t>(sent[index]);
      const std::int64_t count = std::get<std::int64_t>(values[index]);
      if (count < before || count - before > most_entities_a_step) {
        throw Error(
            fmt::format("{} counts the entities so far, so it may rise by {} a step and never fall; it went "
                        "from {} to {}",
                        quote(one.name), most_entities_a_step, before, count));
      }
      for (std::int64_t made = before; made < count; ++made)
        simulation->send(one.source, Simulation::Json{"{}"});
    } else if (const std::optional<Simulation::Value> signal = signal_for(index)) {
      simulation->send(one.source, *signal);
    }
    sent[index] = values[index];
  }
}

void ExportedModel::read_outputs() {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Variable& one = manifest.variables[index];
    if (one.role == Role::time) values[index] = seconds();
    if (one.role != Role::output) continue;
    if (one.kind == Kind::entities) {
      values[index] = static_cast<std::int64_t>(simulation->count(one.source));
    } else if (const std::optional<Simulation::Signal> signal = simulation->get(one.source)) {
      values[index] = value_of(*signal, one.kind);
    }
  }
}

bool ExportedModel::do_step(double start, double length) {
  expect(Mode::stepping, "make a step");
  if (!simulation->running()) return false;
  if (!(std::abs(start - seconds()) <= 1e-8 * (1 + seconds())))
    throw Error(fmt::format("the step starts at {} s, but the model is at {} s, and cannot go back or leap",
                            start, seconds()));
  if (!(length >= 0)) throw Error(fmt::format("a step cannot have the length {}", length));
  const Time end = std::max(time_of(start + length), simulation->now());
  send_changed_inputs();
  simulation->advance_to(end);
  read_outputs();
  // An importer's last step may pass its stop time by a rounding error.
  return (end - simulation->now()).seconds() <= 1e-9 * length;
}

std::string ExportedModel::terminate() {
  const bool has_run = std::exchange(mode, Mode::terminated) == Mode::stepping;
  return has_run ? simulation->finish().summary : "";
}

const Variable& ExportedModel::variable(std::uint32_t reference) const {
  if (reference >= values.size())
    throw Error(fmt::format("no variable has the value reference {}", reference));
  return manifest.variables[reference];
}

const ExportedModel::Value& ExportedModel::get(std::uint32_t reference) {
  const Role role = variable(reference).role;
  if (mode == Mode::initialising && role != Role::input) start_if_stale();
  return values[reference];
}

void ExportedModel::set(std::uint32_t reference, Value value) {
  const Variable& one = variable(reference);
  const bool is_start_value = mode == Mode::instantiated || mode == Mode::initialising;
  if (one.role != Role::input && (one.role != Role::parameter || !is_start_value))
    throw Error(quote(one.name) +
                " cannot be set: only inputs can, and parameters until initialisation ends");
  if (value.index() != values[reference].index()) throw Error(quote(one.name) + " has another type");
  if (value == values[reference]) return;
  if (one.role == Role::parameter) changed_parameters[one.source] = std::get<double>(value);
  values[reference] = std::move(value);
  if (is_start_value) simulation.reset();
}

}  // namespace aggsim::fmu_export
