#include "aggregates/python/kernel/carrier.hpp"

#include "aggregates/python/kernel/entity.hpp"
#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

void initialise_carrier(Carrier& carrier, PyObject* name, PyObject* pack, PyObject* unpack,
                        PyObject* descriptors) {
  carrier.name = share(name);
  carrier.pack = share(pack);
  carrier.unpack = share(unpack);
  carrier.descriptors = descriptors != nullptr ? share(descriptors) : own(PyBytes_FromString(""));
}

Ref native_carrier(const char* name, Carrier::Form form) {
  Ref made = make<Carrier>();
  initialise_carrier(made.as<Carrier>(), to_python(name).get(), nullptr, nullptr, nullptr);
  made.as<Carrier>().form = form;
  return made;
}

void check_value(const Carrier& carrier, PyObject* value) {
  aggsim_signal unused{};
  carrier.fill(unused, value);
}

}  // namespace

Ref Carrier::read(aggsim_id input) const {
  if (form == Form::entity) return make_entity(aggsim_read_entity(input));
  if (form == Form::real) return to_python(checked(aggsim_read_real(input)));
  aggsim_signal signal{};
  signal.bytes = present(aggsim_read_bytes(input, &signal.size));
  return value_of(signal);
}

void Carrier::send(aggsim_id output, PyObject* value) const {
  aggsim_signal signal{};
  const Ref packed = fill(signal, value);
  checked(form == Form::entity ? aggsim_send_entity(output, signal.entity)
          : form == Form::real ? aggsim_send_real(output, signal.real)
                               : aggsim_send_bytes(output, signal.bytes, signal.size));
}

Ref Carrier::fill(aggsim_signal& signal, PyObject* value) const {
  if (form == Form::entity) signal.entity = from_python<EntityValue&>(value).id;
  if (form == Form::real) signal.real = real_of(value);
  if (form != Form::bytes) return {};
  Ref packed = call(pack.get(), value);
  const std::string_view bytes = bytes_in(packed.get());
  signal.bytes = bytes.data();
  signal.size = bytes.size();
  return packed;
}

Ref Carrier::value_of(const aggsim_signal& signal) const {
  if (form == Form::entity) return make_entity(aggsim_copy_entity(signal.entity));
  if (form == Form::real) return to_python(signal.real);
  const auto size = static_cast<Py_ssize_t>(signal.size);
  return call(unpack.get(),
              own(PyBytes_FromStringAndSize(static_cast<const char*>(signal.bytes), size)).get());
}

void add_carrier(Module& module) {
  Class<Carrier>("aggsim._kernel.Carrier", "Carries a type as the serialised message of that name.")
      .constructor<&initialise_carrier>("Carrier(name, pack, unpack, descriptors=b'')")
      .method<&check_value>("check(value)", "Raises unless a port of this type can carry the value.")
      .add_to(module);
  module.add("REALS", native_carrier(AGGSIM_REAL, Carrier::Form::real));
  module.add("ENTITIES", native_carrier(AGGSIM_ENTITY, Carrier::Form::entity));
}

}  // namespace aggsim::python
