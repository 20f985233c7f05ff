#include <fmt/format.h>

#include <aggsim/any_case.hpp>
#include <aggsim/formula.hpp>
#include <aggsim/text.hpp>
#include <cmath>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {
namespace {

std::string remedy_for(Symbol unknown) {
  const std::string word = lower(unknown.str());
  if (word == "yes" || word == "no" || word == "on" || word == "off") return "; write true or false";
  if (word == "unlimited" || word == "none" || word.starts_with("inf"))
    return "; for no limit, leave the parameter out or give a large number";
  return "; a parameter of the model is written $" + unknown.str();
}

}  // namespace

struct Formula::Live final : Scope {
  Live(const Aggregate& aggregate, Expression compiled) : owner(aggregate), expression(std::move(compiled)) {}

  Value lookup(Symbol name) const override {
    static const Symbol age = "age";
    if (entity != nullptr) {
      if (const Value* attribute = entity->find(name)) return *attribute;
      if (name == age) return owner.unit().count(owner.now() - entity->created());
    }
    for (const InputPort* input : owner.node().inputs) {
      if (input->name() == name && input->held_real() != nullptr) return *input->held_real();
    }
    if (entity == nullptr) throw Error("the name " + quote(name.str()) + " is unknown" + remedy_for(name));
    // Tables often have capitals in their headings.
    const auto* other = only_in_any_case(entity->attributes(), name.str(),
                                         [](const auto& one) -> std::string_view { return one.name.str(); });
    return other != nullptr ? other->value : entity->get(name);
  }
  double now() const override { return owner.unit().count(owner.now()); }
  RandomStream& random() const override { return stream; }

  const Aggregate& owner;
  const Entity* entity = nullptr;
  Expression expression;
  mutable RandomStream stream;
};

Formula::Formula() = default;
Formula::Formula(Formula&&) noexcept = default;
Formula& Formula::operator=(Formula&&) noexcept = default;
Formula::~Formula() = default;

Formula::Formula(Aggregate* aggregate, const Setting& setting, std::string_view label, Sees sees)
    : owner(aggregate), name(label) {
  const kernel::Node& node = owner->node();
  Expression expression;
  try {
    if (setting.kind != Setting::Kind::text) throw Error("one value is needed here, not a list or a map");
    expression = Expression::parse(setting.formula(), owner->unit(), owner->clock().origin);
  } catch (const Error& error) {
    node.refuse(setting.line, fmt::format("in {}, {}", quote(label), error.what()));
    return;
  }
  fixed_duration = Duration::from_ns(-1);
  if (const std::optional<long double> constant = expression.constant()) {
    fixed_number = static_cast<double>(*constant);
    if (*constant >= 0 && *constant <= owner->unit().count(Duration::from_ns(max_nanoseconds))) {
      fixed_duration = owner->unit().times_exactly(*constant);
    }
    return;
  }
  live = std::make_unique<Live>(*owner, expression);
  if (expression.is_random()) live->stream = owner->stream(label);
  if (node.findings == nullptr) return;
  for (const Symbol used : expression.names()) {
    if (sees == Sees::aggregate) {
      node.findings->uses.push_back({setting.line, name, used});
    } else if (!node.findings->attributes_set.contains(&used.str())) {
      node.findings->attribute_uses.push_back({setting.line, name, used});
    }
  }
}

void Formula::fail(std::string_view what) const {
  if (live && live->entity != nullptr) blame_entity(*owner, live->entity->id());
  const std::string text = live ? " (" + live->expression.text() + ")" : "";
  throw Error(fmt::format("{}{}{}", quote(name.str()), text, what));
}

Value Formula::value(const Entity* entity) {
  if (!live) return fixed_number;
  live->entity = entity;
  try {
    return live->expression.evaluate(*live);
  } catch (const Error& error) {
    fail(fmt::format(": {}", error.what()));
  }
}

[[gnu::always_inline]] inline double Formula::evaluate_number(const Entity* entity) {
  double result = fixed_number;
  if (live) {
    live->entity = entity;
    try {
      result = live->expression.number(*live);
    } catch (const Error& error) {
      fail(fmt::format(": {}", error.what()));
    }
  }
  if (!std::isfinite(result)) fail(fmt::format(" is {}, but must be a finite number", result));
  return result;
}

double Formula::number(const Entity* entity) { return evaluate_number(entity); }

std::int64_t Formula::whole(const Entity* entity) {
  const double result = number(entity);
  if (result != std::floor(result)) fail(fmt::format(" is {}, but must be a whole number", result));
  if (std::fabs(result) >= 0x1p63) fail(fmt::format(" is {}, which is too large", result));
  return static_cast<std::int64_t>(result);
}

Duration Formula::evaluate_duration(const Entity* entity) {
  const double units = evaluate_number(entity);
  if (units < 0) fail(fmt::format(" is {:.6g}, but a duration cannot be negative", units));
  try {
    return owner->unit().times(units);
  } catch (const Error& error) {
    fail(fmt::format(": {}", error.what()));
  }
}

}  // namespace aggsim
