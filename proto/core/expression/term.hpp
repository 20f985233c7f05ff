#pragma once

#include <aggsim/expression.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace aggsim::expression {

// A step of a compiled expression. Arithmetic goes through `number` alone, and so never makes a Value.
class Node {
 public:
  virtual ~Node() = default;
  virtual double number(const Scope& scope) const = 0;
  virtual Value value(const Scope& scope) const { return number(scope); }
  virtual double margin(const Scope& scope) const;
  // Nothing where `value` throws MissingValue.
  virtual std::optional<Value> find(const Scope& scope) const;
  // A pointer to its value if that is already stored, which avoids a copy; otherwise null.
  virtual const Value* stored(const Scope&) const { return nullptr; }
};

using NodePointer = std::shared_ptr<const Node>;

// A compiled part of an expression, with what is known of it before the run.
struct Term {
  NodePointer node;
  std::optional<long double> constant;
  std::optional<Value> constant_text;
  const double* address = nullptr;  // Where its number always is, as long as `node` lives.
  bool may_be_text = false;
  bool is_missing = false;  // Whatever the scope, it throws MissingValue.
  bool has_unit = false;    // It is a duration written with a unit, so it cannot take another.
  std::size_t height = 1;   // How deep its evaluation recurses.
};

using Terms = std::vector<Term>;

// A term that is computed from `parts` at run time. Throws Error if it would be too deep to evaluate.
Term computed(NodePointer node, const Terms& parts, bool may_be_text = false);
// Throws Error if the term is a text whatever the scope.
void need_number(const Term& term);
// Whether a constant term holds as a condition; nothing if the term is not constant.
std::optional<bool> known_truth(const Term& term);

// The value of a term that is constant.
std::optional<Value> known_value(const Term& term);

Term constant(long double number);
Term constant_text(std::string text);
Term named(Symbol name);
Term at_address(const double* address);
Term current_time();
Term own_state(Symbol name);
Term of_previous(Symbol name);

// These compute at once what is constant, and throw Error for what can never be evaluated.
Term arithmetic(char sign, const Term& left, const Term& right);  // + - * / % ^
Term comparison(std::string_view sign, const Term& left, const Term& right);
Term choice(const Term& condition, const Term& yes, const Term& no);  // Evaluates only one side.
Term with_default(const Term& wanted, const Term& otherwise);
Term truth(const Term& condition);  // 1 or 0.

// A function of one number. `Operation` takes and gives both double and long double.
template <class Operation>
Term unary(Operation operation, const Term& operand) {
  struct Unary final : Node {
    explicit Unary(NodePointer node) : x(std::move(node)) {}
    double number(const Scope& scope) const override { return Operation()(x->number(scope)); }
    NodePointer x;
  };
  need_number(operand);
  if (operand.constant) return constant(operation(*operand.constant));
  return computed(std::make_shared<Unary>(operand.node), {operand});
}

// An operand that is read from its address, which avoids a call, and one that is computed.
struct StoredOperand {
  explicit StoredOperand(const Term& term) : address(term.address), node(term.node) {}
  double operator()(const Scope&) const { return *address; }
  const double* address;
  NodePointer node;
};
struct ComputedOperand {
  explicit ComputedOperand(const Term& term) : node(term.node) {}
  double operator()(const Scope& scope) const { return node->number(scope); }
  NodePointer node;
};

template <class Operation, class Left, class Right>
struct Binary final : Node {
  Binary(const Term& left, const Term& right) : a(left), b(right) {}
  double number(const Scope& scope) const override {
    const double first = a(scope);  // Draws are made from left to right.
    return Operation()(first, b(scope));
  }
  Left a;
  Right b;
};

// The same for two numbers.
template <class Operation>
Term binary(Operation operation, const Term& left, const Term& right) {
  need_number(left);
  need_number(right);
  if (left.constant && right.constant) return constant(operation(*left.constant, *right.constant));
  const auto with_left = [&]<class Left>() -> Node* {
    if (right.address != nullptr) return new Binary<Operation, Left, StoredOperand>(left, right);
    return new Binary<Operation, Left, ComputedOperand>(left, right);
  };
  return computed(NodePointer(left.address != nullptr ? with_left.template operator()<StoredOperand>()
                                                      : with_left.template operator()<ComputedOperand>()),
                  {left, right});
}

}  // namespace aggsim::expression
