#include "aggregates/fmu/exchange.hpp"

#include <aggsim/v1/types.pb.h>
#include <fmt/format.h>

namespace aggsim::fmu {

bool Exchange::Slot::is_observed() const {
  return std::ranges::any_of(outlets, [](const auto& outlet) { return outlet->output().observed(); });
}

bool Exchange::Slot::read(Instance& instance) {
  if (!is_observed()) return false;
  instance.get(*variable, values);
  return true;
}

void Exchange::Slot::send(bool only_changes) {
  for (const auto& outlet : outlets) {
    const std::optional<std::size_t>& element = outlet->binding.element;
    const std::span<const Scalar> part = element ? std::span(values).subspan(*element, 1) : std::span(values);
    if (!only_changes || outlet->settling.is_change(part)) outlet->send(part);
  }
}

namespace {

template <class Message>
concept ArrayMessage = requires(Message message) { message.values(); };

Scalar to_scalar(double value, const Variable& variable) { return variable.from_number(value); }
Scalar to_scalar(std::int64_t value, const Variable& variable) { return variable.from_integer(value); }
Scalar to_scalar(bool value, const Variable&) { return std::int64_t{value}; }
Scalar to_scalar(const std::string& value, const Variable&) { return value; }

// T is what one element of a message is.
template <class T>
T from_scalar(const Scalar& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return std::get<std::string>(value);
  } else {
    const double* real = std::get_if<double>(&value);
    return real != nullptr ? static_cast<T>(*real) : static_cast<T>(std::get<std::int64_t>(value));
  }
}

PortOptions options_of(const Binding& binding) {
  return {.about = binding.variable->about.c_str(), .unit = binding.variable->unit};
}

template <class Message>
class TypedInlet final : public Exchange::Inlet {
 public:
  TypedInlet(Aggregate* aggregate, const Binding& bound)
      : Inlet(bound),
        port(aggregate, bound.port, Message(), Handler<>([this] { fresh = true; }), options_of(bound)) {}

  bool latch(Values& values) override {
    if (!std::exchange(fresh, false)) return false;
    try {
      copy_to(values);
    } catch (const Error& error) {
      throw Error(fmt::format("a signal to {} does not fit: {}", quote(binding.port), error.what()));
    }
    return true;
  }

  const InputPort& input() const override { return port; }

  Held<Message> port;

 private:
  void copy_to(Values& values) const {
    const Variable& variable = *binding.variable;
    if constexpr (ArrayMessage<Message>) {
      if (std::cmp_not_equal(port().values_size(), values.size())) {
        throw Error(fmt::format("it has {} values, and {} is {}", port().values_size(), quote(variable.name),
                                variable.show_type()));
      }
      std::ranges::transform(port().values(), values.begin(),
                             [&](const auto& value) { return to_scalar(value, variable); });
    } else if constexpr (std::is_same_v<Message, Real>) {
      values[binding.element.value_or(0)] = to_scalar(port(), variable);
    } else {
      values[binding.element.value_or(0)] = to_scalar(port().value(), variable);
    }
  }

  bool fresh = false;
};

template <class Message>
class TypedOutlet final : public Exchange::Outlet {
 public:
  TypedOutlet(Aggregate* aggregate, const Binding& bound)
      : Outlet(bound), port(aggregate, bound.port, options_of(bound)) {}

  const OutputPort& output() const override { return port; }

  void send(std::span<const Scalar> values) override {
    Message message{};
    if constexpr (ArrayMessage<Message>) {
      using Element = std::remove_cvref_t<decltype(message.values(0))>;
      for (const Scalar& value : values) message.add_values(from_scalar<Element>(value));
    } else if constexpr (std::is_same_v<Message, Real>) {
      message = from_scalar<Real>(values.front());
    } else {
      message.set_value(from_scalar<std::remove_cvref_t<decltype(message.value())>>(values.front()));
    }
    port.send(std::move(message));
  }

  Output<Message> port;
};

// Calls `use` with a message of the type that the port carries.
template <class Use>
void with_message(const Binding& binding, const Use& use) {
  const bool array = binding.is_array();
  switch (binding.kind) {
    case Kind::real:
      return array ? use(v1::Reals()) : use(Real());
    case Kind::integer:
      return array ? use(v1::Integers()) : use(v1::Integer());
    case Kind::boolean:
      return array ? use(v1::Booleans()) : use(v1::Boolean());
    case Kind::text:
      return array ? use(v1::Texts()) : use(v1::Text());
  }
}

}  // namespace

Exchange::Exchange(Aggregate* aggregate, const std::vector<Binding>& bindings) {
  std::map<VariableKey, std::size_t> input_places;
  std::map<VariableKey, std::size_t> output_places;
  for (const Binding& binding : bindings) {
    const Variable& variable = *binding.variable;
    std::vector<Slot>& slots = binding.is_input() ? inputs : outputs;
    const auto [place, is_new] =
        (binding.is_input() ? input_places : output_places).try_emplace(variable.key(), slots.size());
    if (is_new) slots.push_back({.variable = &variable, .values = Values(1)});
    Slot& slot = slots[place->second];
    const auto keep = [&](auto made, auto& list) {
      if (binding.kind == Kind::real) reals.push_back(&made->port);
      list.push_back(std::move(made));
    };
    with_message(binding, [&]<class Message>(const Message&) {
      if (binding.is_input())
        return keep(std::make_unique<TypedInlet<Message>>(aggregate, binding), slot.inlets);
      keep(std::make_unique<TypedOutlet<Message>>(aggregate, binding), slot.outlets);
    });
  }
}

void Exchange::start(Instance& instance) {
  for (Slot& slot : inputs) {
    if (slot.variable->is_array()) instance.get(*slot.variable, slot.values);
  }
}

bool Exchange::has_linked_input() const {
  return std::ranges::any_of(inputs, [](const Slot& slot) {
    return std::ranges::any_of(slot.inlets, [](const auto& inlet) { return inlet->input().has_source(); });
  });
}

std::vector<std::string> Exchange::latch_changes() {
  std::vector<Values> before;
  std::ranges::transform(inputs, std::back_inserter(before), &Slot::values);
  latch_inputs();
  std::vector<std::string> changed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!nearly_equal(before[i], inputs[i].values)) changed.push_back(quote(inputs[i].variable->name));
  }
  return changed;
}

void Exchange::latch_inputs() {
  for (Slot& slot : inputs) {
    for (const auto& inlet : slot.inlets) slot.unset = inlet->latch(slot.values) || slot.unset;
  }
}

void Exchange::set_inputs(Instance& instance) {
  for (Slot& slot : inputs) {
    if (std::exchange(slot.unset, false)) instance.set(*slot.variable, slot.values);
  }
}

void Exchange::send_outputs(Instance& instance) {
  for (Slot& slot : outputs) {
    if (slot.read(instance)) slot.send(false);
  }
}

void Exchange::send_changed_outputs(Instance& instance) {
  for (Slot& slot : outputs) {
    if (slot.read(instance)) slot.send(true);
  }
}

}  // namespace aggsim::fmu
