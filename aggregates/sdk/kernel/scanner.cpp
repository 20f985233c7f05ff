#include "aggregates/sdk/kernel/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aggsim::kernel {
namespace {

// The error names every condition that was true in this many final repeats, since several may alternate.
constexpr std::uint32_t repeats_watched = 64;

// Searches from the back, so that removing n links in reverse order takes O(n).
template <class T, class Match>
bool erase_last(std::vector<T>& items, const Match& match) {
  const auto found = std::find_if(items.rbegin(), items.rend(), match);
  if (found == items.rend()) return false;
  items.erase(std::next(found).base());
  return true;
}

}  // namespace

void Scanner::link(Condition& condition, Occurrence& event) {
  if (event.linked == nullptr) event.linked = new ConditionLinks;
  std::vector<Condition*>& conditions = event.linked->conditions;
  if (condition.has_events() && std::ranges::find(conditions, &condition) != conditions.end()) return;
  if (!condition.has_events()) {
    condition.place = tested.size();
    tested.push_back(&condition);
  }
  conditions.push_back(&condition);
  condition.links.push_back({&event, links_made++});
}

void Scanner::unlink(Condition& condition, Occurrence& event) {
  if (!erase_last(condition.links, [&](const Condition::Link& one) { return one.event == &event; })) return;
  erase_last(event.linked->conditions, [&](const Condition* one) { return one == &condition; });
  if (condition.has_events()) return;
  tested[condition.place] = tested.back();
  tested.back()->place = condition.place;
  tested.pop_back();
}

void Scanner::unlink_all(Condition& condition) {
  while (condition.has_events()) unlink(condition, *condition.links.back().event);
}

void Scanner::unlink_all(Occurrence& event) {
  while (!event.linked->conditions.empty()) unlink(*event.linked->conditions.back(), event);
  if (event.linked->listed != ConditionLinks::not_listed) list[event.linked->listed].event = nullptr;
  delete std::exchange(event.linked, nullptr);
}

bool Scanner::test(const Condition& condition) {
  ++test_count;
  return condition.holds();
}

void Scanner::list_events() {
  list.clear();
  for (const Condition* condition : tested) {
    if (!test(*condition)) continue;
    for (const auto [event, order] : condition->links) {
      std::size_t& listed = event->linked->listed;
      if (listed == ConditionLinks::not_listed) {
        listed = list.size();
        list.push_back({event, event->priority(), order});
      } else {
        list[listed].order = std::min(list[listed].order, order);
      }
    }
  }
  std::ranges::sort(list, {}, [](const Listing& one) { return std::pair(-one.priority, one.order); });
  for (std::size_t i = 0; i < list.size(); ++i) list[i].event->linked->listed = i;
}

std::uint64_t Scanner::serve_listed() {
  std::uint64_t served = 0;
  for (const Listing& listing : list) {
    Occurrence* event = listing.event;
    if (event == nullptr) continue;
    event->linked->listed = ConditionLinks::not_listed;
    // No condition can have become false before the first event is served.
    const auto still_true = [&](const Condition* one) { return test(*one); };
    if (served > 0 && std::ranges::none_of(event->linked->conditions, still_true)) continue;
    ++served;
    event->happen();
  }
  return served;
}

void Scanner::note_true_conditions(std::vector<std::string>& names) {
  for (const Condition* condition : tested) {
    if (condition->holds()) names.push_back(quote(condition->name().str()));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

std::uint64_t Scanner::scan(std::uint32_t most_repeats) {
  std::uint64_t served = 0;
  std::vector<std::string> true_conditions;
  for (std::uint64_t repeats = 0;; ++repeats) {
    list_events();
    if (list.empty()) return served;
    if (repeats + repeats_watched > most_repeats) note_true_conditions(true_conditions);
    if (repeats == most_repeats) {
      throw Error(fmt::format(
          "its scan has not settled after max_microsteps ({}) repeats, because of the {} {}; the event "
          "of a condition must make it false",
          most_repeats, true_conditions.size() == 1 ? "condition" : "conditions",
          list_names(true_conditions)));
    }
    served += serve_listed();
  }
}

}  // namespace aggsim::kernel
