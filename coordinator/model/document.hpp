#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator {

// One value of a YAML document. An alias is its anchor's node, and merge keys are already applied.
struct Node {
  enum class Kind : unsigned char { empty, text, list, map };
  struct Entry {
    const Node* key;  // A text, unique in its map.
    const Node* value;
  };

  Kind kind = Kind::empty;
  bool plain = false;    // A text without quotes.
  bool damaged = false;  // A mistake has been reported that makes it, or some of its entries, unusable.
  int line = 0;
  std::string text;
  std::vector<const Node*> items;
  std::vector<Entry> entries;
};

// Owns nodes, which never move.
using Nodes = std::deque<Node>;

// Reads the bytes of `file` as one YAML document. Returns its root, or null after a mistake that leaves
// nothing to go on with.
const Node* parse_document(std::string bytes, const std::shared_ptr<const SourceFile>& file, Nodes& nodes,
                           Mistakes& mistakes);

// "a list", "a map", "nothing", or the text in quotes.
std::string describe(const Node& node);

}  // namespace aggsim::coordinator
