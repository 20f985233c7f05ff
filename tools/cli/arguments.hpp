#pragma once

#include <aggsim/error.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace aggsim::cli {

// The command line is wrong: exit status 2.
struct UsageError : Error {
  using Error::Error;
};

struct Option {
  std::string name;   // Without the dashes.
  std::string value;  // What it takes, such as "FILE"; empty for a flag.
  std::string help;
  bool repeats = false;
  std::string implied;  // If set, its value unless a number or "=" follows it.
};

// One command's arguments. Every method throws UsageError, with the remedy.
class Arguments {
 public:
  Arguments(const std::vector<Option>& options, std::vector<std::string> typed);

  bool has(const std::string& option) const { return values.contains(option); }
  std::optional<std::string> text(const std::string& option) const;
  std::vector<std::string> all(const std::string& option) const;
  std::optional<std::uint64_t> whole(const std::string& option, std::uint64_t least,
                                     std::uint64_t most) const;
  // Finite, and above 0.
  std::optional<double> positive(const std::string& option) const;

  // The words that are no options. `what` names the first that is missing.
  const std::vector<std::string>& words(std::size_t least, std::size_t most, const std::string& what) const;
  // All that follows "--".
  const std::vector<std::string>& rest() const { return after_dashes; }

 private:
  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> plain;
  std::vector<std::string> after_dashes;
};

}  // namespace aggsim::cli
