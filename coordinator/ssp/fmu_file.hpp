#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/ssp/sources.hpp"
#include "coordinator/ssp/values.hpp"

namespace aggsim::coordinator::ssp {

struct FmuVariable {
  std::string name;
  std::string identity;  // Aliases share it.
  ValueType type = ValueType::real;
  std::string causality;
  UnitSpec unit;
  std::size_t dimensions = 0;
  bool is_alias = false;  // An <Alias> of FMI 3.
  bool is_clocked = false;
  bool takes_start = false;
  bool takes_signals = false;
  std::optional<std::string> constant;

  bool has_port() const { return !is_clocked && type != ValueType::binary && type != ValueType::clock; }
};

// What a system's translation needs to know of an FMU. Its host checks all else.
struct FmuFile {
  // Throws Error.
  FmuFile(Sources& sources, const Location& location);

  // Null if there is none.
  const FmuVariable* find(std::string_view variable) const;
  // That variable or an alias of it, whichever takes a starting value; else null.
  const FmuVariable* settable(const FmuVariable& variable) const;

  std::string stem;
  std::filesystem::path copy;
  bool has_co_simulation = false;
  bool has_model_exchange = false;
  double start_time = 0;
  // In seconds; 0 if not given.
  double suggested_step = 0;
  double internal_step = 0;
  std::vector<FmuVariable> variables;

 private:
  std::map<std::string, std::size_t, std::less<>> by_name;
  std::map<std::string, std::size_t> settable_by_identity;
};

}  // namespace aggsim::coordinator::ssp
