#include "tools/live/activity.hpp"

#include <algorithm>

#include "tools/report/words.hpp"

namespace aggsim::live {
namespace {

constexpr std::size_t most_other_readings = 2;

void add_words(std::string& line, const std::string& words) { line += (line.empty() ? "" : ", ") + words; }

}  // namespace

Activity::Activity(const ShownRun& run, std::span<const std::uint32_t> aggregates)
    : leader(aggregates.front()) {
  for (const std::uint32_t aggregate : aggregates) {
    const AggregateView& view = run.frame.aggregates[aggregate];
    add(view, aggregate);
    mark = std::max(mark, run.mark_of(aggregate));
    if (!view.levels.empty()) continue;
    unlisted += static_cast<double>(view.resident_count);
    for (const AggregateView::Value& value : view.values) {
      if (value.number) add_other(run.outputs_of(aggregate)[value.output].name, *value.number);
    }
  }
  if (with_utilization > 0) utilization = utilizations / with_utilization;
  if (!others.empty() && !busy) {
    main_series = others.front().name;
    leader = aggregates.front();
  }
}

void Activity::add(const AggregateView& view, std::uint32_t aggregate) {
  // A pool gives its units by kind, and perhaps in all as well.
  const bool has_total = std::ranges::count(view.levels, "busy", &AggregateView::Level::name) > 0;
  for (const auto& [name, value] : view.levels) {
    const std::string_view word = report::word_of(name);
    if (word == "busy") {
      if (name == word || !has_total) busy = busy.value_or(0) + value;
    } else if (word == "utilization") {
      utilizations += value;
      ++with_utilization;
    } else if (word == "down" || word == "blocked") {
      (word == "down" ? down : blocked) += value;
    } else if (names_queue(name) && word != "inside") {
      waiting = waiting.value_or(0) + value;
      if (value <= longest_queue) continue;
      longest_queue = value;
      leader = aggregate;
      main_series = name;
    } else {
      add_other(name, value);
    }
  }
}

void Activity::add_other(const std::string& name, double value) {
  auto found = std::ranges::find(others, name, &Other::name);
  if (found == others.end() && others.size() == most_other_readings) return;
  Other& other = found != others.end() ? *found : others.emplace_back(name);
  other.sum += value;
  ++other.count;
}

std::array<std::string, 2> Activity::lines() const {
  std::vector<std::string> all(2);
  if (waiting) add_words(all[0], show_value(*waiting) + " waiting");
  if (busy) add_words(all[0], show_value(*busy) + " busy");
  if (down > 0) add_words(all[1], show_value(down) + " down");
  if (blocked > 0) add_words(all[1], show_value(blocked) + " blocked");
  if (!busy) {
    for (const Other& level : others) {
      all.push_back((level.count > 1 ? "mean " : "") + report::brief(level.name, 14) + " " +
                    show_value(level.sum / static_cast<double>(level.count)));
    }
  }
  if (unlisted > 0) all.push_back(show_value(unlisted) + " not passed on");
  std::erase(all, "");
  all.resize(2);
  return {all[0], all[1]};
}

std::string Activity::text() const {
  auto [first, second] = lines();
  if (!second.empty()) add_words(first, second);
  return first;
}

double Activity::urgency() const {
  return (mark.empty() ? 0 : 1e12) + 1e6 * (down + blocked) + waiting.value_or(0) + utilization.value_or(0);
}

}  // namespace aggsim::live
