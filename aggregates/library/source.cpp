#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <limits>
#include <numeric>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/attributes.hpp"
#include "aggregates/library/poisson_arrivals.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/setting_param.hpp"
#include "aggregates/library/table_file.hpp"
#include "aggregates/library/timetable.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Source : public Aggregate {
  Output<Entity> out{this, "out", {.expects_link = true}};
  Param<Duration> interval{this, "interval", "time from one entity to the next", optional};
  TimeParam first{this, "first", "with interval: time of the first entity; default one interval", optional};
  Param<Setting> times{this, "times", "list of the times at which entities come", optional};
  Param<Path> file{this, "file", "CSV table with a column time; the other columns become attributes",
                   optional};
  Param<Setting> columns{this, "columns", "with a table: map of headings to new names", optional};
  SettingParam rates{this, "rates", "map or path",
                     "times, each with the mean arrivals per clock unit from then on; or a CSV table of them",
                     optional};
  Param<Period> repeat{this, "repeat", "with rates: time after which they start again", optional};
  Param<std::int64_t> limit{this, "limit", "the most entities to create", optional};
  Param<Setting> attributes{this, "attributes", "map of names to expressions, evaluated in order", optional};
  EntityInputs inputs{this};
  Count created{this, "created", "entities created"};
  Event arrival{this, "arrival", &Source::arrive};

  Attributes assignments;
  std::int64_t left = std::numeric_limits<std::int64_t>::max();
  // Without `interval`, one of these three gives the times.
  std::vector<Time> listed;
  std::unique_ptr<TableFile> table;
  std::unique_ptr<PoissonArrivals> poisson;
  std::size_t listed_taken = 0;
  std::vector<std::size_t> columns_by_name;  // In this order, each attribute is appended.

  void on_setup() override {
    inputs.make();
    refuse_without(first, interval);
    if (!rates.has_value() || rates().kind != Setting::Kind::text) refuse_without(columns, file);
    refuse_without(repeat, rates);
    if (one_is_given({&interval, &times, &file, &rates})) {
      if (times.given()) listed = read_times(times, clock());
      if (file.given()) open_table();
      if (rates.given()) read_rates();
    }
    assignments.read(this, attributes);
    if (table || !file.given()) assignments.check_names(attributes, known_names());
    if (limit.given()) left = limit();
    if (left < 0) limit.refuse("cannot be negative");
  }

  void open_table() {
    table = TableFile::open(this, file, file(), columns);
    if (!table) return;
    for (const Symbol name : table->names()) sets_attributes(*this, {name});
    locate_entities(*this, [this](std::uint64_t serial) { return table->describe_row(serial); });
    columns_by_name.resize(table->names().size());
    std::iota(columns_by_name.begin(), columns_by_name.end(), 0);
    std::ranges::sort(columns_by_name, {},
                      [&](std::size_t i) -> const auto& { return table->names()[i].str(); });
  }

  void read_rates() {
    const ProfileRules rules{
        repeat.given() ? std::optional(repeat()) : std::nullopt, [this](double rate) {
          if (rate < 0) return ", but cannot be negative";
          return rate > to_double(unit().one().ns()) ? ", which is more than one a nanosecond" : "";
        }};
    const std::vector<Point> points =
        names_rate_table() ? read_rate_table(rules) : read_profile(rates, rates(), rules, clock());
    poisson = std::make_unique<PoissonArrivals>(points, rules.repeat, unit(), stream("rates"));
  }

  // A number is a mistake, and no file's name.
  bool names_rate_table() const {
    return rates().kind == Setting::Kind::text &&
           rates().text.find_first_not_of("0123456789. ") != std::string::npos;
  }

  std::vector<Point> read_rate_table(const ProfileRules& rules) {
    Path path;
    read_setting(*this, rates(), rates.name(), path);
    const std::unique_ptr<TableFile> rows = TableFile::open(this, rates, path, columns);
    if (!rows) return {};
    std::vector<std::string> names;
    std::ranges::transform(rows->names(), std::back_inserter(names), &Symbol::str);
    const auto column = std::ranges::find(names, "rate", lower);
    if (column != names.end())
      return read_profile(rates, *rows, static_cast<std::size_t>(column - names.begin()), rules);
    rates.refuse(path.text + " has no column \"rate\"" +
                 (names.empty() ? "" : "; name one so, as in columns: {" + quote(names.back()) + ": rate}"));
    return {};
  }

  std::vector<std::string> known_names() const {
    std::vector<std::string> names;
    if (table) std::ranges::transform(table->names(), std::back_inserter(names), &Symbol::str);
    for (const auto& input : inputs.ports()) names.push_back(input->name().str());
    return names;
  }

  void list_entities(Whereabouts& whereabouts) const override {
    if (arrival.pending()) whereabouts.makes_more();
  }

  void on_start() override {
    if (left == 0) return;
    if (interval.given()) return arrival.at(first.given() ? first() : Time(interval()));
    if (const std::optional<Time> time = next_time()) arrival.at(*time);
  }

  void arrive() {
    send();
    if (interval.given()) {
      if (left > 0) arrival.after(interval());
      return;
    }
    while (left > 0) {
      const std::optional<Time> time = next_time();
      if (!time) return;
      if (*time > now()) return arrival.at(*time);
      send();
    }
  }

  std::optional<Time> next_time() {
    if (poisson) return poisson->next();
    if (table) return table->next() ? std::optional(table->time()) : std::nullopt;
    return listed_taken < listed.size() ? std::optional(listed[listed_taken++]) : std::nullopt;
  }

  void send() {
    Entity entity = create_entity();
    for (const std::size_t i : columns_by_name) {
      if (const std::optional<Value>& value = table->values()[i]) entity.set(table->names()[i], *value);
    }
    assignments.apply(entity);
    --left;
    created.add();
    out.send(std::move(entity));
  }
};

}  // namespace

AggregateType source_type() {
  return type_of<Source>("source",
                         "Creates entities: at intervals, at listed times, from a table or at given rates.");
}

}  // namespace aggsim::library
