#pragma once

#include "proto/core/expression/term.hpp"

struct aggsim::Expression::Program {
  expression::Term root;
  std::vector<Symbol> names;
  bool is_random = false;
  bool uses_now = false;
  std::string text;
};

namespace aggsim::expression {

// Where only a duration will do, "1/60 s" is a part of a second. Elsewhere it could be a rate too.
enum class Wanted { anything, duration };

// Throws Error, with the place in the text, for a mistake.
Expression::Program compile(std::string_view text, Unit unit, Wanted wanted,
                            const std::optional<Origin>& origin);

}  // namespace aggsim::expression
