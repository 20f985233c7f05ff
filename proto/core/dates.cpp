#include <date/date.h>
#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

namespace aggsim {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_text = 100;
constexpr Nanoseconds day_ns = Duration(24h).ns();
constexpr std::string_view digits = "0123456789";

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw Error(fmt::format("{} {}", quote(text), why));
}

[[noreturn]] void not_a_date(std::string_view text) {
  refuse(text, "is not a date or a time of day; write it like 2026-01-05 08:00, with a four-digit year");
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text = trim(text.substr(0, text.size() - suffix.size()));
  return true;
}

// The value of one or two digits, which are then dropped from `rest`, or -1.
int take_field(std::string_view& rest) {
  const std::size_t length = std::min(rest.find_first_not_of(digits), rest.size());
  int value = -1;
  if (length <= 2) std::from_chars(rest.begin(), rest.begin() + length, value);
  rest.remove_prefix(length);
  return value;
}

// Reads "8", "8:03", "8:03:20" or "8:03:20.5". `half` is 0 after "am" and 1 after "pm".
Duration time_of_day(std::string_view rest, std::optional<int> half, std::string_view text) {
  std::array<int, 3> fields{take_field(rest), 0, 0};
  std::size_t count = 1;
  for (; count < fields.size() && rest.starts_with(':'); ++count) {
    rest.remove_prefix(1);
    fields[count] = take_field(rest);
  }
  long double fraction = 0;
  if (count == 3 && rest.size() > 1 && (rest[0] == '.' || rest[0] == ',')) {
    const std::size_t end = std::min(rest.find_first_not_of(digits, 1), rest.size());
    for (std::size_t i = end - 1; i > 0; --i) fraction = (fraction + (rest[i] - '0')) / 10;
    rest.remove_prefix(end);
  }
  rest = trim(rest);
  if (rest.starts_with('+') || rest.starts_with('-')) {
    refuse(text, "has a time zone, and a model has none; write local time and leave the zone out");
  }
  if (!rest.empty()) not_a_date(text);
  const auto [hour, minute, second] = fields;
  const Duration result = Duration(std::chrono::hours(half ? hour % 12 + *half * 12 : hour) +
                                   std::chrono::minutes(minute) + std::chrono::seconds(second)) +
                          Duration::nearest(fraction * nanoseconds_per_second);
  if (hour < 0 || (half && hour > 12) || minute < 0 || minute > 59 || second < 0 || second > 59 ||
      result > Duration(24h)) {
    refuse(text, "is not a time of day; those run from 0:00 to 24:00");
  }
  return result;
}

std::optional<date::sys_days> read_as(const std::string& words, const char* format) {
  thread_local std::istringstream in = [] {
    std::istringstream stream;
    stream.imbue(std::locale::classic());
    return stream;
  }();
  in.clear();
  in.str(words);
  date::year_month_day day{};
  date::from_stream(in, format, day);
  const bool used_up = !in.fail() && in.peek() == std::istringstream::traits_type::eof();
  if (!used_up || !day.ok() || day.year() < date::year(1000)) return std::nullopt;
  return day;
}

std::string iso_date(date::sys_days day, std::int64_t more_years = 0) {
  const date::year_month_day parts(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(parts.year()) + more_years,
                     static_cast<unsigned>(parts.month()), static_cast<unsigned>(parts.day()));
}

date::sys_days read_date(std::string_view part, std::string_view text) {
  std::string words(part);
  for (char& c : words) {
    if (c == '/' || c == '-' || c == ',') c = ' ';
  }
  // Wherever dates are written with full stops and the year last, the day comes first.
  for (const char* format : {"%Y %m %d", "%d. %m. %Y", "%Y.%m.%d", "%d %b %Y", "%d. %b %Y", "%b %d %Y",
                             "%a %d %b %Y", "%a %b %d %Y"}) {
    // Without this, "05 01 2026" would be tried as the year 5, and "20260105" taken for a date.
    if (format[1] == 'Y' && words.find_first_not_of(digits) != 4) continue;
    if (const auto day = read_as(words, format)) return *day;
  }
  if (words.find(' ') == std::string::npos) not_a_date(text);
  const auto day_first = read_as(words, "%d %m %Y");
  const auto month_first = read_as(words, "%m %d %Y");
  if (day_first && month_first && day_first != month_first) {
    refuse(text, fmt::format("is ambiguous: it can be read two ways, with the day or the month first; write "
                             "it as {} or {}",
                             iso_date(*day_first), iso_date(*month_first)));
  }
  if (!day_first && !month_first) not_a_date(text);
  return day_first ? *day_first : *month_first;
}

