#pragma once

#include <aggsim/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim::coordinator {

// A mistake after which the rest of a file cannot be understood.
struct SyntaxError : Error {
  SyntaxError(int at, const std::string& what) : Error(what), line(at) {}
  int line;  // 0 for the file as a whole.
};

// The characters of a YAML file, and what they tell about why it cannot be read.
class SourceText {
 public:
  // Drops a byte order mark and ends lines with "\n". Throws SyntaxError for what is not a text.
  explicit SourceText(std::string bytes);

  const std::string& str() const { return text; }
  int line_count() const { return static_cast<int>(starts.size()); }
  std::string_view line(int number) const;

  // Throws SyntaxError if a tab or a no-break space indents that line.
  void check_indent(int number) const;
  // Throws SyntaxError if the quote at this offset, which is on that line, is never closed.
  void check_quote(std::size_t offset, int number) const;
  // The likely cause of what the YAML parser said at that line, and its remedy.
  SyntaxError explain(int number, const std::string& complaint) const;

 private:
  void check_characters() const;

  std::string text;
  std::vector<std::size_t> starts;
};

inline constexpr std::string_view no_break_space = "\xC2\xA0";

SyntaxError nested_too_deeply(int line);

}  // namespace aggsim::coordinator
