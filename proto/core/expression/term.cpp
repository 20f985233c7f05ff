#include "proto/core/expression/term.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace aggsim::expression {
namespace {

constexpr std::size_t most_height = 2'000;

bool holds(double condition) {
  if (std::isnan(condition)) throw Error("a condition has no value, as after 0/0 or sqrt(-1)");
  return condition != 0;
}

constexpr double infinite = std::numeric_limits<double>::infinity();

double signed_by(bool truth, double distance) {
  const double size =
      std::isnan(distance) ? infinite : std::max(std::fabs(distance), std::numeric_limits<double>::min());
  return truth ? size : -size;
}

struct Text final : Node {
  explicit Text(Value given) : held(std::move(given)) {}
  double number(const Scope&) const override { return held.number(); }
  Value value(const Scope&) const override { return held; }
  Value held;
};

struct Number final : Node {
  explicit Number(double value) : held(value) {}
  double number(const Scope&) const override { return held; }
  double held;
};

struct AtAddress final : Node {
  explicit AtAddress(const double* given) : address(given) {}
  double number(const Scope&) const override { return *address; }
  const double* address;
};

struct Name final : Node {
  explicit Name(Symbol given) : name(given) {}
  double number(const Scope& scope) const override {
    const Value* kept = scope.stored(name);
    return kept != nullptr ? number_in(*kept) : number_in(scope.lookup(name));
  }
  double number_in(const Value& found) const {
    if (found.is_text()) not_a_number(found);
    return found.number();
  }
  const Value* stored(const Scope& scope) const override { return scope.stored(name); }
  Value value(const Scope& scope) const override { return scope.lookup(name); }
  std::optional<Value> find(const Scope& scope) const override { return scope.find(name); }
  [[noreturn]] void not_a_number(const Value& found) const {
    throw Error(
        fmt::format("a number is needed, but {} is the text {}", quote(name.str()), quote(found.text())));
  }
  Symbol name;
};

struct Now final : Node {
  double number(const Scope& scope) const override { return scope.now(); }
};

struct OwnState final : Node {
  explicit OwnState(Symbol given) : name(given) {}
  double number(const Scope& scope) const override { return scope.self(name); }
  Symbol name;
};

struct Previous final : Node {
  explicit Previous(Symbol given) : name(given) {}
  double number(const Scope& scope) const override {
    const Value found = value(scope);
    if (!found.is_text() || !found.text().empty()) return found.number();
    throw Error(
        fmt::format("a number is needed, but previous({0}) is '' for the first entity; write "
                    "if(previous({0}) == '', 0, ...)",
                    name.str()));
  }
  Value value(const Scope& scope) const override { return scope.previous(name); }
  Symbol name;
};

struct Default final : Node {
  Default(NodePointer first, NodePointer second) : wanted(std::move(first)), otherwise(std::move(second)) {}
  double number(const Scope& scope) const override { return value(scope).number(); }
  Value value(const Scope& scope) const override {
    std::optional<Value> found = wanted->find(scope);
    return found ? std::move(*found) : otherwise->value(scope);
  }
  NodePointer wanted, otherwise;
};

struct Choice final : Node {
  Choice(NodePointer test, NodePointer first, NodePointer second)
      : condition(std::move(test)), yes(std::move(first)), no(std::move(second)) {}
  const Node& chosen(const Scope& scope) const { return holds(condition->number(scope)) ? *yes : *no; }
  double number(const Scope& scope) const override { return chosen(scope).number(scope); }
  Value value(const Scope& scope) const override { return chosen(scope).value(scope); }
  double margin(const Scope& scope) const override {
    const double first = condition->margin(scope);
    const double second = (first > 0 ? yes : no)->margin(scope);
    return std::copysign(std::min(std::fabs(first), std::fabs(second)), second);
  }
  NodePointer condition, yes, no;
};

// A text equals no number, and texts are ordered bytewise.
template <class Relation>
bool related(const Value& a, const Value& b) {
  constexpr bool orders = Relation()(0, 1) != Relation()(1, 0);
  if (a.is_text() && b.is_text()) return Relation()(a.text(), b.text());
  if (a.is_text() != b.is_text() && !orders) return Relation()(0, 1);
  return Relation()(a.number(), b.number());
}

template <class Relation>
struct ValueComparison final : Node {
  ValueComparison(NodePointer first, NodePointer second) : a(std::move(first)), b(std::move(second)) {}
  double number(const Scope& scope) const override {
    const Value first = a->value(scope);
    return related<Relation>(first, b->value(scope));
  }
  double margin(const Scope& scope) const override {
    const Value first = a->value(scope);
    const Value second = b->value(scope);
    return signed_by(related<Relation>(first, second),
                     first.is_text() || second.is_text() ? infinite : first.number() - second.number());
  }
  NodePointer a, b;
};

template <class Relation>
struct NumberComparison final : Node {
  NumberComparison(NodePointer first, NodePointer second) : a(std::move(first)), b(std::move(second)) {}
  double number(const Scope& scope) const override {
    const double first = a->number(scope);
    return Relation()(first, b->number(scope));
  }
  double margin(const Scope& scope) const override {
    const double first = a->number(scope);
    const double second = b->number(scope);
    return signed_by(Relation()(first, second), first - second);
  }
  NodePointer a, b;
};

template <class Relation>
Term compare(const Term& left, const Term& right) {
  const std::optional<Value> a = known_value(left);
  const std::optional<Value> b = known_value(right);
  if (a && b) return constant(related<Relation>(*a, *b));
  if (!left.may_be_text && !right.may_be_text)
    return computed(std::make_shared<NumberComparison<Relation>>(left.node, right.node), {left, right});
  return computed(std::make_shared<ValueComparison<Relation>>(left.node, right.node), {left, right});
}

// The result has the sign of the divisor.
constexpr auto floored_remainder = [](auto a, auto b) {
  const auto rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest + 0;
};

}  // namespace

