#pragma once

#include <span>
#include <string_view>

#include "proto/core/expression/term.hpp"

namespace aggsim::expression {

struct Function {
  static constexpr std::size_t any = SIZE_MAX;

  std::string_view name() const { return usage.substr(0, usage.find('(')); }

  std::string_view usage;  // "uniform(low, high)"
  std::size_t least;       // Arguments.
  std::size_t most;
  Term (*make)(const Terms& arguments);  // Throws Error for arguments that can never be right.
};

std::span<const Function> plain_functions();
std::span<const Function> distributions();

}  // namespace aggsim::expression
