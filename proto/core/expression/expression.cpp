#include <aggsim/error.hpp>
#include <aggsim/expression.hpp>
#include <aggsim/time_units.hpp>
#include <cmath>

#include "proto/core/expression/parser.hpp"

namespace aggsim {
namespace {

using expression::Wanted;

long double finite_constant(std::string_view text, Unit unit, Wanted wanted,
                            const std::optional<Origin>& origin = {}) {
  const Expression::Program program = expression::compile(text, wanted, {unit, origin});
  const std::string needed = wanted == Wanted::duration ? "a duration, like 90 s," : "a number";
  if (program.is_random) throw Error(quote(text) + " is random, but a fixed value is needed here");
  if (program.uses_now || program.uses_calendar || program.uses_previous || !program.self_names.empty())
    throw Error(quote(text) + " changes with time, but a fixed value is needed here");
  if (!program.names.empty()) {
    const std::string& name = program.names.front().str();
    if (unit_named(name))
      throw Error("the unit " + quote(name) + " needs a number before it, as in 1 " + name + " or 30 / 1 " +
                  name + "; a parameter is written $" + name);
    throw Error(needed + " is needed, and the name " + quote(name) +
                " means nothing here; a parameter is written $" + name);
  }
  if (program.root.constant_text) throw Error(needed + " is needed, not the text " + std::string(text));
  if (!program.root.constant || !std::isfinite(static_cast<double>(*program.root.constant))) {
    throw Error(quote(text) + " is not a finite number");
  }
  return *program.root.constant;
}

long double nanoseconds_of(std::string_view text, Unit unit, const std::optional<Origin>& origin = {}) {
  const long double units = finite_constant(text, unit, Wanted::duration, origin);
  if (units < 0) throw Error("a duration cannot be negative, and " + quote(text) + " is");
  return units * static_cast<long double>(unit.one().ns());
}

}  // namespace

Value Scope::lookup(Symbol name) const {
  throw Error("the name " + quote(name.str()) + " means nothing here; a text goes in single quotes");
}

double Scope::now() const { throw Error("\"now\" cannot be used here"); }

RandomStream& Scope::random() const { throw Error("a distribution cannot be used here"); }

double Scope::self(Symbol name) const { throw Error("self." + name.str() + " cannot be used here"); }

Value Scope::previous(Symbol) const { throw Error("previous() cannot be used here"); }

std::optional<Value> Scope::find(Symbol name) const {
  try {
    return lookup(name);
  } catch (const MissingValue&) {
    return std::nullopt;
  }
}

Expression::Expression() {
  static const Expression zero = parse("0", {});
  program = zero.program;
}

Expression::Expression(std::shared_ptr<const Program> compiled) : program(std::move(compiled)) {}

Expression Expression::parse(std::string_view text, Unit unit, const std::optional<Origin>& origin,
                             std::string_view folder) {
  return Expression(
      std::make_shared<const Program>(expression::compile(text, Wanted::anything, {unit, origin, folder})));
}

Expression Expression::bound(const std::function<const double*(Symbol)>& address_of,
                             const Clock& clock) const {
  return Expression(std::make_shared<const Program>(expression::compile(
      program->text, Wanted::anything, {clock.unit, clock.origin, program->folder.str(), &address_of})));
}

Value Expression::evaluate(const Scope& scope) const { return program->root.node->value(scope); }
double Expression::number(const Scope& scope) const { return program->root.node->number(scope); }
double Expression::margin(const Scope& scope) const { return program->root.node->margin(scope); }

std::optional<long double> Expression::constant() const { return program->root.constant; }
std::span<const Symbol> Expression::names() const { return program->names; }
std::span<const Symbol> Expression::required_names() const { return program->required_names; }
std::span<const Symbol> Expression::self_names() const { return program->self_names; }
std::span<const std::string> Expression::files() const { return program->files; }
bool Expression::uses_calendar() const { return program->uses_calendar; }
bool Expression::uses_previous() const { return program->uses_previous; }
bool Expression::is_random() const { return program->is_random; }
bool Expression::uses_now() const { return program->uses_now; }
const std::string& Expression::text() const { return program->text; }

double parse_number(std::string_view text, Unit unit) {
  return static_cast<double>(finite_constant(text, unit, Wanted::anything));
}

Duration parse_duration(std::string_view text, Unit unit) {
  return Duration::nearest(nanoseconds_of(text, unit));
}

Time parse_time(std::string_view text, const Clock& clock) {
  return Time(Duration::nearest(nanoseconds_of(text, clock.unit, clock.origin)));
}

Period parse_period(std::string_view text, Unit unit) { return Period::from_ns(nanoseconds_of(text, unit)); }

}  // namespace aggsim
