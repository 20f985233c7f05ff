#pragma once

#include <aggsim/aggregate.hpp>
#include <aggsim/expression.hpp>
#include <aggsim/setting.hpp>
#include <memory>

namespace aggsim {

// What self.NAME and previous(NAME) mean in an aggregate's expressions. Make it a base or a member.
class ExpressionState {
 public:
  ExpressionState(const ExpressionState&) = delete;
  ExpressionState& operator=(const ExpressionState&) = delete;

  virtual std::span<const Symbol> self_names() const = 0;
  virtual double self(Symbol name) const = 0;  // Only for one of those.
  virtual bool has_previous() const { return false; }
  // Null if there was none before the entity in question.
  virtual const Entity* previous() const { return nullptr; }

 protected:
  explicit ExpressionState(Aggregate* aggregate);
  ~ExpressionState() = default;
};

// From on_setup: the setting as an expression, with the aggregate's clock and folder. Throws Error.
Expression compile_setting(Aggregate& aggregate, const Setting& setting);

// An expression of the model file, bound to an aggregate. It sees the clock, the aggregate's held real
// inputs and, if it is given one, an entity's attributes, `age` and `id`. Parameters that are one expression
// have this built in; make a Formula in on_setup for each expression in a list or a map.
class Formula {
 public:
  enum class Sees { aggregate, entity };

  // The constant 0.
  Formula();
  // `label`, such as "routes.left", names it in messages, and names its random stream. A wrong text, or
  // under Sees::aggregate a name that is no input, is reported as a mistake at the setting's line.
  Formula(Aggregate* aggregate, const Setting& setting, std::string_view label, Sees sees = Sees::aggregate);
  Formula(Formula&&) noexcept;
  Formula& operator=(Formula&&) noexcept;
  ~Formula();

  // Each evaluates it anew, and throws an Error that names the label if the result is not of that kind.
  Value value(const Entity* entity = nullptr);
  double number(const Entity* entity = nullptr);  // Finite.
  std::int64_t whole(const Entity* entity = nullptr);
  bool holds(const Entity* entity = nullptr) { return number(entity) != 0; }
  // Not negative.
  Duration duration(const Entity* entity = nullptr) {
    return fixed_duration >= Duration() ? fixed_duration : evaluate_duration(entity);
  }

  // Whether it is one number, whatever happens.
  bool is_constant() const { return live == nullptr; }
  // False if its text was reported as a mistake.
  bool is_valid() const { return line != refused; }
  // From on_setup: reports what evaluating it has thrown as a mistake at its line.
  void refuse(const Error& error) const;
  // The constant 0 if it is constant.
  const Expression& expression() const;
  void prefetch_state() const;

 private:
  struct Live;
  static constexpr int refused = -1;

  double evaluate_number(const Entity* entity);
  Duration evaluate_duration(const Entity* entity);
  Duration unusual_duration(double units) const;
  [[noreturn]] void fail(std::string_view what) const;
  [[noreturn]] void fail(const Error& error) const;
  [[noreturn]] void not_finite(double result) const;

  Duration fixed_duration;  // Negative unless it is constant and makes a duration.
  double fixed_number = 0;
  std::unique_ptr<Live> live;
  Aggregate* owner = nullptr;
  Symbol name;
  int line = 0;
};

}  // namespace aggsim
