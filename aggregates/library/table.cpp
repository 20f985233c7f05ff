#include <aggsim/any_case.hpp>
#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/table_rows.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/solver/member.hpp"

namespace aggsim::library {
namespace {

// A step ends at each row. One at which a value jumps is an event.
class TableMember final : public solver::Member {
 public:
  TableMember(Aggregate& aggregate, TableRows& its_rows, const std::vector<Output<Real>*>& its_ports,
              bool is_linear)
      : Member(aggregate), rows(its_rows), ports(its_ports), linear(is_linear) {
    groups.emplace_back();
    for (std::uint32_t place = 0; place < ports.size(); ++place) {
      outputs.push_back({ports[place], place});
      groups.front().outputs.push_back(place);
    }
  }

 private:
  void initialise(const Start&) override {
    rows.start(linear);
    while (rows.pass_row(Time())) continue;
  }
  void evaluate(std::size_t, const solver::Moment& moment) override {
    const double later = moment.since * to_double(owner.unit().one().ns());
    for (std::size_t column = 0; column < ports.size(); ++column)
      y[column] = rows.has_value() ? rows.value(column, moment.from, later) : solver::no_value;
  }
  solver::Reaction react(Time time) override {
    if (!rows.pass_row(time)) return solver::Reaction::none;
    while (rows.pass_row(time)) continue;
    bool jumps = false;
    for (std::size_t column = 0; column < ports.size(); ++column)
      jumps = jumps || y[column] != rows.value(column, time);
    return jumps ? solver::Reaction::event : solver::Reaction::jump;
  }
  std::optional<Time> next_event() const override { return rows.next_time(); }
  void send() override {
    for (std::size_t column = 0; rows.has_value() && column < ports.size(); ++column)
      ports[column]->send(y[column]);
  }

  TableRows& rows;
  const std::vector<Output<Real>*>& ports;
  bool linear;
};

class Table : public Aggregate, public solver::Solvable {
  std::optional<Output<Real>> out{std::in_place, this, "out",
                                  PortOptions{.about = "each value, at its time"}};
  Param<Setting> points{this, "points", "map of times to values", optional};
  Param<Path> file{this, "file", "CSV table with a column time and columns of values", optional};
  Param<Setting> columns{this, "columns", "with file: map of headings to new names", optional};
  Param<Names> outputs{this, "outputs", "with file: columns that each get an output, in place of out",
                       optional};
  Param<Period> repeat{this, "repeat", "time after which the table starts again", optional};
  Choice interpolate{this, "interpolate", "between two rows", {"none", "linear"}, "none"};
  Param<Period> period{this, "period", "time between samples of a linear table", optional};
  PortUnits units{this};
  std::optional<MorePorts> more;
  Event change{this, "change", &Table::send_due};

  std::vector<std::unique_ptr<Output<Real>>> named;
  std::vector<Output<Real>*> ports;
  TableRows rows;
  std::unique_ptr<TableMember> member;

  bool is_linear() const { return interpolate() == 1; }

  void on_setup() override {
    make_ports();
    refuse_without(columns, file);
    refuse_without(outputs, file);
    if (!one_is_given({&points, &file})) return;
    const std::optional<Period> cycle = repeat.given() ? std::optional(repeat()) : std::nullopt;
    if (points.given()) rows.list({read_profile(points, points(), {cycle}, clock())}, cycle);
    if (file.given()) open(cycle);
    if (is_solver_member(*this)) {
      member = std::make_unique<TableMember>(*this, rows, ports, is_linear());
      if (period.given()) member->period = period();
    } else if (is_linear() && !period.given()) {
      interpolate.refuse("needs a \"period\" at which to send, unless the table is a member of a solver");
    } else if (!is_linear() && period.given()) {
      period.refuse("is for \"interpolate: linear\"; without that, each row is sent at its own time");
    }
  }
  solver::Member* as_member() override { return member.get(); }

  void make_ports() {
    if (outputs.given()) {
      more.emplace(this, "an output for each name in outputs");
      out.reset();
      for (const std::string& name : outputs())
        ports.push_back(named.emplace_back(std::make_unique<Output<Real>>(this, name)).get());
      if (ports.empty()) outputs.refuse("is empty; name columns, as in [temperature, wind]");
    } else {
      ports = {&out.value()};
    }
    units.apply({ports.begin(), ports.end()});
  }

  void open(const std::optional<Period>& cycle) {
    std::unique_ptr<TableFile> table = TableFile::open(this, file, file(), columns);
    if (!table) return;
    const bool is_cycle = cycle && starts_within_cycle(*table);
    const std::vector<std::size_t> chosen = outputs.given() ? find_columns(*table) : choose_column(*table);
    if (!is_cycle) return rows.stream(std::move(table), chosen, cycle);
    std::vector<std::vector<Point>> read;
    for (const std::size_t column : chosen) {
      if (read.emplace_back(read_profile(file, *table, column, {cycle})).empty()) return;
    }
    rows.list(read, cycle);
  }

  static std::vector<std::string> names_in(const TableFile& table) {
    std::vector<std::string> names;
    std::ranges::transform(table.names(), std::back_inserter(names), &Symbol::str);
    return names;
  }

  std::vector<std::size_t> find_columns(const TableFile& table) const {
    const std::vector<std::string> names = names_in(table);
    std::vector<std::size_t> found;
    for (const std::string& name : outputs()) {
      const auto exact = std::ranges::find(names, name);
      const std::string* column =
          exact != names.end()
              ? &*exact
              : only_in_any_case(names, name, [](const std::string& one) -> std::string_view { return one; });
      if (column != nullptr) {
        found.push_back(static_cast<std::size_t>(column - names.data()));
      } else {
        outputs.refuse("names " + quote(name) + ", which is no column of " + file().text +
                       suggest(name, names));
      }
    }
    return found;
  }

  std::vector<std::size_t> choose_column(const TableFile& table) const {
    const std::vector<std::string> names = names_in(table);
    if (names.size() == 1) return {0};
    if (names.size() == 2 && table.is_day(0) != table.is_day(1)) return {table.is_day(0) ? 1U : 0U};
    const auto value = std::ranges::find(names, "value", lower);
    if (value != names.end()) return {static_cast<std::size_t>(value - names.begin())};
    file.refuse(names.empty() ? file().text + " has only times; add a column of values"
                              : file().text + " has the columns " + list_names(names) +
                                    "; choose one, as in columns: {" + quote(names.front()) +
                                    ": value}, or list several in \"outputs\"");
    return {};
  }

  void on_start() override {
    rows.start(is_linear());
    send_due();
  }

  // A linear table sends until the first sample at or after its last row.
  void send_due() {
    while (rows.pass_row(now())) {
      if (!is_linear()) send_values();
    }
    if (is_linear() && rows.has_value()) send_values();
    if (const std::optional<Time> next = rows.next_time())
      change.at(is_linear() ? period().at(period().first_from(now() + Duration::from_ns(1))) : *next);
  }

  void send_values() {
    for (std::size_t column = 0; column < ports.size(); ++column)
      ports[column]->send(rows.value(column, now()));
  }
};

}  // namespace

AggregateType table_type() { return type_of<Table>("table", "Sends real values at given times."); }

}  // namespace aggsim::library
