#include "coordinator/ssp/xml.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>

namespace aggsim::coordinator::ssp {
namespace {

template <class Number>
std::optional<Number> number_of(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool changes_no_result(std::string_view element) {
  return element.ends_with("Geometry") || element == "Annotations" || element == "GraphicalElements" ||
         element == "MetaData" || element == "Signature";
}

}  // namespace

double to_real(std::string_view text) {
  const std::optional<double> number = number_of<double>(text);
  if (number && std::isfinite(*number)) return *number;
  throw Error(quote(text) + " is not a finite number; write one such as 2.5 or 1e-3");
}

std::int64_t to_integer(std::string_view text) {
  if (const std::optional<std::int64_t> number = number_of<std::int64_t>(text)) return *number;
  throw Error(quote(text) + " is not a whole number from -2^63 to 2^63 - 1");
}

bool to_boolean(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  throw Error("write true or false, not " + quote(text));
}

std::vector<std::string> split_list(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::string_view Node::name() const {
  const std::string_view whole = node.name();
  return whole.substr(whole.find(':') + 1);
}

Place Node::place() const { return file->place_at(node.offset_debug()); }

void Node::refuse(const std::string& what) const { throw Fault(place(), what); }

std::vector<Node> Node::children() const {
  std::vector<Node> found;
  for (const pugi::xml_node one : node.children()) {
    const Node element(file, one);
    if (one.type() == pugi::node_element && !changes_no_result(element.name())) found.push_back(element);
  }
  return found;
}

std::vector<Node> Node::children(std::string_view name) const {
  std::vector<Node> found = children();
  std::erase_if(found, [&](const Node& one) { return one.name() != name; });
  return found;
}

Node Node::child(std::string_view name) const {
  const std::vector<Node> found = children(name);
  if (found.size() > 1)
    found[1].refuse(fmt::format("<{}> has a second <{}>; join the two", this->name(), name));
  return found.empty() ? Node(file, {}) : found.front();
}

std::vector<Node> Node::items(std::string_view list, std::string_view name) const {
  const Node holder = child(list);
  holder.allow_children({name});
  return holder.children();
}

void Node::allow_children(std::initializer_list<std::string_view> names) const {
  for (const Node& one : children()) {
    if (std::ranges::count(names, one.name()) > 0) continue;
    one.refuse(fmt::format("the element {} is not supported in <{}>{}", quote(one.name()), name(),
                           suggest(one.name(), {names.begin(), names.end()})));
  }
}

void Node::allow_attributes(std::initializer_list<std::string_view> names) const {
  for (const pugi::xml_attribute one : node.attributes()) {
    const std::string_view key = one.name();
    const bool is_common = key == "id" || key == "description" || key == "xmlns";
    if (is_common || key.find(':') != std::string_view::npos || std::ranges::count(names, key) > 0) continue;
    refuse(fmt::format("<{}> has no attribute {}{}", name(), quote(key),
                       suggest(key, {names.begin(), names.end()})));
  }
}

void Node::expect_root(std::string_view wanted) const {
  if (name() != wanted) refuse(fmt::format("<{}> is needed here, not {}", wanted, quote(name())));
  const std::string version = text("version", "1.0");
  if (!version.starts_with("1.") && !version.starts_with("2."))
    refuse("SSP version " + quote(version) + " is not supported; export it as SSP 1.0 or 2.0");
}

std::string Node::text(const char* attribute, const char* fallback) const {
  return as_utf8(node.attribute(attribute).as_string(fallback));
}

std::string Node::required(const char* attribute) const {
  if (!has(attribute)) refuse(fmt::format("<{}> needs the attribute \"{}\"; add it", name(), attribute));
  return text(attribute);
}

std::optional<double> Node::number(const char* attribute) const {
  try {
    return has(attribute) ? std::optional(to_real(text(attribute))) : std::nullopt;
  } catch (const Error& error) {
    refuse(fmt::format("{}: {}", attribute, error.what()));
  }
}

bool Node::flag(const char* attribute) const {
  try {
    return to_boolean(text(attribute, "false"));
  } catch (const Error& error) {
    refuse(fmt::format("{}: {}", attribute, error.what()));
  }
}

XmlFile::XmlFile(std::string bytes, const std::string& shown)
    : buffer(std::move(bytes)), source(std::make_shared<SourceFile>(SourceFile{.path = shown})) {
  for (std::size_t at = 0; (at = buffer.find('\n', at)) != std::string::npos;)
    line_starts.push_back(static_cast<std::ptrdiff_t>(++at));
  if (buffer.empty()) throw Fault({source}, "the file is empty; copy or export it again");
  // Parsing writes zero bytes of its own.
  const std::size_t first_zero = buffer.find('\0');
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(buffer.data(), buffer.size());
  // pugixml converts another encoding, and its offsets then count the converted bytes.
  const bool is_wide = parsed.encoding != pugi::encoding_utf8 && parsed.encoding != pugi::encoding_latin1;
  if (is_wide) line_starts.clear();
  if (parsed) return;
  if (!is_wide && first_zero != std::string::npos)
    throw Fault(place_at(static_cast<std::ptrdiff_t>(first_zero)), "this line has a zero byte; remove it");
  throw Fault(place_at(parsed.offset), fmt::format("this is not valid XML ({}); mend it, or export it again",
                                                   lower(parsed.description())));
}

std::map<std::string, Node> XmlFile::systems_by_id() const {
  std::map<std::string, Node> systems;
  document.find_node([&](pugi::xml_node one) {
    const Node element(this, one);
    if (element.name() == "System" && element.has("id")) systems.emplace(element.text("id"), element);
    return false;
  });
  return systems;
}

Place XmlFile::place_at(std::ptrdiff_t offset) const {
  return {source, static_cast<int>(std::ranges::upper_bound(line_starts, offset) - line_starts.begin())};
}

}  // namespace aggsim::coordinator::ssp
