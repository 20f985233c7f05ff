#include "proto/core/csv/rows.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

namespace aggsim::csv {
namespace {

constexpr std::size_t block_size = 8192;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

[[noreturn]] void cannot_read(const std::string& path, std::string_view why) {
  throw Error(fmt::format("{} cannot be read: {}", path, why));
}

}  // namespace

Rows::Rows(std::string file_path, char separator) : path(std::move(file_path)), block(block_size, '\0') {
  std::error_code fault;
  if (!std::filesystem::is_regular_file(path, fault)) {
    cannot_read(path, fault ? fault.message() : "it is not a plain file");
  }
  file.open(path, std::ios::binary);
  if (!file) cannot_read(path, std::strerror(errno));
  file.read(block.data(), block_size);
  unread = std::string_view(block).substr(0, static_cast<std::size_t>(file.gcount()));
  if (unread.starts_with("\xff\xfe") || unread.starts_with("\xfe\xff")) {
    cannot_read(path, "it is UTF-16 text; save it as CSV UTF-8");
  }
  if (unread.starts_with("PK\x03\x04") || unread.starts_with("\xd0\xcf\x11\xe0")) {
    cannot_read(path, "it is a workbook or an archive; save the sheet as CSV UTF-8");
  }
  if (unread.starts_with(byte_order_mark)) unread.remove_prefix(byte_order_mark.size());
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
}

Rows::~Rows() { csv_free(&parser); }

bool Rows::next(std::size_t last_row) {
  while (row < last_row && read_row()) {
    if (!std::ranges::all_of(row_cells, &std::string::empty)) return true;
  }
  return false;
}

std::string Rows::locate(std::string_view remark) const {
  return fmt::format("{}:{}: in row {}, {}", path, line, row, remark);
}

void Rows::fail(std::string_view problem) const { throw Error(locate(problem)); }

// The parser is given a line at most, so it never runs on into the next row.
bool Rows::read_row() {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    static_cast<Rows*>(self)->add_cell({static_cast<const char*>(text), size});
  };
  const auto on_end = [](int, void* self) { static_cast<Rows*>(self)->row_ended = true; };
  row_cells.clear();
  row_ended = false;
  ++row;
  line = lines_read + 1;
  for (std::size_t length = 0; !row_ended;) {
    const std::string_view part = read_line();
    if (part.empty()) {
      if (csv_fini(&parser, on_cell, on_end, this) != 0) fail("a quote is opened and never closed");
      return row_ended;
    }
    length += part.size();
    if (length > longest_row) {
      throw RowTooLarge(locate(
          fmt::format("there are more than {} bytes; look for a quote that is never closed", longest_row)));
    }
    if (csv_parse(&parser, part.data(), part.size(), on_cell, on_end, this) != part.size()) {
      fail("a quote is out of place; put the whole cell in quotes, and double each quote inside it");
    }
    if (row_cells.size() > most_cells)
      throw RowTooLarge(locate(fmt::format("there are more than {} cells, which is the limit", most_cells)));
  }
  return true;
}

// Up to and including the next line end, or to the end of the block. Every line end becomes one LF.
std::string_view Rows::read_line() {
  for (;;) {
    if (unread.empty()) {
      file.read(block.data(), block_size);
      if (file.bad()) cannot_read(path, std::strerror(errno));
      unread = std::string_view(block).substr(0, static_cast<std::size_t>(file.gcount()));
      if (unread.empty()) return {};
    }
    const auto* end = std::ranges::find_if(unread, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view part(unread.begin(), end == unread.end() ? end : end + 1);
    unread.remove_prefix(part.size());
    if (std::exchange(after_return, part.back() == '\r') && part == "\n") continue;
    if (part.back() == '\n' || after_return) ++lines_read;
    if (after_return) block[static_cast<std::size_t>(end - block.data())] = '\n';
    return part;
  }
}

void Rows::add_cell(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  if (ascii) {
    row_cells.emplace_back(trim(text));
  } else {
    row_cells.emplace_back(trim(with_plain_spaces(text)));
  }
}

}  // namespace aggsim::csv
