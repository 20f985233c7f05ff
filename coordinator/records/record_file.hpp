#pragma once

#include <filesystem>
#include <set>

#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

// The columns of one record's file, which has the rows of one or more runs.
class RecordLayout {
 public:
  // For each run, in the order of the file. Columns are only ever added at the end.
  void add(const RecordPart& part);
  const std::vector<std::string>& columns() const { return headings; }
  bool is_ascii() const { return all_ascii; }
  // Of attributes that were left out, or asked for in vain.
  void warn(const std::string& record, std::vector<std::string>& warnings) const;

 private:
  std::vector<std::string> headings;
  std::set<std::string> known;
  std::set<std::string> left_out;
  std::set<std::string> unfilled;
  std::set<std::string> attributes;
  bool has_rows = false;
  bool all_ascii = true;
};

// A record's CSV file, which only ever holds whole rows. Methods throw Error if it cannot be written.
class RecordFile {
 public:
  explicit RecordFile(std::filesystem::path file_path);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  // `leading` are headings that come before the layout's.
  void begin(const std::vector<std::string>& leading, const RecordLayout& layout);
  bool has_begun() const { return !headings.empty(); }
  // `start` is the leading cells of each row, with a comma after each.
  void append(std::string_view start, const RecordPart& part, std::string_view rows);
  // Adds the byte order mark, if the layout has come to need it.
  void finish(const RecordLayout& layout);

 private:
  void write(std::string_view rows);
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path;
  int file;
  std::uint64_t size = 0;
  bool is_marked = false;
  std::vector<std::string> headings;
  std::string arranged;
};

}  // namespace aggsim::coordinator
