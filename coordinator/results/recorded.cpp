#include "coordinator/results/recorded.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/json.hpp"

namespace aggsim::coordinator {
namespace {

using nlohmann::json;

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t most_line_bytes = 256 * mebibyte;
constexpr std::size_t most_results_bytes = 1024 * mebibyte;
constexpr int most_nesting = 1000;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The parser takes any depth, but what walks its tree would run out of stack.
bool is_too_deep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > most_nesting) return true;
  }
  return false;
}

json parse(const std::string& text, const std::string& subject) {
  if (is_too_deep(text))
    throw Error(fmt::format("{} is nested more than {} deep, which is the limit", subject, most_nesting));
  try {
    return json::parse(text);
  } catch (const json::exception& error) {
    const std::string_view what = error.what();
    const std::string_view cause = what.substr(what.find(']') + 2, 200);
    throw Error(fmt::format("{} is not whole JSON: {}", subject, printable(cause)));
  }
}

bool is_signal(const json& value) {
  return value.contains("ns") && value.contains("from") && value.contains("value");
}

bool has_member(const json& value, const char* key, json::value_t type) {
  return value.contains(key) && value[key].type() == type;
}

}  // namespace

Recorded::Recorded(const std::string& file_or_folder) : path(file_or_folder), file(nullptr, &std::fclose) {
  if (std::error_code missing; std::filesystem::is_directory(path, missing))
    path = std::filesystem::path(path) / "results.json";
  file.reset(std::fopen(path.c_str(), "re"));
  if (!file) throw Error("cannot read " + quote(path) + ": " + std::generic_category().message(errno));
  read_block();
  if (block.find('\0') != std::string::npos)
    throw Error(quote(path) + " is not text in UTF-8; if it is in UTF-16, save it as UTF-8");
  if (block.starts_with(byte_order_mark)) used = byte_order_mark.size();
  first_is_unread = read_line();
  // A run that sends no signal leaves an empty trace.
  trace = !first_is_unread || (!is_too_deep(current) && is_signal(json::parse(current, nullptr, false)));
}

bool Recorded::read_block() {
  block.resize(mebibyte / 16);
  block.resize(std::fread(block.data(), 1, block.size(), file.get()));
  used = 0;
  if (std::ferror(file.get()) != 0)
    throw Error("cannot read " + quote(path) + ": " + std::generic_category().message(errno));
  return !block.empty();
}

// Blank lines are passed over.
bool Recorded::read_line() {
  current.clear();
  while (used < block.size() || read_block()) {
    const std::size_t end = std::min(block.find('\n', used), block.size());
    current.append(block, used, end - used);
    if (current.size() > most_line_bytes) {
      throw Error(fmt::format("line {} of {} is longer than {} MiB, which is the limit", line_number + 1,
                              quote(path), most_line_bytes / mebibyte));
    }
    used = end + 1;
    if (end == block.size()) continue;
    ++line_number;
    if (!trim(current).empty()) return true;
    current.clear();
  }
  ++line_number;
  return !trim(current).empty();
}

json Recorded::results() {
  std::string text = std::string(line_number - 1, '\n') + current + '\n';
  do {
    text.append(block, std::min(used, block.size()));
    if (text.size() > most_results_bytes) {
      throw Error(fmt::format("{} is larger than {} MiB, which is the limit", quote(path),
                              most_results_bytes / mebibyte));
    }
  } while (read_block());
  const std::string neither =
      quote(path) +
      " is neither results nor a trace; those come from `aggsim run` with --json, --out or --trace";
  if (!trim(text).starts_with('{')) throw Error(neither);
  json found = parse(text, quote(path));
  if (!found.contains("format")) throw Error(neither);
  if (found["format"] != results_format) {
    throw Error(fmt::format("{} is in format {}, and this version of aggsim reads format {}", quote(path),
                            cut_to_width(found["format"].dump(), 20), results_format));
  }
  if (!has_member(found, "statistics", json::value_t::object) &&
      !has_member(found, "scenarios", json::value_t::array))
    throw Error(neither);
  return found;
}

bool Recorded::next_signal() { return std::exchange(first_is_unread, false) || read_line(); }

json Recorded::signal() const {
  const std::string subject = fmt::format("line {} of {}", line_number, quote(path));
  json found = parse(current, subject);
  if (!is_signal(found)) throw Error(subject + " is not a signal of a trace");
  return found;
}

}  // namespace aggsim::coordinator
