#include "aggregates/fmu/fmi3.hpp"

namespace aggsim::fmu {
namespace {

void on_fmi3_log(void* environment, Status status, Text, Text message) {
  Instance::log_from(environment, status, message);
}

// Calls `use` with the getter and the setter for that storage.
template <class Use>
void with_functions(Storage storage, const Use& use) {
  switch (storage) {
    case Storage::float32:
      return use(fmi3::get_float32, fmi3::set_float32);
    case Storage::float64:
      return use(fmi3::get_float64, fmi3::set_float64);
    case Storage::int8:
      return use(fmi3::get_int8, fmi3::set_int8);
    case Storage::uint8:
      return use(fmi3::get_uint8, fmi3::set_uint8);
    case Storage::int16:
      return use(fmi3::get_int16, fmi3::set_int16);
    case Storage::uint16:
      return use(fmi3::get_uint16, fmi3::set_uint16);
    case Storage::int32:
      return use(fmi3::get_int32, fmi3::set_int32);
    case Storage::uint32:
      return use(fmi3::get_uint32, fmi3::set_uint32);
    case Storage::int64:
      return use(fmi3::get_int64, fmi3::set_int64);
    case Storage::uint64:
      return use(fmi3::get_uint64, fmi3::set_uint64);
    case Storage::boolean:
      return use(fmi3::get_boolean, fmi3::set_boolean);
    case Storage::string:
      return use(fmi3::get_string, fmi3::set_string);
  }
}

}  // namespace

Handle Fmi3::instantiate_with(bool debug, bool event_mode, bool early_return) {
  Instance* self = this;
  if (description.interface == Interface::exchange) {
    return binary.call(fmi3::instantiate_for_exchange, binary.aggregate().c_str(), description.token.c_str(),
                       resources.c_str(), false, debug, self, &on_fmi3_log);
  }
  std::vector<Reference> inputs;
  for (const Variable& variable : description.variables) {
    if (use == Use::in_solver && description.asks_for_intermediate_inputs && variable.is_intermediate &&
        variable.continuous && !variable.is_alias)
      inputs.push_back(variable.reference);
  }
  return binary.call(fmi3::instantiate, binary.aggregate().c_str(), description.token.c_str(),
                     resources.c_str(), false, debug, event_mode, early_return, inputs.data(), inputs.size(),
                     self, &on_fmi3_log, inputs.empty() ? nullptr : &on_intermediate_update);
}

// No exception may pass through the FMU's code.
void Fmi3::on_intermediate_update(void* environment, double time, bool set_wanted, bool, bool, bool,
                                  bool* returns, double*) {
  auto& self = static_cast<Fmi3&>(*static_cast<Instance*>(environment));
  if (returns != nullptr) *returns = false;
  try {
    if (set_wanted && !self.failed_update) self.set_intermediate_inputs(time);
  } catch (...) {
    self.failed_update = std::current_exception();
  }
}

void Fmi3::configure(const std::vector<Assignment>& start) {
  call(fmi3::enter_configuration);
  set_all(start, {Causality::structural_parameter});
  call(fmi3::exit_configuration);
}

void Fmi3::enter_initialisation(const Span& span) {
  if (description.interface == Interface::exchange) {
    call(fmi3::count_states, &state_count);
    call(fmi3::count_indicators, &indicator_count);
  }
  const std::optional<double>& tolerance = description.tolerance;
  call(fmi3::enter_initialisation, tolerance.has_value(), tolerance.value_or(0), span.start,
       span.stop.has_value(), span.stop.value_or(0));
}

void Fmi3::get(const Variable& variable, Values& values) {
  with_functions(variable.storage, [&]<class T>(fmi3::Transfer<T> getter, auto) {
    read<T>(getter, variable, values, variable.count());
  });
}

void Fmi3::set(const Variable& variable, const Values& values) {
  with_functions(variable.storage, [&]<class T>(fmi3::Transfer<T>, auto setter) {
    write<T>(setter, variable, values, values.size());
  });
}

void Fmi3::get_reals(const Variable& variable, double* values) {
  check(binary.call(fmi3::get_float64, handle, &variable.reference, 1, values, variable.count()),
        fmi3::get_float64.symbol, &variable);
}

void Fmi3::set_reals(const Variable& variable, const double* values) {
  check(binary.call(fmi3::set_float64, handle, &variable.reference, 1, values, variable.count()),
        fmi3::set_float64.symbol, &variable);
}

bool Fmi3::complete_step() {
  bool event = false;
  call(fmi3::complete_step, never_restores(), &event, &events.stopping);
  return event;
}

bool Fmi3::update_discrete_states() {
  bool again = false;
  bool ignored = false;
  bool has_next = false;
  call(fmi3::update_discrete_states, &again, &events.stopping, &ignored, &ignored, &has_next,
       &events.announced);
  if (!has_next) events.announced = no_time;
  return again;
}

Fmi3::StepOutcome Fmi3::do_step(double from, double length) {
  StepOutcome outcome{from + length};
  const Status status = binary.call(fmi3::do_step, handle, from, length, never_restores(), &outcome.event,
                                    &outcome.stop, &outcome.early, &outcome.reached);
  if (failed_update) std::rethrow_exception(std::exchange(failed_update, nullptr));
  if (status != Status::discard) check(status, fmi3::do_step.symbol);
  if (status == Status::discard && !outcome.stop) fail_step(from, from + length);
  return outcome;
}

std::optional<double> Fmi3::step(double from, double length) {
  const StepOutcome outcome = do_step(from, length);
  if (outcome.stop) return outcome.reached;
  if (outcome.early && outcome.reached < from + length) fail_step(from, from + length);
  return std::nullopt;
}

std::unique_ptr<Instance> make_fmi3_instance(Binary& binary, const Description& description, Use use) {
  if (description.has_clocks || description.interface == Interface::exchange ||
      (description.has_event_mode && use == Use::in_solver))
    return make_event_mode_instance(binary, description, use);
  return std::make_unique<Fmi3>(binary, description, use);
}

}  // namespace aggsim::fmu
