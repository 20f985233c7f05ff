#include <aggsim/ports.hpp>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

template <class T>
constexpr const char* by_kind(const char* real, const char* entity, const char* bytes) {
  return std::same_as<T, Real> ? real : std::same_as<T, Entity> ? entity : bytes;
}

// Either kind of input keeps its last signal, for the handler to read.
template <class T>
struct InputObject final : Member, InputPort {
  static constexpr const char* noun = by_kind<T>("a real input", "an input of entities", "an input of bytes");

  InputObject(Foreign& aggregate, Symbol name, const PortOptions& options, Action on_signal, bool keeps)
      : Member(aggregate),
        InputPort(&aggregate, name, type_for<T>(options), options),
        action(on_signal),
        held(keeps) {}

  void receive(Payload payload) override {
    pass_on<T>(payload, [this](T&& value) {
      last = std::move(value);
      home.call(action);
    });
  }
  bool is_held() const override { return held; }
  const Real* held_real() const override {
    if constexpr (std::same_as<T, Real>) return held ? &last : nullptr;
    return nullptr;
  }

  T last{};
  Action action;
  bool held;
};

struct AnyOutput : Member {
  static constexpr const char* noun = "an output";
  using Member::Member;
  virtual bool linked() const = 0;
};

template <class T>
struct OutputObject final : AnyOutput {
  static constexpr const char* noun =
      by_kind<T>("a real output", "an output of entities", "an output of bytes");

  OutputObject(Foreign& aggregate, Symbol name, const PortOptions& options)
      : AnyOutput(aggregate), port(&aggregate, name, options) {}
  bool linked() const override { return port.linked(); }

  Output<T> port;
};

template <template <class> class Kind, class... Args>
aggsim_id make_port(aggsim_id self, const aggsim_port* port, Args... args) {
  Foreign& owner = find<Foreign>(self);
  const Symbol name = required(required(port, "the port")->name, "the port's name");
  const std::string_view type = required(port->type, "the port's type");
  PortOptions options{.about = lasting(port->about), .unit = lasting(port->unit)};
  if (port->descriptors_size == 0) {
    if (type == AGGSIM_REAL) return owner.make<Kind<Real>>(name, options, args...).id();
    if (type == AGGSIM_ENTITY) return owner.make<Kind<Entity>>(name, options, args...).id();
    if (!type.starts_with("aggsim.v1."))
      throw Misuse("the port " + quote(name.str()) + " needs the descriptors that define " + quote(type));
  }
  options.type = &bytes_type(type, bytes_of(port->descriptors, port->descriptors_size));
  return owner.make<Kind<Bytes>>(name, options, args...).id();
}

}  // namespace

aggsim_id aggsim_input(aggsim_id self, const aggsim_port* port, aggsim_handler handler, void* data) {
  return guarded(no_handle, [&] {
    return make_port<InputObject>(self, port, Action{required(handler, "the handler"), data}, false);
  });
}

aggsim_id aggsim_held(aggsim_id self, const aggsim_port* port, aggsim_handler handler, void* data) {
  return guarded(no_handle, [&] { return make_port<InputObject>(self, port, Action{handler, data}, true); });
}

aggsim_id aggsim_output(aggsim_id self, const aggsim_port* port) {
  return guarded(no_handle, [&] { return make_port<OutputObject>(self, port); });
}

int aggsim_more_ports(aggsim_id self, const char* about) {
  return guarded(failed, [&] { const MorePorts declared(&find<Foreign>(self).changing(), lasting(about)); });
}

int aggsim_start_from(aggsim_id input, double value) {
  return guarded(failed, [&] { to_change<InputObject<Real>>(input).last = value; });
}

double aggsim_read_real(aggsim_id input) {
  return guarded(no_number, [&] { return find<InputObject<Real>>(input).last; });
}

aggsim_id aggsim_read_entity(aggsim_id input) {
  return guarded(no_handle, [&] { return EntityObject::hand_out(find<InputObject<Entity>>(input).last); });
}

const void* aggsim_read_bytes(aggsim_id input, size_t* size) {
  return guarded(no_text, [&] {
    *required(size, "the place for the size") = 0;
    const std::string& bytes = find<InputObject<Bytes>>(input).last.serialised;
    *size = bytes.size();
    return bytes.data();
  });
}

int aggsim_send_real(aggsim_id output, double value) {
  return guarded(failed, [&] { to_act_on<OutputObject<Real>>(output).port.send(value); });
}

int aggsim_send_entity(aggsim_id output, aggsim_id entity) {
  return guarded(
      failed, [&] { to_act_on<OutputObject<Entity>>(output).port.send(find<EntityObject>(entity).entity); });
}

int aggsim_send_bytes(aggsim_id output, const void* bytes, size_t size) {
  return guarded(failed, [&] { to_act_on<OutputObject<Bytes>>(output).port.send({bytes_of(bytes, size)}); });
}

int aggsim_linked(aggsim_id output) {
  return guarded(failed, [&] { return find<AnyOutput>(output).linked(); });
}
