#include "coordinator/model/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <sstream>
#include <unordered_map>

#include "coordinator/model/limits.hpp"
#include "coordinator/model/source_text.hpp"

namespace aggsim::coordinator {
namespace {

using Kind = YamlNode::Kind;

// A node's size with every alias in it written out.
struct Extent {
  std::size_t values = 1;
  std::size_t bytes = 0;
  std::size_t height = 0;
};

std::ptrdiff_t open_parentheses(const YamlNode& node) {
  return std::ranges::count(node.text, '(') - std::ranges::count(node.text, ')');
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Builds nodes from the parser's events, so that no alias is ever walked.
class Builder final : public YAML::EventHandler {
 public:
  Builder(const SourceText& text, std::shared_ptr<const SourceFile> file, YamlNodes& nodes,
          Mistakes& mistakes)
      : source(text), file(std::move(file)), nodes(nodes), mistakes(mistakes) {}

  const YamlNode* root() { return top != nullptr ? top : &make(Kind::empty, 1); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (top == nullptr) return;
    throw SyntaxError(std::min(mark.line + 1, source.line_count()),
                      "the model ends before this line, and more follows; remove a \"---\" or a stray "
                      "comma or bracket here, or correct the indentation");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // Its mark is that of whatever comes next.
    const bool is_value =
        !open.empty() && open.back().node->kind == Kind::map && open.back().parts.size() % 2 == 1;
    finish(make(Kind::empty, is_value ? open.back().parts.back()->line : mark.line + 1), {}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors.find(anchor);
    if (found == anchors.end()) {
      throw SyntaxError(mark.line + 1, "this alias stands inside the value that it repeats; remove it");
    }
    const auto& [node, extent] = found->second;
    if (open.size() + extent.height > limits::nesting) throw nested_too_deeply(mark.line + 1);
    append(*node, extent, mark.line + 1);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode& node = make(Kind::text, mark.line + 1);
    node.text = value;
    node.plain = tag == "?";
    const char first = first_character(mark);
    if (!node.plain && (first == '"' || first == '\'')) source.check_quote(mark.pos, node.line);
    check_tag(node, mark, tag);
    check_characters(node);
    finish(node, {.bytes = value.size()}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    start(Kind::list, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    start(Kind::map, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Collection {
    YamlNode* node;
    YAML::anchor_t anchor;
    bool in_brackets;
    Extent extent;
    std::vector<const YamlNode*> parts;  // For a map, keys and values in turn.
  };

  void report(int line, std::string what) { mistakes.add({file, line}, std::move(what)); }

  char first_character(const YAML::Mark& mark) const {
    return source.str()[std::min<std::size_t>(mark.pos, source.str().size())];
  }

  YamlNode& make(Kind kind, int line) {
    if (kind != Kind::empty && line > checked_line && (open.empty() || !open.back().in_brackets)) {
      source.check_indent(checked_line = line);
    }
    return nodes.emplace_back(YamlNode{.kind = kind, .line = line});
  }

  void check_tag(YamlNode& node, const YAML::Mark& mark, const std::string& tag) {
    // The parser gives the tag "!" both to a text in quotes and to one after "! ".
    if (tag.empty() || tag == "?" || (tag == "!" && first_character(mark) != '!')) return;
    node.damaged = true;
    report(node.line,
           "YAML reads a leading \"!\" as a tag, which a model cannot have; write `not` for a negation, "
           "or put the text in quotes");
  }

  void check_characters(YamlNode& node) {
    std::string fault;
    if (!is_utf8(node.text)) {
      fault = "is not UTF-8; save the file as UTF-8";
    } else if (node.text.find('\0') != std::string::npos) {
      fault = "holds a zero byte; remove it";
    } else if (node.plain && node.text.find(no_break_space) != std::string::npos) {
      fault = "has a no-break space; type an ordinary one, or put the text in quotes";
    } else if (node.plain && (node.text.starts_with("“") || node.text.starts_with("„"))) {
      fault = "has curly quotes, which YAML takes for letters; type straight ones";
    } else {
      return;
    }
    report(node.line, quote(node.text) + " " + fault);
    node.text = as_utf8(node.text);
    node.damaged = true;
  }

  void start(Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
             YAML::EmitterStyle::value style) {
    if (open.size() >= limits::nesting) throw nested_too_deeply(mark.line + 1);
    YamlNode& node = make(kind, mark.line + 1);
    check_tag(node, mark, tag);
    open.push_back({&node, anchor, style == YAML::EmitterStyle::Flow, {.height = 1}, {}});
  }

  void end() {
    Collection done = std::move(open.back());
    open.pop_back();
    if (done.in_brackets) rejoin(done);
    if (done.node->kind == Kind::map) {
      fill_map(*done.node, done.parts);
    } else {
      done.node->items = std::move(done.parts);
    }
    total.values -= done.extent.values - 1;
    total.bytes -= done.extent.bytes;
    finish(*done.node, done.extent, done.anchor);
  }

  void finish(const YamlNode& node, Extent extent, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors[anchor] = {&node, extent};
    append(node, extent, node.line);
  }

  void append(const YamlNode& node, Extent extent, int line) {
    total.values += extent.values;
    total.bytes += extent.bytes;
    if (total.values > limits::file_values || total.bytes > limits::file_bytes) {
      throw SyntaxError(line,
                        fmt::format("with its aliases written out, the file passes the limit of {} "
                                    "values or {} MiB; use `count`, `model` or a CSV table for what repeats",
                                    limits::file_values, limits::file_bytes / limits::mebibyte));
    }
    if (open.empty()) {
      top = &node;
      return;
    }
    Collection& parent = open.back();
    parent.parts.push_back(&node);
    parent.extent.values += extent.values;
    parent.extent.bytes += extent.bytes;
    parent.extent.height = std::max(parent.extent.height, extent.height + 1);
  }

  // Reports `{service: uniform(1, 2)}`, which YAML splits at the comma, and puts it together again so
  // that its pieces cause no further mistakes.
  void rejoin(Collection& collection) {
    const std::vector<const YamlNode*> parts = std::move(collection.parts);
    const bool is_map = collection.node->kind == Kind::map;
    const std::size_t stride = is_map ? 2 : 1;
    const auto is_piece = [&](std::size_t at) {
      return at < parts.size() && parts[at]->plain && (!is_map || parts[at + 1]->kind == Kind::empty);
    };
    collection.parts.clear();
    for (std::size_t at = 0; at < parts.size();) {
      if (is_map) collection.parts.push_back(parts[at++]);
      const YamlNode& first = *parts[at++];
      collection.parts.push_back(&first);
      if (!first.plain || !is_piece(at)) continue;
      std::ptrdiff_t depth = open_parentheses(first);
      const bool decimal =
          is_map && depth == 0 && is_digit(first.text.back()) && is_digit(parts[at]->text[0]);
      if (depth <= 0 && !decimal) continue;
      YamlNode& whole = nodes.emplace_back(first);
      whole.damaged = true;
      do {
        whole.text += (decimal ? "," : ", ") + parts[at]->text;
        depth += open_parentheses(*parts[at]);
        at += stride;
      } while (depth > 0 && is_piece(at));
      collection.parts.back() = &whole;
      report(first.line, fmt::format("inside {}, YAML splits {} at the comma; {}", is_map ? "{ }" : "[ ]",
                                     quote(whole.text),
                                     decimal ? "write a number with a decimal point" : "put it in quotes"));
    }
  }

  void fill_map(YamlNode& map, const std::vector<const YamlNode*>& parts) {
    std::unordered_map<std::string_view, int> lines;
    std::vector<const YamlNode*> merged;
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
      const YamlNode& key = *parts[at];
      const YamlNode& value = *parts[at + 1];
      if (!is_usable_key(key, value)) {
        map.damaged = true;
      } else if (const auto [first, fresh] = lines.emplace(key.text, key.line); !fresh) {
        report(key.line, fmt::format("{} is given twice, first on line {}; rename or remove one",
                                     quote(key.text), first->second));
      } else if (key.plain && key.text == "<<") {
        merged = value.kind == Kind::list ? value.items : std::vector{&value};
      } else {
        map.entries.push_back({&key, &value});
      }
    }
    for (const YamlNode* other : merged) {
      if (other->kind != Kind::map) {
        report(lines["<<"], "\"<<\" merges a map into this one, as in `<<: *name`, not " + describe(*other));
      }
      map.damaged = map.damaged || other->damaged || other->kind != Kind::map;
      for (const YamlNode::Entry& entry : other->entries) {
        if (lines.emplace(entry.key->text, entry.key->line).second) map.entries.push_back(entry);
      }
    }
  }

  bool is_usable_key(const YamlNode& key, const YamlNode& value) {
    if (key.kind == Kind::empty) {
      report(key.line, "a key is missing here; look for a stray comma, or put the word null in quotes");
    } else if (key.kind != Kind::text) {
      report(key.line, "a key must be a name, not " + describe(key));
    } else if (key.plain && value.kind == Kind::empty && key.text.find(':') != std::string::npos) {
      report(key.line,
             fmt::format("YAML reads {} as one word; put a space after the colon", quote(key.text)));
    } else {
      return !key.damaged;
    }
    return false;
  }

  const SourceText& source;
  std::shared_ptr<const SourceFile> file;
  YamlNodes& nodes;
  Mistakes& mistakes;
  std::vector<Collection> open;
  std::unordered_map<YAML::anchor_t, std::pair<const YamlNode*, Extent>> anchors;
  Extent total{.values = 0};
  const YamlNode* top = nullptr;
  int checked_line = 0;
};

const YamlNode* build(const SourceText& source, Builder& builder) {
  std::istringstream stream(source.str());
  try {
    YAML::Parser parser(stream);
    // The builder refuses a second document.
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    throw source.explain(error.mark.line + 1, error.msg);
  }
  return builder.root();
}

}  // namespace

const YamlNode* parse_document(std::string bytes, const std::shared_ptr<const SourceFile>& file,
                               YamlNodes& nodes, Mistakes& mistakes) {
  try {
    const SourceText source(std::move(bytes));
    Builder builder(source, file, nodes, mistakes);
    return build(source, builder);
  } catch (const SyntaxError& error) {
    mistakes.add({file, error.line}, error.what());
    return nullptr;
  }
}

std::string describe(const YamlNode& node) {
  if (node.kind == Kind::text) return quote(node.text);
  if (node.kind == Kind::empty) return "nothing";
  return node.kind == Kind::list ? "a list" : "a map";
}

}  // namespace aggsim::coordinator
