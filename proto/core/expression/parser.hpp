#pragma once

#include "proto/core/expression/term.hpp"

struct aggsim::Expression::Program {
  expression::Term root;
  std::vector<Symbol> names;
  std::vector<Symbol> required_names;
  std::vector<Symbol> self_names;
  std::vector<std::string> files;
  bool is_random = false;
  bool uses_now = false;
  bool uses_calendar = false;
  bool uses_previous = false;
  std::string text;
  Symbol folder;
};

namespace aggsim::expression {

// Where only a duration will do, "1/60 s" is a part of a second. Elsewhere it could be a rate too.
enum class Wanted { anything, duration };

// What compiling knows beside the text, and what it has found so far.
struct Context {
  Unit unit;
  std::optional<Origin> origin;
  std::string_view folder;
  const std::function<const double*(Symbol)>* address_of = nullptr;  // Of each name, if it has one.
  bool has_default = false;  // The part being compiled lies in the first argument of `default`.
  Expression::Program program;
};

// Throws Error, with the place in the text, for a mistake.
Expression::Program compile(std::string_view text, Wanted wanted, Context context);

}  // namespace aggsim::expression
