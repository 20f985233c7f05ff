#include "coordinator/ssp/names.hpp"

#include <aggsim/text.hpp>

namespace aggsim::coordinator::ssp {

std::string plain_name(const std::string& text) {
  // Leaves room for a number and an extension, within the limits on names and on file names.
  constexpr std::size_t most_bytes = 200;
  std::string name;
  bool after_gap = false;
  for (std::size_t at = 0, size = 1; at < text.size() && name.size() < most_bytes; at += size) {
    size = 1;
    while (at + size < text.size() && (text[at + size] & 0xC0) == 0x80) ++size;
    const std::string letter = text.substr(at, size);
    const bool is_kept = is_name(letter);
    if (is_kept) name += (after_gap && !name.empty() ? "_" : "") + letter;
    after_gap = !is_kept;
  }
  return name.empty() ? "unnamed" : name;
}

std::map<std::string, std::string> NameScope::claim_all(const std::vector<std::string>& wanted) {
  std::map<std::string, std::string> names;
  for (const std::string& one : wanted) {
    if (plain_name(one) == one && taken.insert(one).second) names[one] = one;
  }
  for (const std::string& one : wanted) {
    if (!names.contains(one)) names[one] = claim(one);
  }
  return names;
}

std::string NameScope::claim(const std::string& wanted) {
  const std::string plain = plain_name(wanted);
  std::string name = plain;
  while (!taken.insert(name).second) name = plain + "_" + std::to_string(++repeats[plain] + 1);
  return name;
}

}  // namespace aggsim::coordinator::ssp
