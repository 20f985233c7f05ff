#pragma once

#include <span>
#include <string_view>

#include "proto/core/expression/term.hpp"

namespace aggsim::expression {

struct Context;

struct Function {
  static constexpr std::size_t any = SIZE_MAX;

  std::string_view name() const { return usage.substr(0, usage.find('(')); }

  std::string_view usage;  // "uniform(low, high)"
  std::size_t least;       // Arguments.
  std::size_t most;
  Term (*make)(const Terms& arguments);  // Throws Error for arguments that can never be right.
  // In place of `make`, for one that needs the clock or reads a file.
  Term (*make_in)(const Terms& arguments, Context& context) = nullptr;
};

std::span<const Function> plain_functions();
std::span<const Function> distributions();
std::span<const Function> table_functions();

}  // namespace aggsim::expression
