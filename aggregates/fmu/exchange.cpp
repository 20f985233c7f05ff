#include "aggregates/fmu/exchange.hpp"

#include <aggsim/v1/types.pb.h>
#include <fmt/format.h>

#include "aggregates/fmu/settling.hpp"

namespace aggsim::fmu {

class Exchange::Inlet {
 public:
  virtual ~Inlet() = default;
  // Writes the held value into the variable's, if a signal has come since the last call.
  virtual bool latch(Values& values) = 0;
  virtual bool linked() const = 0;
};

class Exchange::Outlet {
 public:
  virtual ~Outlet() = default;
  virtual bool observed() const = 0;
  virtual void send(const Values& values) = 0;
  // Of the variable's values, those that the port carries.
  virtual std::span<const Scalar> part_of(const Values& values) const = 0;

  Settling settling;
};

struct Exchange::Slot {
  // False if no one needs it.
  bool read(Instance& instance) {
    if (std::ranges::none_of(outlets, &Outlet::observed)) return false;
    instance.get(*variable, values);
    return true;
  }

  const Variable* variable;
  std::vector<std::unique_ptr<Inlet>> inlets;
  std::vector<std::unique_ptr<Outlet>> outlets;
  Values values;
  bool unset = false;  // The FMU has yet to be given `values`.
};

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
      : port(aggregate, bound.port, Message(), Handler<>([this] { fresh = true; }), options_of(bound)),
        binding(bound) {}

  bool latch(Values& values) override {
    if (!std::exchange(fresh, false)) return false;
    try {
      copy_to(values);
    } catch (const Error& error) {
      throw Error(fmt::format("a signal to {} does not fit: {}", quote(binding.port), error.what()));
    }
    return true;
  }

  bool linked() const override { return port.has_source(); }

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

  Binding binding;
  bool fresh = false;
};

template <class Message>
class TypedOutlet final : public Exchange::Outlet {
 public:
  TypedOutlet(Aggregate* aggregate, const Binding& binding)
      : port(aggregate, binding.port, options_of(binding)), element(binding.element.value_or(0)) {}

  bool observed() const override { return port.observed(); }

  std::span<const Scalar> part_of(const Values& values) const override {
    return ArrayMessage<Message> ? std::span(values) : std::span(values).subspan(element, 1);
  }

  void send(const Values& values) override {
    Message message{};
    if constexpr (ArrayMessage<Message>) {
      using Element = std::remove_cvref_t<decltype(message.values(0))>;
      for (const Scalar& value : values) message.add_values(from_scalar<Element>(value));
    } else if constexpr (std::is_same_v<Message, Real>) {
      message = from_scalar<Real>(values[element]);
    } else {
      message.set_value(from_scalar<std::remove_cvref_t<decltype(message.value())>>(values[element]));
    }
    port.send(std::move(message));
  }

  Output<Message> port;

 private:
  std::size_t element;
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
  std::map<std::pair<Storage, Reference>, std::size_t> input_places;
  std::map<std::pair<Storage, Reference>, std::size_t> output_places;
  for (const Binding& binding : bindings) {
    const Variable& variable = *binding.variable;
    std::vector<Slot>& slots = binding.is_input() ? inputs : outputs;
    const auto [place, is_new] = (binding.is_input() ? input_places : output_places)
                                     .try_emplace({variable.storage, variable.reference}, slots.size());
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

Exchange::~Exchange() = default;

void Exchange::start(Instance& instance) {
  for (Slot& slot : inputs) {
    if (slot.variable->is_array()) instance.get(*slot.variable, slot.values);
  }
}

bool Exchange::has_linked_input() const {
  return std::ranges::any_of(
      inputs, [](const Slot& slot) { return std::ranges::any_of(slot.inlets, &Inlet::linked); });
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
    if (!slot.read(instance)) continue;
    for (const auto& outlet : slot.outlets) outlet->send(slot.values);
  }
}

void Exchange::send_changed_outputs(Instance& instance) {
  for (Slot& slot : outputs) {
    if (!slot.read(instance)) continue;
    for (const auto& outlet : slot.outlets) {
      if (outlet->settling.is_change(outlet->part_of(slot.values))) outlet->send(slot.values);
    }
  }
}

}  // namespace aggsim::fmu
