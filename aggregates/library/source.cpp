#include <aggsim/sdk.hpp>
#include <algorithm>
#include <limits>
#include <numeric>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/attributes.hpp"
#include "aggregates/library/csv/table_file.hpp"
#include "aggregates/library/poisson_arrivals.hpp"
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
  Param<Setting> columns{this, "columns", "with file: map of headings to new names", optional};
  Param<Setting> rates{this, "rates", "map of times to the mean arrivals per clock unit from then on",
                       optional};
  Param<Period> repeat{this, "repeat", "with rates: time after which they start again", optional};
  Param<std::int64_t> limit{this, "limit", "the most entities to create", optional};
  Param<Setting> attributes{this, "attributes", "map of names to expressions, evaluated in order", optional};
  Count created{this, "created", "entities created"};
  Event arrival{this, "arrival", &Source::arrive};

  Attributes assignments;
  std::int64_t left = std::numeric_limits<std::int64_t>::max();
  // Without `interval`, one of these three gives the times.
  std::vector<Time> listed;
  std::unique_ptr<csv::TableFile> table;
  std::unique_ptr<PoissonArrivals> poisson;
  std::size_t listed_taken = 0;
  std::vector<std::size_t> columns_by_name;  // In this order, each attribute is appended.

  void on_setup() override {
    refuse_without(first, interval);
    refuse_without(columns, file);
    refuse_without(repeat, rates);
    if (one_is_given({&interval, &times, &file, &rates})) {
      if (times.given()) listed = read_times(times, clock());
      if (file.given()) open_table();
      if (rates.given()) read_rates();
    }
    assignments.read(this, attributes);
    if (table || !file.given()) Attributes::check_names(attributes, column_names(), clock());
    if (limit.given()) left = limit();
    if (left < 0) limit.refuse("cannot be negative");
  }

  void open_table() {
    table = csv::TableFile::open(this, file, columns);
    if (!table) return;
    for (const Symbol name : table->names()) sets_attributes(*this, {name});
    locate_entities(*this, [this](std::uint64_t serial) { return table->describe_row(serial); });
    columns_by_name.resize(table->names().size());
    std::iota(columns_by_name.begin(), columns_by_name.end(), 0);
    std::ranges::sort(columns_by_name, {},
                      [&](std::size_t i) -> const auto& { return table->names()[i].str(); });
  }

  void read_rates() {
    const std::optional<Period> period = repeat.given() ? std::optional(repeat()) : std::nullopt;
    const std::vector<Point> points = read_points(rates, period, clock());
    for (const Point& point : points) {
      if (point.value >= 0 && point.value <= to_double(unit().one().ns())) continue;
      rates.refuse(
          *point.setting,
          "is " + Value(point.value).show() + " for the time " + quote(point.setting->key) +
              (point.value < 0 ? ", but cannot be negative" : ", which is more than one a nanosecond"));
    }
    poisson = std::make_unique<PoissonArrivals>(points, period, unit(), stream("rates"));
  }

  std::vector<std::string> column_names() const {
    std::vector<std::string> names;
    if (table) std::ranges::transform(table->names(), std::back_inserter(names), &Symbol::str);
    return names;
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
