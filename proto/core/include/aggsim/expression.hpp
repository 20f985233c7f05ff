#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/random_stream.hpp>
#include <aggsim/symbol.hpp>
#include <aggsim/value.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace aggsim {

// What an expression can see. Each default throws an Error that says the thing cannot be used here.
class Scope {
 public:
  virtual Value lookup(Symbol name) const;
  virtual double now() const;  // In clock units.
  virtual RandomStream& random() const;

 protected:
  ~Scope() = default;
};

// A compiled expression of the model file's language. Copies are cheap and share their code.
class Expression {
 public:
  Expression();  // The constant 0.
  // Durations in the text become numbers of `unit`, and so do dates, counted from `origin`. Throws Error for
  // a mistake in the text.
  static Expression parse(std::string_view text, Unit unit, const std::optional<Origin>& origin = {});

  // Both throw Error for an unknown name, a text in arithmetic or a distribution's bad argument.
  Value evaluate(const Scope& scope) const;
  double number(const Scope& scope) const;

  // The value, if it is a number that needs no scope. Constants are folded in long double, so that
  // a long duration is still exact to the nanosecond.
  std::optional<long double> constant() const;
  // The names it looks up, each once.
  std::span<const Symbol> names() const;
  bool is_random() const;
  bool uses_now() const;
  const std::string& text() const;

  struct Program;

 private:
  explicit Expression(std::shared_ptr<const Program> compiled);

  std::shared_ptr<const Program> program;
};

// Each reads an expression that must be constant, and throws Error otherwise.
double parse_number(std::string_view text, Unit unit = {});  // Finite.
Duration parse_duration(std::string_view text, Unit unit);   // Not negative.
Period parse_period(std::string_view text, Unit unit);       // At least one nanosecond.
Time parse_time(std::string_view text, const Clock& clock);  // From the start. It may have dates in it.

}  // namespace aggsim
