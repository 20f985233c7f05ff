#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "coordinator/ssp/fault.hpp"

namespace aggsim::coordinator::ssp {

class XmlFile;

// An XML element, which may be absent. Names are compared without their namespace prefix, which each file
// chooses for itself. Methods throw Fault.
class Node {
 public:
  Node() = default;
  Node(const XmlFile* owner, pugi::xml_node element) : file(owner), node(element) {}

  explicit operator bool() const { return !node.empty(); }
  bool operator==(const Node& other) const { return node == other.node; }
  bool operator<(const Node& other) const { return node < other.node; }

  std::string_view name() const;
  Place place() const;
  [[noreturn]] void refuse(const std::string& what) const;

  std::vector<Node> children() const;
  std::vector<Node> children(std::string_view name) const;
  Node child(std::string_view name) const;
  // The children of the child `list`, which may only be those of that name.
  std::vector<Node> items(std::string_view list, std::string_view name) const;
  // Refuses any other child, but for annotations, geometry and metadata, which change no result.
  void allow_children(std::initializer_list<std::string_view> names) const;
  // For elements whose attributes are optional, where a misspelt one would change results in silence.
  void allow_attributes(std::initializer_list<std::string_view> names) const;
  // The root of an SSP file, or of an inline parameter set or mapping.
  void expect_root(std::string_view name) const;

  bool has(const char* attribute) const { return !node.attribute(attribute).empty(); }
  std::string text(const char* attribute, const char* fallback = "") const;
  std::string required(const char* attribute) const;
  // Finite.
  std::optional<double> number(const char* attribute) const;
  bool flag(const char* attribute) const;

 private:
  const XmlFile* file = nullptr;
  pugi::xml_node node;
};

class XmlFile {
 public:
  // `shown` is its path in messages. Throws Fault.
  XmlFile(std::string bytes, const std::string& shown);

  Node root() const { return {this, document.document_element()}; }
  // Every <System> that has an id, by that id.
  std::map<std::string, Node> systems_by_id() const;
  Place place_at(std::ptrdiff_t offset) const;

 private:
  std::string buffer;  // The document points into it.
  std::shared_ptr<const SourceFile> source;
  std::vector<std::ptrdiff_t> line_starts{0};
  pugi::xml_document document;
};

// Values in the forms of XML Schema. These throw Error.
double to_real(std::string_view text);
std::int64_t to_integer(std::string_view text);
bool to_boolean(std::string_view text);
std::vector<std::string> split_list(const std::string& text);

}  // namespace aggsim::coordinator::ssp
