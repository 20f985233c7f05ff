#pragma once

#include <aggsim/setting.hpp>
#include <functional>

#include "coordinator/hosts/host_spec.hpp"

namespace aggsim::coordinator {

struct ConformOptions {
  std::vector<std::string> command;
  std::string type;  // Empty for each that the command serves.
  std::vector<Setting> params;
  std::vector<std::string> attributes;  // Numbers that every made-up entity carries.
  Time until = std::chrono::seconds(100);
  double answer_seconds = 10;
  LaunchOptions launch;
};

// The options do not fit the types that the command serves.
struct WrongType : Error {
  using Error::Error;
};

// `aggsim conform`: drives a host through its life, and prints what became of each check. Gives true if
// some type could be checked and none broke a rule. Throws WrongType or Interrupted.
bool check_conformance(const ConformOptions& options, const std::function<void(std::string_view)>& print);

}  // namespace aggsim::coordinator
