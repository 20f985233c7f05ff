#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim {

// A fault with a message for the user. Whoever catches it adds where and when.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The text in double quotes, with control characters escaped, and cut short if it is very long.
std::string quote(std::string_view text);

// "a, b and c", cut short after `most` names.
std::string list_names(const std::vector<std::string>& names, std::size_t most = 12);

// The end of a message about an unknown name: `; did you mean "x"?` if one of `valid` is near it,
// else `; choose from a, b and c`, or nothing if there are none.
std::string suggest(std::string_view name, const std::vector<std::string>& valid);

}  // namespace aggsim
