#include "coordinator/model/source_text.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>

#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

// The parser takes memory for all of a bracketed value before it looks at its depth. Brackets in quotes
// and comments count here too, so this is far above limits::nesting.
constexpr int most_open_brackets = 10'000;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string indent_fault(std::string_view line) {
  const std::string_view content = trim(line);
  if (content.empty() || content.front() == '#') return "";
  if (has(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
    return "this line is indented with a tab, which YAML does not allow; indent with spaces";
  }
  if (content.starts_with(no_break_space)) {
    return "this line is indented with no-break spaces, as text copied from a web page often is; "
           "indent with ordinary spaces";
  }
  return "";
}

// Whether the line has something like `cell[0]`.
bool has_index(std::string_view line) {
  for (std::size_t at = line.find('[', 1); at != std::string_view::npos; at = line.find('[', at + 1)) {
    if (!has(" \t[{,:", line.substr(at - 1, 1))) return true;
  }
  return false;
}

std::string remedy_for(const std::string& complaint, std::string_view line, std::string_view previous) {
  if (line.starts_with("```")) return "remove the lines of ``` that mark a block in Markdown";
  if (has(complaint, "flow")) {
    if (has(line, "${")) return "write a parameter as $name or $(name), without braces";
    if (has_index(line)) {
      return "inside [ ] or { }, a text with brackets of its own needs quotes, as in \"cell[0].out\"";
    }
    return "a [ or { on this line or above is not closed, or a comma is missing; "
           "put quotes round a text that holds any of [ ] { } , : ?";
  }
  if (has(complaint, "anchor") || has(complaint, "alias")) {
    return "a leading * repeats a value marked with & further up; put quotes round a text that starts so";
  }
  if (has(complaint, "escape") || has(complaint, "hex")) {
    return "inside double quotes a backslash is written twice; in a path, use /";
  }
  if (has(complaint, "map value")) {
    if (has(previous, "->")) return "write a link with `delay` or `for` as a map, with `from` and `to`";
    return "check the indentation, and that each key here and on the line above has \": \" after it; "
           "put quotes round a text that holds \": \"";
  }
  if (has(line, ": '") || has(line, ": \"")) {
    return "check the indentation; a value that starts with a quote must end with it, so put double quotes "
           "round all of an expression such as \"'gold' == kind\"";
  }
  return "check the indentation, and put quotes round a text that starts with a sign such as % @ > | or `";
}

}  // namespace

SyntaxError nested_too_deeply(int line) {
  return {line,
          fmt::format("lists and maps are nested more than {} deep, which is the limit", limits::nesting)};
}

SourceText::SourceText(std::string bytes) : starts{0} {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw SyntaxError(0, "the file is saved as UTF-16 (\"Unicode\"); save it as UTF-8");
  }
  if (has(bytes, std::string_view("\0", 1))) {
    throw SyntaxError(0, "the file holds zero bytes, so it is UTF-16 or no text at all; save it as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  text.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] == '\r' && bytes[at + 1] == '\n') continue;
    text += bytes[at] == '\r' ? '\n' : bytes[at];
    if (text.back() == '\n' && at + 1 < bytes.size()) starts.push_back(text.size());
  }
  check_characters();
}

void SourceText::check_characters() const {
  int number = 1;
  int open = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++number;
    } else if (c == '[' || c == '{') {
      if (++open > most_open_brackets) throw nested_too_deeply(number);
    } else if (c == ']' || c == '}') {
      open = std::max(0, open - 1);
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\t') {
      throw SyntaxError(number,
                        fmt::format("this line has the control character {}; remove it", quote({&c, 1})));
    }
  }
}

std::string_view SourceText::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const std::size_t end = number < line_count() ? starts[number] : text.size();
  return std::string_view(text).substr(starts[number - 1], end - starts[number - 1]);
}

void SourceText::check_indent(int number) const {
  const std::string fault = indent_fault(line(number));
  if (!fault.empty()) throw SyntaxError(number, fault);
}

void SourceText::check_quote(std::size_t offset, int number) const {
  const char mark = text[offset];
  for (std::size_t at = offset + 1; at < text.size(); ++at) {
    const bool escape = mark == '"' ? text[at] == '\\' : text[at] == mark && text[at + 1] == mark;
    if (escape) {
      ++at;
    } else if (text[at] == mark) {
      return;
    }
  }
  throw SyntaxError(number, fmt::format("the quote {} that opens here is never closed", mark));
}

SyntaxError SourceText::explain(int number, const std::string& complaint) const {
  number = std::clamp(number, 1, line_count());
  for (int earlier = 1; earlier <= number; ++earlier) {
    const std::string fault = indent_fault(line(earlier));
    if (!fault.empty()) return {earlier, fault};
    if (has(line(earlier), ":" + std::string(no_break_space)) ||
        has(line(earlier), "-" + std::string(no_break_space))) {
      return {earlier, "this line has a no-break space where YAML needs an ordinary one; type it again"};
    }
  }
  return {number, fmt::format("this is not valid YAML ({}); {}", as_utf8(complaint),
                              remedy_for(complaint, line(number), line(number - 1)))};
}

}  // namespace aggsim::coordinator
