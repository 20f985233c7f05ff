#include <fmt/format.h>

#include <aggsim/any_case.hpp>
#include <aggsim/formula.hpp>
#include <aggsim/prefetch.hpp>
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

// For a name that matches no attribute exactly: an attribute in another letter case, or the id.
std::optional<Value> fallback_value(const Entity& entity, Symbol name) {
  static const Symbol id = "id";
  // Tables often have capitals in their headings.
  const auto* other = only_in_any_case(entity.attributes(), name.str(),
                                       [](const auto& one) -> std::string_view { return one.name.str(); });
  if (other != nullptr) return other->value;
  return name == id ? std::optional(id_as_value(entity.id())) : std::nullopt;
}

[[noreturn]] void no_attribute(const Entity& entity, Symbol name, const std::string& where) {
  try {
    entity.get(name);
  } catch (const Error& error) {
    throw MissingValue(where + error.what());
  }
  throw MissingValue(name.str());
}

void check_state_uses(const Expression& expression, const ExpressionState* state, Formula::Sees sees) {
  if (expression.uses_previous() &&
      (state == nullptr || !state->has_previous() || sees != Formula::Sees::entity))
    throw Error("previous() means nothing here; it is for a station's service, setup and needs");
  for (const Symbol used : expression.self_names()) {
    if (state == nullptr)
      throw Error("self." + used.str() + " means nothing here; it is for a station or a pool");
    std::vector<std::string> known;
    for (const Symbol name : state->self_names()) known.push_back("self." + name.str());
    if (std::ranges::count(state->self_names(), used) == 0)
      throw Error("there is no self." + used.str() + suggest("self." + used.str(), known));
  }
}

}  // namespace

ExpressionState::ExpressionState(Aggregate* aggregate) { aggregate->node().expression_state = this; }

Expression compile_setting(Aggregate& aggregate, const Setting& setting) {
  if (setting.kind != Setting::Kind::text) throw Error("one value is needed here, not a list or a map");
  const std::string& folder = setting.folder.empty() ? aggregate.node().folder.str() : setting.folder;
  auto& compiled = aggregate.node().settings.expressions;
  auto found = compiled.find({folder, setting.formula()});
  if (found == compiled.end()) {
    const Expression parsed = Expression::parse(setting.formula(), aggregate.unit(), aggregate.clock().origin,
                                                folder.empty() ? "." : folder);
    found = compiled.insert({{folder, setting.formula()}, parsed}).first;
  }
  const Expression& expression = found->second;
  for (const std::string& path : expression.files()) reads_file(aggregate, path);
  return expression;
}

struct Formula::Live final : Scope {
  Live(const Aggregate& aggregate, Expression compiled) : owner(aggregate), expression(std::move(compiled)) {}

  const Value* stored(Symbol name) const override { return entity != nullptr ? entity->find(name) : nullptr; }
  Value lookup(Symbol name) const override {
    if (const Value* attribute = stored(name)) return *attribute;
    if (std::optional<Value> value = find(name)) return std::move(*value);
    if (entity == nullptr) throw Error("the name " + quote(name.str()) + " is unknown" + remedy_for(name));
    no_attribute(*entity, name, "");
  }
  std::optional<Value> find(Symbol name) const override {
    static const Symbol age = "age";
    if (entity != nullptr) {
      if (const Value* attribute = entity->find(name)) return *attribute;
      if (name == age) return owner.unit().count(owner.now() - entity->created());
    }
    for (const InputPort* input : owner.node().inputs) {
      if (input->name() == name && input->held_real() != nullptr) return *input->held_real();
    }
    return entity != nullptr ? fallback_value(*entity, name) : std::nullopt;
  }
  Value previous(Symbol name) const override {
    static const Value none = "";
    const Entity* before = owner.node().expression_state->previous();
    if (before == nullptr) return none;
    if (const Value* attribute = before->find(name)) return *attribute;
    if (std::optional<Value> value = fallback_value(*before, name)) return std::move(*value);
    no_attribute(*before, name, "in previous(), ");
  }
  double self(Symbol name) const override { return owner.node().expression_state->self(name); }
  double now() const override { return owner.unit().count(owner.now()); }
  Time time(Unit) const override { return owner.now(); }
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
    : owner(aggregate), name(label), line(setting.line) {
  const kernel::Node& node = owner->node();
  Expression expression;
  try {
    expression = compile_setting(*owner, setting);
    check_state_uses(expression, node.expression_state, sees);
  } catch (const Error& error) {
    node.refuse(setting.line, fmt::format("in {}, {}", quote(label), error.what()));
    line = refused;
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
  for (const Symbol used : sees == Sees::aggregate ? expression.names() : expression.required_names()) {
    if (sees == Sees::aggregate) {
      node.findings->uses.push_back({setting.line, name, used});
    } else if (!node.findings->attributes_set.contains(&used.str())) {
      node.findings->attribute_uses.push_back({setting.line, name, used});
    }
  }
}

void Formula::refuse(const Error& error) const { owner->node().refuse(line, error.what()); }

const Expression& Formula::expression() const {
  static const Expression zero;
  return live ? live->expression : zero;
}

void Formula::prefetch_state() const {
  if (live) prefetch(live.get());
}

void Formula::fail(std::string_view what) const {
  if (live && live->entity != nullptr) blame_entity(*owner, live->entity->id());
  const std::string text = live ? " (" + live->expression.text() + ")" : "";
  throw Error(fmt::format("{}{}{}", quote(name.str()), text, what));
}

[[gnu::noinline]] void Formula::fail(const Error& error) const { fail(fmt::format(": {}", error.what())); }

[[gnu::noinline]] void Formula::not_finite(double result) const {
  fail(fmt::format(" is {}, but must be a finite number", result));
}

Value Formula::value(const Entity* entity) {
  if (!live) return fixed_number;
  live->entity = entity;
  try {
    return live->expression.evaluate(*live);
  } catch (const Error& error) {
    fail(error);
  }
}

[[gnu::always_inline]] inline double Formula::evaluate_number(const Entity* entity) {
  if (!live) return fixed_number;
  live->entity = entity;
  try {
    return live->expression.number(*live);
  } catch (const Error& error) {
    fail(error);
  }
}

double Formula::number(const Entity* entity) {
  const double result = evaluate_number(entity);
  if (!std::isfinite(result)) not_finite(result);
  return result;
}

std::int64_t Formula::whole(const Entity* entity) {
  const double result = number(entity);
  if (result != std::floor(result)) fail(fmt::format(" is {}, but must be a whole number", result));
  if (std::fabs(result) >= 0x1p63) fail(fmt::format(" is {}, which is too large", result));
  return static_cast<std::int64_t>(result);
}

Duration Formula::evaluate_duration(const Entity* entity) {
  const double units = evaluate_number(entity);
  // Up to here, Unit::times cannot throw. Leaving the rest out of line gains 3% of instructions.
  constexpr double longest_usual_ns = 0x1p52;
  const Unit& unit = owner->clock().unit;
  const double ns = units * unit.nanoseconds();
  return ns >= 0 && ns < longest_usual_ns ? unit.times(units) : unusual_duration(units);
}

[[gnu::noinline]] Duration Formula::unusual_duration(double units) const {
  if (!std::isfinite(units)) not_finite(units);
  if (units < 0) fail(fmt::format(" is {:.6g}, but a duration cannot be negative", units));
  try {
    return owner->unit().times(units);
  } catch (const Error& error) {
    fail(error);
  }
}

}  // namespace aggsim
