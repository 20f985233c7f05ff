#include <fmt/format.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {
namespace {

std::string uri_of(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const unsigned char c : path.string()) {
    const bool plain = (c < 0x80 && std::isalnum(c) != 0) || c == '/' || c == '-' || c == '.' || c == '_';
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

void on_fmi2_log(void* environment, Text, Status status, Text, Text format, ...) {
  std::array<char, 8192> message{};
  va_list arguments;
  va_start(arguments, format);
  if (format != nullptr) std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  Instance::log_from(environment, status, message.data());
}

class Fmi2 final : public Instance {
 public:
  Fmi2(Binary& loaded, const Description& described, Use its_use) : Instance(loaded, described, its_use) {}
  ~Fmi2() override { release(fmi2::free_instance); }

 private:
  Handle instantiate(bool debug) override {
    return binary.call(fmi2::instantiate, binary.aggregate().c_str(),
                       description.interface == Interface::exchange ? fmi2::Interface::model_exchange
                                                                    : fmi2::Interface::co_simulation,
                       description.token.c_str(), resources.c_str(), &callbacks, 0, debug ? 1 : 0);
  }

  void configure(const std::vector<Assignment>&) override {
    throw Error("FMI 2 has no structural parameters");
  }

  void enter_initialisation(const Span& span) override {
    const std::optional<double>& tolerance = description.tolerance;
    call(fmi2::set_up_experiment, tolerance ? 1 : 0, tolerance.value_or(0), span.start, span.stop ? 1 : 0,
         span.stop.value_or(0));
    call(fmi2::enter_initialisation);
  }

  void exit_initialisation() override {
    call(fmi2::exit_initialisation);
    if (description.interface != Interface::exchange) return;
    events.mode = Mode::event;
    handle_event(events.time);
  }
  void terminate() override { call(fmi2::terminate); }

  void get(const Variable& variable, Values& values) override {
    switch (variable.kind()) {
      case Kind::real:
        return read<double>(fmi2::get_real, variable, values);
      case Kind::integer:
        return read<int>(fmi2::get_integer, variable, values);
      case Kind::boolean:
        return read<fmi2::Boolean>(fmi2::get_boolean, variable, values);
      case Kind::text:
        return read<Text>(fmi2::get_string, variable, values);
    }
  }

  void set(const Variable& variable, const Values& values) override {
    switch (variable.kind()) {
      case Kind::real:
        return write<double>(fmi2::set_real, variable, values);
      case Kind::integer:
        return write<int>(fmi2::set_integer, variable, values);
      case Kind::boolean:
        return write<fmi2::Boolean>(fmi2::set_boolean, variable, values);
      case Kind::text:
        return write<Text>(fmi2::set_string, variable, values);
    }
  }

  void get_reals(const Variable& variable, double* values) override {
    check(binary.call(fmi2::get_real, handle, &variable.reference, 1, values), fmi2::get_real.symbol,
          &variable);
  }
  void set_reals(const Variable& variable, const double* values) override {
    check(binary.call(fmi2::set_real, handle, &variable.reference, 1, values), fmi2::set_real.symbol,
          &variable);
  }
  void set_slope(const Variable& variable, double slope) override {
    const int order = 1;
    call(fmi2::set_input_derivatives, &variable.reference, 1, &order, &slope);
  }

  bool complete_step() override {
    fmi2::Boolean event = 0;
    fmi2::Boolean terminate = 0;
    call(fmi2::complete_step, never_restores() ? 1 : 0, &event, &terminate);
    events.stopping = terminate != 0;
    return event != 0;
  }

  bool update_discrete_states() override {
    fmi2::EventInfo info{};
    call(fmi2::new_discrete_states, &info);
    events.stopping = info.terminate != 0;
    events.announced = info.has_next_event != 0 ? info.next_event : no_time;
    return info.again != 0;
  }

  std::optional<double> step(double from, double length) override {
    const double to = from + length;
    const Status status = binary.call(fmi2::do_step, handle, from, length, never_restores() ? 1 : 0);
    if (status != Status::discard) {
      check(status, fmi2::do_step.symbol);
      return std::nullopt;
    }
    // It has made a part of the step, which is how it asks to stop. It may not know either answer.
    fmi2::Boolean terminated = 0;
    double reached = to;
    if (!answers(fmi2::boolean_status, fmi2::Question::terminated, terminated) || terminated == 0) {
      fail_step(from, to);
    }
    return answers(fmi2::real_status, fmi2::Question::last_successful_time, reached) ? reached : to;
  }

  template <class T>
  bool answers(Function<Status(Handle, fmi2::Question, T*)> function, fmi2::Question question, T& answer) {
    const Status status = binary.call(function, handle, question, &answer);
    if (status == Status::fatal) check(status, function.symbol);
    return status <= Status::warning;
  }

  // The FMU may keep pointers to these.
  std::string resources = uri_of(binary.resources());
  fmi2::Callbacks callbacks{&on_fmi2_log, &std::calloc, &std::free, nullptr, static_cast<Instance*>(this)};
};

}  // namespace

std::unique_ptr<Instance> make_fmi2_instance(Binary& binary, const Description& description, Use use) {
  return std::make_unique<Fmi2>(binary, description, use);
}

}  // namespace aggsim::fmu
