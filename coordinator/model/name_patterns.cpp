#include "coordinator/model/name_patterns.hpp"

namespace aggsim::coordinator {

std::optional<std::size_t> match_start(std::string_view pattern, std::string_view name) {
  std::size_t used = 0;
  for (std::size_t at = 0; at < name.size(); ++at, ++used) {
    if (at > 0 && name[at - 1] == '[' && pattern.substr(used).starts_with("*]")) {
      at = name.find(']', at) - 1;
    } else if (used == pattern.size() || pattern[used] != name[at]) {
      return std::nullopt;
    }
  }
  return used;
}

}  // namespace aggsim::coordinator
