#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace aggsim::coordinator::ssp {

// Makes names that a model file can take, and that differ within one scope. docs/ssp.md states the rule.
class NameScope {
 public:
  explicit NameScope(std::set<std::string> reserved) : taken(std::move(reserved)) {}

  // Those that need no change come first, so that no other can take their place.
  std::map<std::string, std::string> claim_all(const std::vector<std::string>& wanted);
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
};

// "der(x)" gives "der_x".
std::string plain_name(const std::string& text);

}  // namespace aggsim::coordinator::ssp
