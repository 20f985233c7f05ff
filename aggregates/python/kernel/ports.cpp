// Outputs, and the delivery of signals to inputs.
#include "aggregates/python/kernel/carrier.hpp"
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/task.hpp"

namespace aggsim::python {
namespace {

// A port's `part` is its Carrier.
template <class Declare>
aggsim_id declare_port(Member& port, const Text& name, Carrier& carrier, const Text& about, const Text& unit,
                       const Declare& declare) {
  port.part = share(carrier.self());
  const Text type(carrier.name.get());
  const std::string_view descriptors = bytes_in(carrier.descriptors.get());
  const aggsim_port spec{name, type, about, unit, descriptors.data(), descriptors.size()};
  return present(declare(port.home().id, &spec));
}

aggsim_id declare_output(Member& port, Text name, Carrier& carrier, Text about, Text unit) {
  return declare_port(port, name, carrier, about, unit, aggsim_output);
}

void send_value(Member& output, PyObject* value) {
  const aggsim_id id = output.id();
  output.part.as<Carrier>().send(id, value);
}

bool is_linked(Member& output) { return checked(aggsim_linked(output.id())) != 0; }

// The `data` of an input's handler.
struct Receiver : Object {
  auto references() { return std::array{&input, &function}; }

  Ref input;
  Ref function;
};

void deliver(void* data) noexcept {
  const Receiver& receiver = *static_cast<Receiver*>(data);
  const auto& input = receiver.input.as<Member>();
  auto& home = input.its_home.as<Home>();
  home.run([&] {
    const Ref value = input.part.as<Carrier>().read(input.handle);
    adopt(home, call(receiver.function.get(), value.get()).get());
  });
}

aggsim_id declare_input(Member& port, Text name, Carrier& carrier, Text about, Text unit, PyObject* handler,
                        bool held) {
  const Ref receiver = make<Receiver>();
  receiver.as<Receiver>().input = share(port.self());
  receiver.as<Receiver>().function = share(handler);
  port.home().keep(receiver);
  return declare_port(port, name, carrier, about, unit, [&](aggsim_id aggregate, const aggsim_port* spec) {
    return (held ? aggsim_held : aggsim_input)(aggregate, spec, &deliver, receiver.get());
  });
}

void start_real_from(Member& held, double value) { checked(aggsim_start_from(held.id(), value)); }

PyObject* get_held_value(PyObject* pattern, PyObject* aggregate, PyObject*) {
  return guarded([&] {
    static PyObject* const value = interned("_value");
    return is_given(aggregate) ? own(PyObject_GetAttr(copy_in(aggregate, pattern).get(), value))
                               : share(pattern);
  });
}

void announce_ports(const Home& home, Text about) { checked(aggsim_more_ports(home.id, about)); }

}  // namespace

void add_ports(Module& module) {
  ClassBuilder("aggsim._kernel.Output", "", class_of<Member>)
      .method<&declare_output>("_declare_output(name, carrier, about, unit)")
      .method<&send_value>("send(value)", "It arrives in the next microstep, or after the link's delay.")
      .property<&is_linked>("linked", "Known from on_start on.")
      .generic()
      .add_to(module);
  ClassBuilder("aggsim._kernel.Held", "", class_of<Member>)
      .method<&start_real_from>("_start_real_from(value)")
      .slot(Py_tp_descr_get, &get_held_value)
      .generic()
      .add_to(module);
  Class<Receiver>("aggsim._kernel._Receiver", "").sealed().add_to(module);
  module.add<&declare_input>("declare_input(port, name, carrier, about, unit, handler, held)");
  module.add<&announce_ports>("more_ports(home, about)");
}

}  // namespace aggsim::python
