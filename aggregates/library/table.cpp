#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/profile.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/table_file.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Table : public Aggregate {
  Output<Real> out{this, "out", {.about = "each value, at its time"}};
  Param<Setting> points{this, "points", "map of times to values", optional};
  Param<Path> file{this, "file", "CSV table with a column time and a column of values", optional};
  Param<Setting> columns{this, "columns", "with file: map of headings to new names", optional};
  Param<Period> repeat{this, "repeat", "time after which the table starts again", optional};
  PortUnits units{this};
  Event change{this, "change", &Table::send_due};

  std::optional<Period> period;
  std::vector<Point> listed;
  std::size_t listed_taken = 0;
  std::unique_ptr<TableFile> table;
  std::size_t value_column = 0;
  Nanoseconds cycle = 0;
  std::optional<Point> coming;

  void on_setup() override {
    units.apply({&out});
    refuse_without(columns, file);
    if (!one_is_given({&points, &file})) return;
    if (repeat.given()) period = repeat();
    if (points.given()) listed = read_profile(points, points(), {period}, clock());
    if (file.given()) table = TableFile::open(this, file, file(), columns);
    if (!table) return;
    const bool is_cycle = period && starts_within_cycle(*table);
    if (!choose_column() || !is_cycle) return;
    listed = read_profile(file, *table, value_column, {period});
    table.reset();
  }

  bool choose_column() {
    std::vector<std::string> names;
    std::ranges::transform(table->names(), std::back_inserter(names), &Symbol::str);
    if (names.size() == 1) return true;
    if (names.size() == 2 && table->is_day(0) != table->is_day(1)) {
      value_column = table->is_day(0) ? 1 : 0;
      return true;
    }
    value_column = static_cast<std::size_t>(std::ranges::find(names, "value", lower) - names.begin());
    if (value_column < names.size()) return true;
    file.refuse(names.empty() ? file().text + " has only times; add a column of values"
                              : file().text + " has the columns " + list_names(names) +
                                    "; choose one, as in columns: {" + quote(names.front()) + ": value}");
    return false;
  }

  void on_start() override {
    advance();
    send_due();
  }

  void send_due() {
    for (; coming && coming->time <= now(); advance()) out.send(coming->value);
    if (coming) change.at(coming->time);
  }

  void advance() {
    coming = next_in_cycle();
    if (!period) return;
    if (!coming) {
      ++cycle;
      coming = next_in_cycle();
    }
    if (coming) coming->time = period->at(cycle) + coming->time.since_start();
  }

  // Nothing at the end of a cycle, and then the first again.
  std::optional<Point> next_in_cycle() {
    if (table) return table->next() ? std::optional(point_of_row()) : std::nullopt;
    if (cycle > 0 && listed_taken == 0 && !listed.empty() && listed.front().is_carried_over) ++listed_taken;
    if (listed_taken < listed.size()) return listed[listed_taken++];
    listed_taken = 0;
    return std::nullopt;
  }

  Point point_of_row() const {
    const double value = number_in(*table, value_column);
    if (period && table->time() > period->at(1))
      table->fail("the time lies past \"repeat\"; make that longer");
    return {table->time(), value};
  }
};

}  // namespace

AggregateType table_type() { return type_of<Table>("table", "Sends real values at given times."); }

}  // namespace aggsim::library