double Node::margin(const Scope& scope) const { return holds(number(scope)) ? infinite : -infinite; }

std::optional<Value> Node::find(const Scope& scope) const {
  try {
    return value(scope);
  } catch (const MissingValue&) {
    return std::nullopt;
  }
}

std::optional<Value> known_value(const Term& term) {
  return term.constant ? Value(static_cast<double>(*term.constant)) : term.constant_text;
}

Term computed(NodePointer node, const Terms& parts, bool may_be_text) {
  Term term{.node = std::move(node), .may_be_text = may_be_text};
  for (const Term& part : parts) term.height = std::max(term.height, part.height + 1);
  if (term.height > most_height) {
    throw Error(fmt::format("there are more than {} operations in a row; split the expression", most_height));
  }
  return term;
}

void need_number(const Term& term) {
  if (term.constant_text) term.constant_text->number();
}

std::optional<bool> known_truth(const Term& term) {
  if (!term.constant || std::isnan(*term.constant)) return std::nullopt;
  return *term.constant != 0;
}

Term constant(long double number) {
  const auto node = std::make_shared<Number>(static_cast<double>(number));
  return {.node = node, .constant = number, .address = &node->held};
}

Term constant_text(std::string text) {
  const Value value(std::move(text));
  return {.node = std::make_shared<Text>(value), .constant_text = value, .may_be_text = true};
}

Term named(Symbol name) { return computed(std::make_shared<Name>(name), {}, true); }

Term at_address(const double* address) {
  return {.node = std::make_shared<AtAddress>(address), .address = address};
}

Term current_time() { return computed(std::make_shared<Now>(), {}); }

Term own_state(Symbol name) { return computed(std::make_shared<OwnState>(name), {}); }

Term of_previous(Symbol name) { return computed(std::make_shared<Previous>(name), {}, true); }

Term with_default(const Term& wanted, const Term& otherwise) {
  if (wanted.is_missing) return otherwise;
  if (known_value(wanted)) return wanted;
  return computed(std::make_shared<Default>(wanted.node, otherwise.node), {wanted, otherwise}, true);
}

Term arithmetic(char sign, const Term& left, const Term& right) {
  switch (sign) {
    case '+':
      return binary(std::plus(), left, right);
    case '-':
      return binary(std::minus(), left, right);
    case '*':
      return binary(std::multiplies(), left, right);
    case '/':
      return binary(std::divides(), left, right);
    case '%':
      return binary(floored_remainder, left, right);
    default:
      return binary([](auto a, auto b) { return std::pow(a, b); }, left, right);
  }
}

Term comparison(std::string_view sign, const Term& left, const Term& right) {
  if (sign == "==") return compare<std::equal_to<>>(left, right);
  if (sign == "!=") return compare<std::not_equal_to<>>(left, right);
  if (sign == "<") return compare<std::less<>>(left, right);
  if (sign == "<=") return compare<std::less_equal<>>(left, right);
  if (sign == ">") return compare<std::greater<>>(left, right);
  return compare<std::greater_equal<>>(left, right);
}

Term choice(const Term& condition, const Term& yes, const Term& no) {
  need_number(condition);
  if (const std::optional<bool> known = known_truth(condition)) return *known ? yes : no;
  return computed(std::make_shared<Choice>(condition.node, yes.node, no.node), {condition, yes, no},
                  yes.may_be_text || no.may_be_text);
}

Term truth(const Term& condition) { return choice(condition, constant(1), constant(0)); }

}  // namespace aggsim::expression
