#include "aggregates/library/profile.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>

#include "aggregates/library/table_file.hpp"

namespace aggsim::library {
namespace {

// Gathers points as they are written, and puts them in their places in the cycle.
class ProfileReader {
 public:
  ProfileReader(const Parameter& given, const ProfileRules& its_rules) : parameter(given), rules(its_rules) {}

  void add(CycleTime time, double value, std::string written, const Setting* setting) {
    const Entry& entry = entries.emplace_back(Entry{time, value, std::move(written), setting});
    const std::string fault = rules.fault_of ? rules.fault_of(value) : "";
    if (!fault.empty())
      refuse(entry, fmt::format("is {} for the time {}{}", Value(value).show(), quote(entry.written), fault));
  }

  std::vector<Point> arrange() {
    if (entries.empty() || !weekdays_suit()) return {};
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.time.offset; });
    const bool is_cycle = entries.front().time.offset < Duration() || entries.front().time.names_weekday;
    const Duration first = is_cycle ? entries.front().time.offset : Duration();
    std::vector<Point> points;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const Entry& entry = entries[at];
      if (at > 0 && entry.time.offset == entries[at - 1].time.offset) {
        refuse(entry, fmt::format("has one time twice, as {} and {}; remove one",
                                  quote(entries[at - 1].written), quote(entry.written)));
      } else if (rules.repeat && entry.time.offset - first > length()) {
        refuse(entry, fmt::format("is wrong for the time {}: it lies past \"repeat\"; make that longer",
                                  quote(entry.written)));
      } else if (!is_cycle ||
                 entry.time.offset - first < length()) {  // Else the next cycle's first takes its place.
        points.push_back({Time(entry.time.offset), entry.value});
      }
    }
    if (is_cycle) start_at_origin(points);
    return points;
  }

 private:
  struct Entry {
    CycleTime time;
    double value;
    std::string written;
    const Setting* setting;
  };

  Duration length() const { return rules.repeat ? rules.repeat->at(1).since_start() : Duration(); }

  // A file may have the same fault in every row.
  void refuse(const Entry& entry, const std::string& why) {
    if (entry.setting != nullptr) return parameter.refuse(*entry.setting, why);
    if (!std::exchange(has_refused_row, true)) parameter.refuse(why);
  }

  bool weekdays_suit() {
    const auto names_weekday = [](const Entry& entry) { return entry.time.names_weekday; };
    const auto with = std::ranges::find_if(entries, names_weekday);
    const auto without = std::ranges::find_if_not(entries, names_weekday);
    if (with == entries.end()) return true;
    if (without != entries.end()) {
      refuse(*without, fmt::format("has a weekday in {} but none in {}; give each time one",
                                   quote(with->written), quote(without->written)));
      return false;
    }
    if (length() == Duration(std::chrono::weeks(1))) return true;
    refuse(*with, fmt::format("has the weekday {}, which needs \"repeat: 1 week\"", quote(with->written)));
    return false;
  }

  void start_at_origin(std::vector<Point>& points) const {
    const Nanoseconds cycle = length().ns();
    if (cycle == 0 || points.empty()) return;
    for (Point& point : points) point.time = Time::from_ns((point.time.ns() % cycle + cycle) % cycle);
    std::ranges::stable_sort(points, {}, &Point::time);
    if (points.front().time > Time()) points.insert(points.begin(), {Time(), points.back().value, true});
  }

  const Parameter& parameter;
  const ProfileRules& rules;
  std::vector<Entry> entries;
  bool has_refused_row = false;
};

CycleTime time_of_point(const std::string& text, bool repeats, const Clock& clock) {
  if (!is_date(text, clock) && !is_time_of_week(text)) return {parse_time(text, clock).since_start()};
  return repeats ? time_in_cycle(text, clock) : CycleTime{time_of_date(text, clock).since_start()};
}

}  // namespace

std::vector<Point> read_profile(const Parameter& parameter, const Setting& map, const ProfileRules& rules,
                                const Clock& clock) {
  if (map.kind != Setting::Kind::map || map.items.empty()) {
    parameter.refuse("must map times to numbers, like {0: 1, 8 h: 2.5}");
    return {};
  }
  ProfileReader reader(parameter, rules);
  for (const Setting& item : map.items) {
    try {
      if (item.kind != Setting::Kind::text) throw Error("one number is needed, not a list or a map");
      const CycleTime time = time_of_point(item.key, rules.repeat.has_value(), clock);
      reader.add(time, parse_number(item.formula(), clock.unit), item.key, &item);
    } catch (const Error& error) {
      parameter.refuse(item, fmt::format("is wrong for the time {}: {}", quote(item.key), error.what()));
    }
  }
  return reader.arrange();
}

std::vector<Point> read_profile(const Parameter& parameter, TableFile& table, std::size_t column,
                                const ProfileRules& rules) {
  ProfileReader reader(parameter, rules);
  table.read_as_cycle(rules.repeat.has_value());
  try {
    if (!table.next()) throw Error("names a table with no rows below its header");
    do {
      reader.add(table.time_in_cycle(), number_in(table, column), table.time_as_written(), nullptr);
    } while (table.next());
  } catch (const Error& error) {
    parameter.refuse(error.what());
    return {};
  }
  return reader.arrange();
}

bool starts_within_cycle(TableFile& table) {
  table.read_as_cycle(true);
  bool is_cycle = false;
  try {
    is_cycle =
        table.next() && (table.time_in_cycle().names_weekday || table.time_in_cycle().offset < Duration());
  } catch (const Error&) {
    is_cycle = false;  // The row fails again when its turn comes.
  }
  table.rewind();
  table.read_as_cycle(is_cycle);
  return is_cycle;
}

double number_in(const TableFile& table, std::size_t column) {
  const std::optional<Value>& value = table.values()[column];
  if (!value) table.fail("the value is empty; fill it in, or delete the row");
  if (value->is_text()) table.fail("the value " + quote(value->text()) + " is not a number");
  return value->number();
}

}  // namespace aggsim::library
