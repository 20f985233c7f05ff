#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/error.hpp>
#include <aggsim/random_stream.hpp>
#include <aggsim/symbol.hpp>
#include <aggsim/value.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace aggsim {

// An attribute, a row or a cell is missing, which `default` can make up for.
class MissingValue : public Error {
 public:
  using Error::Error;
};

// What an expression can see. Each default throws an Error that says the thing cannot be used here.
class Scope {
 public:
  virtual Value lookup(Symbol name) const;
  virtual double now() const;  // In clock units.
  virtual RandomStream& random() const;
  virtual double self(Symbol name) const;     // self.NAME
  virtual Value previous(Symbol name) const;  // previous(NAME)

  // Nothing where `lookup` throws MissingValue. Override it to spare the exception.
  virtual std::optional<Value> find(Symbol name) const;
  // Where the name's value is kept, if it is; null sends the caller on to `lookup`.
  virtual const Value* stored(Symbol) const { return nullptr; }
  // `now`, which an override can give to the nanosecond.
  virtual Time time(Unit unit) const { return Time(unit.times(now())); }

 protected:
  ~Scope() = default;
};

// A compiled expression of the model file's language. Copies are cheap and share their code.
class Expression {
 public:
  Expression();  // The constant 0.
  // Durations in the text become numbers of `unit`, and so do dates, counted from `origin`. Throws Error for
  // a mistake in the text. Paths of tables are relative to `folder`; with none, tables cannot be used.
  static Expression parse(std::string_view text, Unit unit, const std::optional<Origin>& origin = {},
                          std::string_view folder = {});

  // A faster copy that reads each name from its address, and not from a scope. `clock` is what it was parsed
  // with.
  Expression bound(const std::function<const double*(Symbol)>& address_of, const Clock& clock) const;

  // Both throw Error for an unknown name, a text in arithmetic or a distribution's bad argument.
  Value evaluate(const Scope& scope) const;
  double number(const Scope& scope) const;
  // Of a condition: positive if it holds, and else negative. Its size is the least distance between the two
  // sides of a comparison that decided it, or infinite if there is none.
  double margin(const Scope& scope) const;

  // The value, if it is a number that needs no scope. Constants are folded in long double, so that
  // a long duration is still exact to the nanosecond.
  std::optional<long double> constant() const;
  // The names it looks up, each once.
  std::span<const Symbol> names() const;
  // Those of them that no `default` makes up for, and the attributes that it takes from `previous`.
  std::span<const Symbol> required_names() const;
  // Each NAME of self.NAME.
  std::span<const Symbol> self_names() const;
  // The absolute paths of its tables.
  std::span<const std::string> files() const;
  bool is_random() const;
  bool uses_now() const;
  bool uses_calendar() const;  // hour() or weekday().
  bool uses_previous() const;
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
