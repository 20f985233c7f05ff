#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim::report {

// Markup. The only way for a text to get into it is to be escaped.
class Html {
 public:
  Html() = default;
  // Each {} or {label} in the markup takes the next value: an Html as it is, or a text, of which a very long
  // one is cut short.
  template <class... Values>
  explicit Html(const char* markup, const Values&... values) {
    add(markup, values...);
  }
  template <class... Values>
  void add(const char* markup, const Values&... values) {
    fill(markup, {piece(values)...});
  }
  Html& operator+=(const Html& other) {
    content += other.content;
    return *this;
  }

  // A text of any length.
  static Html whole(std::string_view text);
  // For text that is already markup, and contains no unescaped user input.
  static Html trusted(std::string_view markup);

  const std::string& str() const { return content; }
  bool empty() const { return content.empty(); }

 private:
  static std::string piece(const Html& html) { return html.content; }
  static std::string piece(std::string_view text);
  void fill(std::string_view markup, std::initializer_list<std::string> pieces);

  std::string content;
};

// A list of items, truncated to a byte limit. Everything that grows with the results goes through one, which
// bounds the size of the page. The page's script shows the first few, and the rest on request.
class Listing {
 public:
  Listing(std::size_t bytes, std::size_t items_in_all) : byte_limit(bytes), total(items_in_all) {}

  // False if it did not fit, and then no further item should be made.
  bool add(const Html& item);

  // Of <figure> items.
  Html as_cards() const;
  // Of <tr> items, whose first `names` cells are <th>.
  Html as_table(const std::vector<std::string>& headings, std::size_t names = 1) const;
  // Of <li> items.
  Html as_list() const;

 private:
  Html wrap(const char* kind, const Html& body) const;

  Html items;
  std::size_t byte_limit;
  std::size_t total;
  std::size_t added = 0;
};

// The text truncated to a byte limit, and "…" if there were more.
std::string brief(std::string_view text, std::size_t bytes = 120);

// A share from 0 to 1, as a bar beside its label.
Html bar(double share, std::string_view label);

}  // namespace aggsim::report
