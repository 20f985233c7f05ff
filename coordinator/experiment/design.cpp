#include "coordinator/experiment/design.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <cctype>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/plan.hpp"
#include "proto/core/csv/cells.hpp"
#include "proto/core/csv/header.hpp"
#include "proto/core/csv/rows.hpp"

namespace aggsim::coordinator {
namespace {

std::string plain_heading(std::string_view heading) {
  std::string plain = lower(with_plain_spaces(heading));
  std::ranges::replace(plain, ' ', '_');
  return plain;
}

bool is_remark(const std::string& heading) {
  constexpr std::array words{"note", "notes", "remark", "remarks", "comment", "comments", "description"};
  return std::ranges::count(words, plain_heading(heading)) > 0;
}

// Empty for a column that numbers or names the rows, or remarks on them.
std::string parameter_of(const std::string& heading, const std::vector<std::string>& parameters,
                         const std::string& path) {
  if (std::ranges::count(parameters, heading) > 0) return heading;
  const std::string plain = plain_heading(heading);
  const auto alike = std::ranges::count(parameters, plain, plain_heading);
  if (alike == 1) return *std::ranges::find(parameters, plain, plain_heading);
  if (plain.empty() || plain == "scenario" || plain == "name" || plain == "label" || is_remark(heading))
    return "";
  throw Error(fmt::format("{}: the column {} is no parameter of the model{}", path, quote(heading),
                          parameters.empty() ? ", which has none" : suggest(heading, parameters)));
}

// The cell as --set would take it.
std::string typed_form(const std::string& cell, csv::Cells& reader) {
  const Value value = reader.value(cell);
  if (value.is_text()) return cell;
  if (std::string word = lower(cell); word == "true" || word == "false") return word;
  // A duration keeps its unit, and "8:30" may be a time of day.
  const bool has_unit =
      cell.find(':') != std::string::npos || std::isalpha(static_cast<unsigned char>(cell.back())) != 0;
  return has_unit && cell.find(',') == std::string::npos ? cell : value.show();
}

}  // namespace

Design read_design(const std::string& path, const Model& model) {
  const csv::Header header = csv::find_widest_header(path);
  Design design;
  std::vector<std::string> columns;
  for (std::size_t column = 0; column < header.width(); ++column) {
    if (header.row > 1 && std::isdigit(static_cast<unsigned char>(header.names[column][0])) != 0) {
      throw Error(fmt::format(
          "{}: row {} has more cells than any header above it; put a cell that holds the separator in quotes",
          path, header.row));
    }
    const std::string& parameter =
        columns.emplace_back(parameter_of(header.names[column], model.parameter_names, path));
    if (std::ranges::count(design.parameters, parameter) > 0)
      throw Error(
          fmt::format("{}: two columns are for the parameter {}; remove one", path, quote(parameter)));
    if (!parameter.empty()) design.parameters.push_back(parameter);
  }
  if (design.parameters.empty()) throw Error(path + ": no column is named for a parameter of the model");
  csv::Cells reader(header.separator, model.clock);
  csv::Rows rows(path, header.separator);
  while (rows.next(header.row)) continue;
  while (rows.next()) {
    header.check_row(rows);
    if (design.rows.size() == limits::scenarios)
      rows.fail(
          fmt::format("there are more than {} scenarios, which is the limit", show_count(limits::scenarios)));
    std::vector<std::string>& values = design.rows.emplace_back();
    std::string& name = design.names.emplace_back();
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string& cell = rows.cells()[column];
      if (columns[column].empty()) {
        if (is_remark(header.names[column])) continue;
        if (cell.find_first_not_of("0123456789") != std::string::npos) name = cell;
        if (lower(name) == "total" || lower(name) == "sum")
          rows.fail(quote(name) +
                    " looks like the sum of the other rows; delete it, or give it another name");
        continue;
      }
      if (cell.empty())
        rows.fail(fmt::format("the cell of {} is empty; give each scenario a value", quote(columns[column])));
      try {
        values.push_back(typed_form(cell, reader));
      } catch (const Error& error) {
        rows.fail(error.what());
      }
    }
  }
  if (design.rows.empty()) throw Error(path + " has no rows below its header; give each scenario one");
  return design;
}

}  // namespace aggsim::coordinator
