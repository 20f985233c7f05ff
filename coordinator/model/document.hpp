#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator {

// One value of a YAML document. An alias is its anchor's node, and merge keys are already applied.
struct YamlNode {
  enum class Kind : unsigned char { empty, text, list, map };
  struct Entry {
    const YamlNode* key;  // A text, unique in its map.
    const YamlNode* value;
  };

  Kind kind = Kind::empty;
  bool plain = false;    // A text without quotes.
  bool damaged = false;  // A mistake has been reported that makes it, or some of its entries, unusable.
  int line = 0;
  std::string text;
  std::vector<const YamlNode*> items;
  std::vector<Entry> entries;
};

// Owns nodes, which never move.
using YamlNodes = std::deque<YamlNode>;

// Reads the bytes of `file` as one YAML document. Returns its root, or null after a mistake that leaves
// nothing to go on with.
const YamlNode* parse_document(std::string bytes, const std::shared_ptr<const SourceFile>& file,
                               YamlNodes& nodes, Mistakes& mistakes);

// "a list", "a map", "nothing", or the text in quotes.
std::string describe(const YamlNode& node);

}  // namespace aggsim::coordinator