// Three runs of digits with one kind of mark between them, such as "2026-01-05", at the start of a text.
struct DateFigures {
  explicit DateFigures(std::string_view text) {
    for (std::string_view& part : parts) {
      part = text.substr(length, text.find_first_not_of(digits, length) - length);
      length += part.size();
      if (part.empty() || part.size() > 4) break;
      found = &part == &parts.back();
      if (found || length == text.size() || std::string_view("-/.").find(text[length]) == text.npos) break;
      if (mark != 0 && mark != text[length]) break;
      mark = text[length++];
    }
  }

  bool has_year() const {
    const auto is_year = [](std::string_view part) {
      return part.size() == 4 && part >= "1900" && part < "3000";
    };
    return parts[1].size() <= 2 &&
           ((is_year(parts[0]) && parts[2].size() <= 2) || (is_year(parts[2]) && parts[0].size() <= 2));
  }
  bool has_leading_zero() const {
    return std::ranges::any_of(parts,
                               [](std::string_view part) { return part.size() == 2 && part[0] == '0'; });
  }
  bool is_short() const { return std::max({parts[0].size(), parts[1].size(), parts[2].size()}) <= 2; }

  std::array<std::string_view, 3> parts;
  std::size_t length = 0;
  char mark = 0;
  bool found = false;
};

bool names_month(std::string_view lowered) {
  constexpr std::array months{"jan", "feb", "mar", "apr", "may", "jun",
                              "jul", "aug", "sep", "oct", "nov", "dec"};
  return lowered.find_first_of(digits) != lowered.npos &&
         std::ranges::any_of(months, [&](const char* month) { return lowered.find(month) != lowered.npos; });
}

// From the origin, and so negative for what lies before it.
Duration from_origin(const Origin& real, std::string_view text, const Clock& clock) {
  if (!clock.origin || (real.has_date && !clock.origin->has_date)) {
    refuse(text, real.has_date
                     ? "is a date, so the clock needs an origin with a date, like origin: 2026-01-05 08:00"
                     : "is a time of day, so the clock needs an origin, like origin: 08:00; a duration is "
                       "written like 8 h 30 min");
  }
  const Nanoseconds start = clock.origin->since_epoch.ns();
  return real.since_epoch - Duration::from_ns(real.has_date ? start : (start % day_ns + day_ns) % day_ns);
}

// The letters that the text starts with, and the rest without the marks that set it apart.
std::pair<std::string_view, std::string_view> split_first_word(std::string_view text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_letter) - text.begin());
  return {text.substr(0, length), text.substr(std::min(text.find_first_not_of("., ", length), text.size()))};
}

}  // namespace

std::optional<int> weekday_named(std::string_view word) {
  constexpr std::array<std::string_view, 7> days{"monday", "tuesday",  "wednesday", "thursday",
                                                 "friday", "saturday", "sunday"};
  drop_suffix(word, ".");
  const std::string start = lower(word);
  const auto* found =
      std::ranges::find_if(days, [&](std::string_view day) { return day.starts_with(start); });
  return start.size() >= 2 && found != days.end() ? std::optional<int>(found - days.begin() + 1)
                                                  : std::nullopt;
}

bool is_time_of_week(std::string_view text) {
  const auto [day, rest] = split_first_word(trim(text));
  return weekday_named(day) && !DateFigures(rest).found && !names_month(lower(rest));
}

CycleTime time_in_cycle(std::string_view text, const Clock& clock) {
  if (!is_time_of_week(text)) return {from_origin(parse_origin(text), text, clock)};
  if (!clock.origin || !clock.origin->has_date) {
    refuse(text, "names a weekday, so the clock needs an origin with a date, like origin: 2026-01-05 08:00");
  }
  const auto [day, rest] = split_first_word(trim(text));
  if (rest.starts_with('-') || weekday_named(split_first_word(rest).first))
    refuse(text, "names several days; give each day rows of its own, as Mon, Tue and so on");
  if (!rest.empty() && rest.find_first_not_of(digits) == rest.npos)
    refuse(text, fmt::format("needs its minutes too, as in {} {}:00", day, rest));
  const DayAndTime start(*clock.origin, Time());
  const Duration time = rest.empty() ? Duration() : parse_origin(rest).since_epoch;
  return {Duration(24h) * (weekday_named(day).value_or(0) - start.weekday()) + time - start.time, true};
}

