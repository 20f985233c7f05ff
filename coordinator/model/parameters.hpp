#pragma once

#include <aggsim/expression.hpp>
#include <aggsim/setting.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace aggsim::coordinator {

// The model's unit, and each `$(…)` compiled once.
class Formulas {
 public:
  explicit Formulas(Unit unit) : unit(unit) {}
  const Expression& compiled(const std::string& text);

  const Unit unit;

 private:
  std::unordered_map<std::string, Expression> known;
};

// `index`, or the variable of a `for`. It hides a parameter of the same name.
struct Counter {
  std::string_view name;  // Empty if there is none.
  std::int64_t value = 0;
};

// The parameters of one use of a model file.
class Parameters {
 public:
  explicit Parameters(Formulas& formulas) : formulas(formulas) {}

  // The value is absent after a mistake.
  void define(const std::string& name, std::optional<Setting> value);
  // Null if it is not defined, or has no value.
  const Setting* find(std::string_view name) const;

  // As `$(…)` sees it. Throws Error or AlreadyReported.
  Value evaluated(Symbol name) const;

  // Replaces `$name`, `$(…)` and `$$`. A text that is one `$name` and no more gives that parameter, which may
  // be a list or a map. `added` grows by the memory that this takes. Throws Error or AlreadyReported.
  Setting substitute(std::string_view text, Counter counter, std::size_t& added) const;

  Formulas& formulas;
  bool doubtful = false;  // A name that seems unknown may be in a part that was reported as a mistake.
  bool complete = false;  // Every parameter of the file is defined.

 private:
  class Names;
  struct Parameter {
    std::optional<Setting> setting;
    mutable std::optional<Value> value;  // As `$(…)` sees it, once it has.
  };

  const Parameter& require(std::string_view name, Counter counter) const;
  Setting named(std::string_view name, Counter counter) const;
  Setting computed(std::string_view expression, Counter counter) const;

  std::map<std::string, Parameter, std::less<>> known;
};

// The memory that a setting takes, near enough.
std::size_t bytes_of(const Setting& setting);

}  // namespace aggsim::coordinator
