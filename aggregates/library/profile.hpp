#pragma once

#include <aggsim/param.hpp>
#include <functional>
#include <optional>
#include <vector>

// Values that hold from given times on: a table's `points`, or a source's `rates`.
namespace aggsim::library {

class TableFile;

struct Point {
  Time time;
  double value;
  bool is_carried_over = false;  // It stands at 0 for the last point of the cycle before the run.
};

struct ProfileRules {
  // With it, times may lie before the origin or name a weekday, and the run then starts within a cycle.
  std::optional<Period> repeat;
  // What is wrong with a value, as the end of a message; empty if nothing is.
  std::function<std::string(double)> fault_of;
};

// From on_setup. Each reports the parameter's mistakes, and gives the points of one cycle in order of time.
std::vector<Point> read_profile(const Parameter& parameter, const Setting& map, const ProfileRules& rules,
                                const Clock& clock);
std::vector<Point> read_profile(const Parameter& parameter, TableFile& table, std::size_t column,
                                const ProfileRules& rules);

// Whether the table's first row lies before the origin or names a weekday.
bool starts_within_cycle(TableFile& table);

// Of the present row. Throws Error, naming the row, if the cell is empty or a text.
double number_in(const TableFile& table, std::size_t column);

}  // namespace aggsim::library
