#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/csv/table_file.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/timetable.hpp"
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
  std::unique_ptr<csv::TableFile> table;
  std::size_t value_column = 0;
  Nanoseconds cycle = 0;
  std::optional<Point> coming;

  void on_setup() override {
    units.apply({&out});
    refuse_without(columns, file);
    if (!one_is_given({&points, &file})) return;
    if (repeat.given()) period = repeat();
    if (points.given()) listed = read_points(points, period, clock());
    if (file.given()) table = csv::TableFile::open(this, file, columns);
    if (table) choose_column();
  }

  void choose_column() {
    std::vector<std::string> names;
    std::ranges::transform(table->names(), std::back_inserter(names), &Symbol::str);
    if (names.size() == 1) return;
    if (names.size() == 2 && lower(names[0]) == "date") value_column = 1;
    if (names.size() == 2 && std::ranges::count(names, "date", lower) == 1) return;
    if (names.empty()) return file.refuse(file().text + " has only times; add a column of values");
    value_column = static_cast<std::size_t>(std::ranges::find(names, "value", lower) - names.begin());
    if (value_column < names.size()) return;
    file.refuse(file().text + " has the columns " + list_names(names) + "; choose one, as in columns: {" +
                quote(names.front()) + ": value}");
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
    if (listed_taken < listed.size()) return listed[listed_taken++];
    listed_taken = 0;
    return std::nullopt;
  }

  Point point_of_row() const {
    const std::optional<Value>& value = table->values()[value_column];
    if (!value) table->fail("the value is empty; fill it in, or delete the row");
    if (value->is_text()) table->fail("the value " + quote(value->text()) + " is not a number");
    if (period && table->time() > period->at(1))
      table->fail("the time lies past \"repeat\"; make that longer");
    return {table->time(), value->number(), nullptr};
  }
};

}  // namespace

AggregateType table_type() { return type_of<Table>("table", "Sends real values at given times."); }

}  // namespace aggsim::library
