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
  return binary.call(fmi3::instantiate, binary.aggregate().c_str(), description.token.c_str(),
                     resources.c_str(), false, debug, event_mode, early_return, nullptr, 0,
                     static_cast<Instance*>(this), &on_fmi3_log, nullptr);
}

void Fmi3::configure(const std::vector<Assignment>& start) {
  call(fmi3::enter_configuration);
  set_all(start, {Causality::structural_parameter});
  call(fmi3::exit_configuration);
}

void Fmi3::enter_initialisation(const Span& span) {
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

Fmi3::StepOutcome Fmi3::do_step(double from, double length) {
  StepOutcome outcome{from + length};
  const Status status = binary.call(fmi3::do_step, handle, from, length, true, &outcome.event, &outcome.stop,
                                    &outcome.early, &outcome.reached);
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

std::unique_ptr<Instance> make_fmi3_instance(Binary& binary, const Description& description) {
  if (description.has_clocks) return make_clocked_instance(binary, description);
  return std::make_unique<Fmi3>(binary, description);
}

}  // namespace aggsim::fmu
