#pragma once

#include <aggsim/formula.hpp>
#include <aggsim/member_label.hpp>
#include <aggsim/setting.hpp>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

// Parameters are members, and have their values from on_setup on:
//
//   Param<Duration> service{this, "service", "time to serve one entity"};    // Required.
//   Param<int> channels{this, "channels", "entities served at once", "1"};   // With a default.
//   Param<int> queue{this, "queue", "waiting places", optional};             // Ask queue.given().
//
// A Duration, double, integer, bool or Value is an expression, which each `service()` evaluates anew, so
// the model may give a distribution. A std::string, Path, Period, Names or Setting is read once.
namespace aggsim {

struct Optional {};
inline constexpr Optional optional;

// What a parameter is when the model does not give it.
struct Fallback {
  Fallback() = default;
  Fallback(Optional) : required(false) {}
  Fallback(const char* as_in_a_model) : text(as_in_a_model), required(false) {}

  const char* text = nullptr;
  bool required = true;
};

// A path from the model, made absolute.
struct Path {
  std::string text;
};

// A list of texts. A single text is a list of one.
using Names = std::vector<std::string>;

class Parameter {
 public:
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;

  Symbol name() const { return member_label->name; }
  const char* about() const { return member_label->about; }
  const Fallback& fallback() const { return otherwise; }
  // "duration", "number", "text": for `aggsim describe`.
  virtual std::string kind() const = 0;
  // Whether the model gave it.
  bool given() const { return from_model; }
  // Whether it can be read: it was given or has a default, and that was no mistake.
  bool has_value() const { return assigned; }

  // From on_setup: reports a mistake in the model, at this parameter's line or at that of a part of it,
  // and returns, so that further ones can be found. `why` follows the name: "must be at least 1".
  void refuse(std::string_view why) const;
  void refuse(const Setting& part, std::string_view why) const;

 protected:
  // `about` and the fallback's text must outlive the parameter.
  Parameter(Aggregate* aggregate, Symbol name, const char* about, Fallback fallback);
  ~Parameter() = default;

  // Throws Error, with a text that follows the parameter's name.
  virtual void assign(const Setting& setting) = 0;
  // Throws Error for a setting that is a date, which an expression would take for the time until then.
  void refuse_date(const Setting& setting) const;
  void require_value() const {
    if (!assigned) [[unlikely]] {
      no_value();
    }
  }

  Aggregate* owner;

 private:
  friend struct kernel::Node;
  [[noreturn]] void no_value() const;

  const MemberLabel* member_label;
  [[no_unique_address]] Fallback otherwise;
  bool from_model = false;
  bool assigned = false;
  int line = 0;
};

template <class T>
concept Evaluated = std::same_as<T, Duration> || std::same_as<T, Value> || std::is_arithmetic_v<T>;

// What Param and EntityParam share.
template <Evaluated T, Formula::Sees sees>
class FormulaParameter : public Parameter {
 public:
  FormulaParameter(Aggregate* aggregate, Symbol name, const char* about, Fallback fallback = {})
      : Parameter(aggregate, name, about, fallback) {}

  // Whether it is one number, whatever happens.
  bool is_constant() const { return formula.is_constant(); }
  const Expression& expression() const { return formula.expression(); }
  void prefetch_state() const { formula.prefetch_state(); }
  std::string kind() const override {
    if constexpr (std::same_as<T, Duration>) return "duration";
    if constexpr (std::same_as<T, bool>) return "condition";
    if constexpr (std::integral<T>) return "whole number";
    return std::floating_point<T> ? "number" : "expression";
  }

 protected:
  ~FormulaParameter() = default;

  T evaluate(const Entity* entity) {
    require_value();
    return convert(entity);
  }

 private:
  T convert(const Entity* entity) {
    if constexpr (std::same_as<T, Duration>) {
      return formula.duration(entity);
    } else if constexpr (std::same_as<T, Value>) {
      return formula.value(entity);
    } else if constexpr (std::same_as<T, bool>) {
      return formula.holds(entity);
    } else if constexpr (std::integral<T>) {
      const std::int64_t whole = formula.whole(entity);
      if (!std::in_range<T>(whole)) {
        throw Error(
            quote(name().str()) + " is " + std::to_string(whole) +
            (whole < 0 && std::is_unsigned_v<T> ? ", but cannot be negative" : ", which is too large"));
      }
      return static_cast<T>(whole);
    } else {
      return static_cast<T>(formula.number(entity));
    }
  }
  void assign(const Setting& setting) override {
    if constexpr (std::same_as<T, Duration>) refuse_date(setting);
    formula = Formula(owner, setting, name().str(), sees);
    if (formula.is_constant()) convert(nullptr);
  }

  Formula formula;
};

// Each reads a setting as that type, or throws an Error that names `label`.
void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, std::string& value);
void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Path& value);
void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Period& value);
void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Names& value);
void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Setting& value);

template <class T>
class Param final : public Parameter {
 public:
  Param(Aggregate* aggregate, Symbol name, const char* about, Fallback fallback = {})
      : Parameter(aggregate, name, about, fallback) {}

  const T& operator()() const {
    require_value();
    return *value;
  }
  std::string kind() const override {
    if constexpr (std::same_as<T, Path>) return "path";
    if constexpr (std::same_as<T, Period>) return "period";
    if constexpr (std::same_as<T, Names>) return "list";
    return std::same_as<T, Setting> ? "list or map" : "text";
  }

 private:
  void assign(const Setting& setting) override {
    if constexpr (std::same_as<T, Period>) {
      value = std::make_unique<T>(Duration::from_ns(1));
    } else {
      value = std::make_unique<T>();
    }
    read_setting(*owner, setting, name(), *value);
  }

  std::unique_ptr<T> value;
};

template <Evaluated T>
class Param<T> final : public FormulaParameter<T, Formula::Sees::aggregate> {
 public:
  using FormulaParameter<T, Formula::Sees::aggregate>::FormulaParameter;
  T operator()() { return this->evaluate(nullptr); }
};

// A parameter whose expression may also use an entity's attributes and its `age`: `service(entity)`.
template <Evaluated T>
class EntityParam final : public FormulaParameter<T, Formula::Sees::entity> {
 public:
  using FormulaParameter<T, Formula::Sees::entity>::FormulaParameter;
  T operator()(const Entity& entity) { return this->evaluate(&entity); }
};

// One of a few words, in any letter case. `order()` gives its position in the list:
// `Choice order{this, "order", "who goes first", {"fifo", "lifo"}, "fifo"};`
class Choice final : public Parameter {
 public:
  Choice(Aggregate* aggregate, Symbol name, const char* about, std::vector<Symbol> words,
         Fallback fallback = {})
      : Parameter(aggregate, name, about, fallback), choices(std::move(words)) {}

  std::size_t operator()() const {
    require_value();
    return chosen;
  }
  Symbol word() const { return choices[(*this)()]; }
  std::string kind() const override;

 private:
  void assign(const Setting& setting) override;

  std::vector<Symbol> choices;
  std::size_t chosen = 0;
};

}  // namespace aggsim
