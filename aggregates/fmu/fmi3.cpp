#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {
namespace {

void on_log(void* environment, Status status, Text, Text message) {
  static_cast<Instance*>(environment)->log(status, message);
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

class Fmi3 final : public Instance {
 public:
  Fmi3(Binary& loaded, const Description& described) : Instance(loaded, described) {}
  ~Fmi3() override { release(fmi3::free_instance); }

 private:
  // Without event mode and early return, the FMU deals with its events inside a step.
  Handle instantiate(bool debug) override {
    return binary.call(fmi3::instantiate, binary.aggregate().c_str(), description.token.c_str(),
                       resources.c_str(), false, debug, false, false, nullptr, 0,
                       static_cast<Instance*>(this), &on_log, nullptr);
  }

  void configure(const std::vector<Assignment>& start) override {
    call(fmi3::enter_configuration);
    set_all(start, {Causality::structural_parameter});
    call(fmi3::exit_configuration);
  }

  void enter_initialisation(std::optional<double> stop) override {
    const std::optional<double>& tolerance = description.tolerance;
    call(fmi3::enter_initialisation, tolerance.has_value(), tolerance.value_or(0), 0.0, stop.has_value(),
         stop.value_or(0));
  }

  void exit_initialisation() override { call(fmi3::exit_initialisation); }
  void terminate() override { call(fmi3::terminate); }

  void get(const Variable& variable, Values& values) override {
    with_functions(variable.storage, [&]<class T>(fmi3::Transfer<T> getter, auto) {
      read<T>(getter, variable, values, variable.count());
    });
  }

  void set(const Variable& variable, const Values& values) override {
    with_functions(variable.storage, [&]<class T>(fmi3::Transfer<T>, auto setter) {
      write<T>(setter, variable, values, values.size());
    });
  }

  std::optional<double> step(double from, double to) override {
    bool event = false;
    bool stop = false;
    bool early = false;
    double reached = to;
    const Status status =
        binary.call(fmi3::do_step, handle, from, to - from, true, &event, &stop, &early, &reached);
    if (status != Status::discard) check(status, fmi3::do_step.symbol);
    if (stop) return reached;
    // Otherwise `reached` may differ from `to`: a solver with a fixed step lands where it can.
    if (status == Status::discard || (early && reached < to)) fail_step(from, to);
    return std::nullopt;
  }

  // The FMU may keep a pointer to it.
  std::string resources = binary.resources() / "";
};

}  // namespace

std::unique_ptr<Instance> make_fmi3_instance(Binary& binary, const Description& description) {
  return std::make_unique<Fmi3>(binary, description);
}

}  // namespace aggsim::fmu
