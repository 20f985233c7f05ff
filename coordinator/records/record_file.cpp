#include "coordinator/records/record_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <cerrno>
#include <fstream>
#include <map>

#include "coordinator/results/csv.hpp"

namespace aggsim::coordinator {
namespace {

// Calls `visit(cell, ends_row)` for each cell that has ended.
template <class Visit>
void each_cell(std::string_view rows, const Visit& visit) {
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at] == '"') quoted = !quoted;
    if (quoted || (rows[at] != ',' && rows[at] != '\n')) continue;
    visit(rows.substr(start, at - start), rows[at] == '\n');
    start = at + 1;
  }
}

std::size_t whole_rows_in(std::string_view text) {
  std::size_t length = 0;
  each_cell(text, [&](std::string_view cell, bool ends_row) {
    if (ends_row) length = cell.end() + 1 - text.begin();
  });
  return length;
}

std::string quoted_list(const std::set<std::string>& names) {
  std::vector<std::string> all;
  std::ranges::transform(names, std::back_inserter(all), quote);
  return list_names(all, 6);
}

}  // namespace

void RecordLayout::add(const RecordPart& part) {
  const bool is_settled = part.follows_first_entity && has_rows;
  for (std::size_t index = 0; index < part.columns.size(); ++index) {
    const std::string& heading = part.columns[index];
    if (known.contains(heading)) continue;
    if (index >= part.given || is_settled) {
      left_out.insert(heading);
    } else {
      headings.push_back(*known.insert(heading).first);
    }
  }
  all_ascii = all_ascii && part.is_ascii;
  if (part.rows == 0) return;
  if (!std::exchange(has_rows, true)) unfilled.insert(part.unfilled.begin(), part.unfilled.end());
  std::erase_if(unfilled,
                [&](const std::string& name) { return std::ranges::count(part.unfilled, name) == 0; });
  attributes.insert(part.attributes.begin(), part.attributes.end());
}

void RecordLayout::warn(const std::string& record, std::vector<std::string>& warnings) const {
  if (!left_out.empty()) {
    warnings.push_back(fmt::format(
        "the record {} leaves out {}, which its first entity did not have; list the attributes that "
        "you want under `columns`",
        quote(record), quoted_list(left_out)));
  }
  if (unfilled.empty()) return;
  warnings.push_back(fmt::format("no entity in the record {} had {}{}", quote(record), quoted_list(unfilled),
                                 suggest(*unfilled.begin(), {attributes.begin(), attributes.end()})));
}

RecordFile::RecordFile(std::filesystem::path file_path)
    : path(std::move(file_path)),
      file((unlink(path.c_str()), open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
  if (file < 0) fail(errno);
}

RecordFile::~RecordFile() { close(file); }

void RecordFile::fail(int code) const {
  throw Error(fmt::format("cannot write the record {}: {}", quote(path.string()),
                          std::generic_category().message(code)));
}

void RecordFile::write(std::string_view rows) {
  for (std::size_t done = 0; done < rows.size();) {
    const ssize_t count =
        pwrite(file, rows.data() + done, rows.size() - done, static_cast<off_t>(size + done));
    if (count < 0) {
      const int code = errno;
      size += whole_rows_in(rows.substr(0, done));
      fail(ftruncate(file, static_cast<off_t>(size)) == 0 ? code : errno);
    }
    done += count;
  }
  size += rows.size();
}

void RecordFile::begin(const std::vector<std::string>& leading, const RecordLayout& layout) {
  headings = layout.columns();
  is_marked = !layout.is_ascii();
  CsvRow header;
  for (const std::string& heading : leading) header.text(heading);
  for (const std::string& heading : headings) header.text(heading);
  write(std::string(is_marked ? csv_byte_order_mark : "") + header.line());
}

void RecordFile::append(std::string_view start, const RecordPart& part, std::string_view rows) {
  if (start.empty() && part.given == part.columns.size() && part.columns == headings) return write(rows);
  // A cell under no heading goes to a place past the last.
  std::map<std::string_view, std::size_t> place_of;
  for (const std::string& heading : headings) place_of.emplace(heading, place_of.size());
  std::vector<std::size_t> places;
  places.reserve(part.columns.size());
  for (const std::string& heading : part.columns)
    places.push_back(place_of.contains(heading) ? place_of[heading] : headings.size());
  std::vector<std::string_view> cells(headings.size() + 1);
  std::size_t column = 0;
  arranged.clear();
  each_cell(rows, [&](std::string_view cell, bool ends_row) {
    cells[places.at(column++)] = cell;
    if (!ends_row) return;
    arranged += start;
    for (std::size_t place = 0; place < headings.size(); ++place)
      (arranged += std::exchange(cells[place], {})) += ',';
    arranged.back() = '\n';
    column = 0;
  });
  write(arranged);
}

void RecordFile::finish(const RecordLayout& layout) {
  if (is_marked || layout.is_ascii()) return;
  const std::filesystem::path draft = path.parent_path() / ("." + path.filename().string() + ".part");
  std::ofstream marked(draft, std::ios::binary);
  marked << csv_byte_order_mark << std::ifstream(path, std::ios::binary).rdbuf() << std::flush;
  if (marked && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int code = errno;
  unlink(draft.c_str());
  fail(code);
}

}  // namespace aggsim::coordinator