DayAndTime::DayAndTime(Origin origin, Time model_time) {
  const Nanoseconds total = origin.since_epoch.ns() + model_time.ns();
  const Nanoseconds days = total / day_ns - (total < 0 && total % day_ns != 0 ? 1 : 0);
  day = static_cast<std::int64_t>(days);
  time = Duration::from_ns(total - days * day_ns);
}

std::size_t date_length(std::string_view text) {
  const DateFigures date(text);
  if (!date.found || (!date.has_leading_zero() && (!date.has_year() || date.mark == '/'))) return 0;
  const std::string_view rest = text.substr(date.length);
  const std::string_view time = rest.substr(0, rest.find_first_not_of("0123456789:.", 1));
  if (time.find(':') != time.npos && (rest[0] == ' ' || rest[0] == 'T')) return date.length + time.size();
  return rest.starts_with('.') ? 0 : date.length;
}

bool is_date(std::string_view text, const Clock& clock) {
  const std::string word = lower(trim(text));
  const DateFigures date(word);
  if (date.found && date.length == word.size()) {
    return date_length(word) > 0 || date.has_year() ||
           (date.is_short() && clock.origin && clock.origin->has_date);
  }
  const bool is_formula =
      word.find_first_of("(*") != word.npos || word.find(" + ") != word.npos || word.find(" - ") != word.npos;
  return !is_formula &&
         (word.find(':') != word.npos || word.ends_with("am") || word.ends_with("pm") || names_month(word));
}

Time time_of_date(std::string_view text, const Clock& clock) {
  if (is_time_of_week(text))
    refuse(text, "names a weekday; give a date, or \"repeat: 1 week\" for a profile");
  const Origin real = parse_origin(text);
  const Duration offset = from_origin(real, text, clock);
  if (offset >= Duration()) return Time(offset);
  refuse(text, fmt::format("is before the clock's origin, {}; set an earlier origin{}",
                           real_time(*clock.origin, Time()),
                           real.has_date ? "" : ", or add dates if the times pass midnight"));
}

Time next_time_of_date(std::string_view text, const Clock& clock) {
  if (is_time_of_week(text)) refuse(text, "names a weekday; give a date");
  const Origin real = parse_origin(text);
  const Duration offset = from_origin(real, text, clock);
  return offset < Duration() && !real.has_date ? Time(offset + 24h) : time_of_date(text, clock);
}

Origin parse_origin(std::string_view text) {
  if (text.size() > longest_text) not_a_date(text);
  const std::string lowered = lower(with_plain_spaces(text));
  std::string_view rest = trim(lowered);
  for (const char* zone : {"z", "utc", "+00:00"}) drop_suffix(rest, zone);
  std::optional<int> half;
  if (drop_suffix(rest, "am") || drop_suffix(rest, "a.m.")) half = 0;
  if (!half && (drop_suffix(rest, "pm") || drop_suffix(rest, "p.m."))) half = 1;
  if (rest.empty()) not_a_date(text);

  Origin origin;
  const std::size_t colon = rest.find(':');
  if (colon != std::string_view::npos || half) {
    const std::size_t hour = rest.substr(0, colon).find_last_not_of(digits) + 1;
    origin.since_epoch = time_of_day(rest.substr(hour), half, text);
    rest = trim(rest.substr(0, hour));
    if (rest.empty()) return origin;
    for (const char* joint : {" at", "t", ","}) drop_suffix(rest, joint);
  }
  origin.since_epoch += read_date(rest, text).time_since_epoch();
  origin.has_date = true;
  return origin;
}

std::string real_time(Origin origin, Time time) {
  const auto [days, since_midnight] = DayAndTime(origin, time);
  const auto within = static_cast<std::int64_t>(since_midnight.ns());
  const std::int64_t second = within / nanoseconds_per_second;
  std::string clock = fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
  if (const std::int64_t fraction = within % nanoseconds_per_second; fraction != 0) {
    clock += fmt::format(".{:09}", fraction);
    clock.erase(clock.find_last_not_of('0') + 1);
  }
  if (!origin.has_date) return days == 0 ? clock : fmt::format("{} +{} d", clock, days);
  // The library's years end at 32767, but the calendar repeats every 400.
  constexpr std::int64_t days_a_cycle = 146'097;
  const date::sys_days day{date::days(static_cast<int>(days % days_a_cycle))};
  return iso_date(day, days / days_a_cycle * 400) + "T" + clock;
}

}  // namespace aggsim
