#include "aggregates/library/roster_span.hpp"

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <string>

namespace aggsim::library {
namespace {

constexpr std::string_view figures = "0123456789";
constexpr std::size_t longest_span_text = 200;
constexpr std::size_t nowhere = std::string_view::npos;

[[noreturn]] void not_a_span() {
  throw Error(
      "it is no span; write one like \"8:00-16:00\", \"Mon-Fri 8:00-16:00\", \"Sat,Sun\" or \"2026-12-25\"");
}

// In lower case, with "-" for every way to write a range.
std::string with_plain_ranges(std::string_view written) {
  std::string text = lower(with_plain_spaces(written));
  for (const std::string_view mark :
       std::array<std::string_view, 5>{"\u2013", "\u2014", "\u2212", " to ", ".."}) {
    for (std::size_t at = text.find(mark); at != nowhere; at = text.find(mark, at))
      text.replace(at, mark.size(), " - ");
  }
  return text;
}

// Where the first time of day starts, as "8:00" or "8 am" does.
std::size_t start_of_hours(std::string_view text) {
  for (std::size_t at = text.find_first_of(figures); at != nowhere;) {
    const std::size_t end = std::min(text.find_first_not_of(figures, at), text.size());
    const std::string_view rest = trim(text.substr(end));
    for (const std::string_view mark : {":", "am", "pm", "a.m", "p.m"}) {
      if (rest.starts_with(mark)) return at;
    }
    at = text.find_first_of(figures, end);
  }
  return text.size();
}

Duration time_in_span(std::string_view text) {
  if (start_of_hours(trim(text)) != 0 || trim(text).empty()) not_a_span();
  const Origin time = parse_origin(text);
  if (time.has_date) not_a_span();
  return time.since_epoch;
}

void read_hours(std::string_view text, RosterSpan& span) {
  const std::size_t dash = text.find('-');
  if (dash == nowhere) throw Error("it has a start but no end; write a span like \"8:00-16:00\"");
  if (text.find_first_of("-,;", dash + 1) != nowhere)
    throw Error("it has more than one span; give each its own key");
  span.start = time_in_span(text.substr(0, dash));
  span.end = time_in_span(text.substr(dash + 1));
  if (span.start == Duration(std::chrono::hours(24)))
    throw Error("it starts at 24:00; write 0:00 of the next day");
  if (span.end <= span.start) span.end += std::chrono::hours(24);
}

int weekday_in_span(std::string_view word) {
  const std::optional<int> day = weekday_named(trim(word));
  if (!day) throw Error(quote(trim(word)) + " is no day of the week; write days like Mon-Fri or Sat,Sun");
  return *day - 1;
}

void read_weekdays(std::string_view text, RosterSpan& span) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(",;/&+"));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    const std::size_t dash = part.find('-');
    int day = weekday_in_span(part.substr(0, dash));
    const int last = dash == nowhere ? day : weekday_in_span(part.substr(dash + 1));
    for (span.weekdays.set(day); day != last; span.weekdays.set(day)) day = (day + 1) % 7;
  }
}

std::int64_t day_in_span(std::string_view text) { return DayAndTime(parse_origin(text), Time()).day; }

RosterSpan::Dates read_dates(std::string_view text) {
  // The shortest date, such as 1.1.2026, has eight characters.
  constexpr std::size_t shortest = 8;
  if (text.size() < shortest) not_a_span();
  for (std::size_t dash = text.find('-', shortest); dash != nowhere && dash + shortest < text.size();
       dash = text.find('-', dash + 1)) {
    if (text[dash - 1] != ' ' && date_length(text) != dash) continue;
    const RosterSpan::Dates range{day_in_span(text.substr(0, dash)), day_in_span(text.substr(dash + 1))};
    if (range.last < range.first) throw Error("its last day is before its first");
    return range;
  }
  const std::int64_t day = day_in_span(text);
  return {day, day};
}

}  // namespace

RosterSpan RosterSpan::parse(std::string_view written) {
  if (written.size() > longest_span_text || trim(written).empty()) not_a_span();
  const std::string lowered = with_plain_ranges(written);
  const std::string_view text = trim(lowered);
  const std::size_t hours = start_of_hours(text);
  std::string_view days = trim(text.substr(0, hours));
  if (days.ends_with(',') || days.ends_with(':')) days.remove_suffix(1);

  RosterSpan span;
  if (hours < text.size()) read_hours(text.substr(hours), span);
  if (days.find_first_of(figures) == nowhere) {
    read_weekdays(days, span);
  } else if (is_time_of_week(days)) {
    throw Error("its hours need their minutes, as in \"Mon-Fri 8:00-16:00\"");
  } else {
    span.dates = read_dates(days);
  }
  return span;
}

}  // namespace aggsim::library
