#include "coordinator/results/compare.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <nlohmann/json.hpp>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/recorded.hpp"

namespace aggsim::coordinator {
namespace {

using nlohmann::json;
using Row = std::vector<std::string>;

constexpr std::size_t most_listed = 40;

std::string shortened(std::string_view text, std::size_t width) {
  const std::string whole = printable(text.substr(0, 8 * width));
  const std::string_view part = cut_to_width(whole, width);
  return std::string(part) + (part.size() < whole.size() ? "..." : "");
}

const json* member(const json& value, const std::string& key) {
  const auto found = value.find(key);
  return found != value.end() ? &*found : nullptr;
}

// The places at which two trees differ.
class Differences {
 public:
  // Either may be null, for a member that only the other has.
  void walk(const std::string& place, const json* a, const json* b) {
    const auto inner = [&](const std::string& name) {
      return (place.empty() ? "" : place + " ") + shortened(name, 80);
    };
    if (a != nullptr && b != nullptr && *a == *b) return;
    if (a == nullptr || b == nullptr || a->type() != b->type() || a->is_primitive()) {
      if (++count <= most_listed) rows.push_back({"  " + place, show(a), show(b)});
    } else if (a->is_object()) {
      for (const auto& [key, value] : a->items()) walk(inner(key), &value, member(*b, key));
      for (const auto& [key, value] : b->items()) {
        if (!a->contains(key)) walk(inner(key), nullptr, &value);
      }
    } else {
      for (std::size_t i = 0; i < std::max(a->size(), b->size()); ++i)
        walk(inner(std::to_string(i + 1)), i < a->size() ? &(*a)[i] : nullptr,
             i < b->size() ? &(*b)[i] : nullptr);
    }
  }

  // And takes the member out of both, so that it comes before the rest.
  void walk_member(const char* key, const std::string& place, json& a, json& b) {
    walk(place, member(a, key), member(b, key));
    a.erase(key);
    b.erase(key);
  }

  std::size_t size() const { return count; }

  std::string table(const Recorded& first, const Recorded& second) const {
    std::vector<Row> all{{"", first.name(), second.name()}};
    all.insert(all.end(), rows.begin(), rows.end());
    return align(all, 3) +
           (count > most_listed ? fmt::format("  and {} more\n", show_count(count - most_listed)) : "");
  }

 private:
  static std::string show(const json* value) {
    return value != nullptr ? shortened(value->dump(), 40) : "absent";
  }

  std::vector<Row> rows;
  std::size_t count = 0;
};

void erase_from(json& object, std::initializer_list<const char*> keys) {
  if (!object.is_object()) return;
  for (const char* key : keys) object.erase(key);
}

void erase_from_each(json& parent, const char* list, std::initializer_list<const char*> keys) {
  if (!parent.contains(list)) return;
  for (json& item : parent[list]) erase_from(item, keys);
}

// Leaves only what the runs found. Gives what they were asked, which explains a difference but is none.
json keep_findings(json& results) {
  json asked = json::object();
  for (const char* key : {"model", "seed", "parameters", "swept", "version"}) {
    if (results.contains(key)) asked[key] = results[key];
  }
  json findings = json::object();
  for (const char* key : {"ended", "time", "unit_seconds", "work", "aggregates", "statistics", "deadlock",
                          "best", "scenarios"}) {
    if (results.contains(key)) findings[key] = std::move(results[key]);
  }
  results = std::move(findings);
  if (results.contains("time"))
    erase_from(results["time"], {"machine_seconds", "coordinator_seconds", "worst_lag_seconds"});
  if (results.contains("work"))
    erase_from(results["work"], {"processes", "on_shared_memory", "round_trips", "restarts"});
  erase_from_each(results, "aggregates", {"machine_seconds"});
  if (results.contains("best")) erase_from(results["best"], {"parameters"});
  if (!results.contains("scenarios")) return asked;
  for (json& scenario : results["scenarios"]) {
    if (scenario.contains("parameters")) asked["scenario"].push_back(scenario["parameters"]);
    erase_from(scenario, {"parameters"});
    erase_from_each(scenario, "failures", {"command", "error"});
  }
  return asked;
}

// The results of an earlier release lack these members, which is no difference.
void drop_later_members(json& a, json& b) {
  if (!a.is_object() || !b.is_object()) return;
  for (const char* key : {"deadlock", "deadlocked", "growing"}) {
    if (a.contains(key) == b.contains(key)) continue;
    a.erase(key);
    b.erase(key);
  }
  if (!a.value("scenarios", json()).is_array() || !b.value("scenarios", json()).is_array()) return;
  for (std::size_t i = 0; i < std::min(a["scenarios"].size(), b["scenarios"].size()); ++i)
    drop_later_members(a["scenarios"][i], b["scenarios"][i]);
}

// A scenario's estimates say more than its differences from the first, so they come before.
void walk_scenarios(json& a, json& b, Differences& found) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!a[i].is_object() || !b[i].is_object()) continue;
    const std::string place = fmt::format("scenario {}", i + 1);
    found.walk_member("replications", place + " replications", a[i], b[i]);
    found.walk_member("statistics", place, a[i], b[i]);
  }
}

std::string compare_results(Recorded& first, Recorded& second) {
  json a = first.results();
  json b = second.results();
  const bool is_experiment = a.contains("scenarios");
  if (is_experiment != b.contains("scenarios")) {
    return fmt::format("The results differ: {} holds an experiment, and {} a single run.\n",
                       printable((is_experiment ? first : second).name()),
                       printable((is_experiment ? second : first).name()));
  }
  const json a_asked = keep_findings(a);
  const json b_asked = keep_findings(b);
  drop_later_members(a, b);
  if (a == b) return "";
  Differences found;
  found.walk("", &a_asked, &b_asked);
  if (is_experiment && a["scenarios"].is_array() && b["scenarios"].is_array())
    walk_scenarios(a["scenarios"], b["scenarios"], found);
  found.walk_member("statistics", "", a, b);
  found.walk("", &a, &b);
  return fmt::format(
      "The results differ in {}.\n\n{}\nTo see the first signal at which two runs part, compare their "
      "--trace "
      "files.\n",
      count_of(found.size(), "place"), found.table(first, second));
}

// Past 64 bits the parser rounds a number, so a line's nanoseconds are also compared as they are written.
std::string_view nanoseconds_in(std::string_view line) {
  constexpr std::string_view digits = "0123456789";
  line.remove_prefix(std::min(line.find_first_of(digits, line.find("\"ns\"")), line.size()));
  return line.substr(0, line.find_first_not_of(digits));
}

std::string show_signal(const char* mark, const Recorded& trace) {
  return fmt::format("{} {}\n", mark, shortened(trim(trace.line()), 1000));
}

std::string describe_ending(const Recorded& shorter, const Recorded& longer, const char* mark,
                            std::uint64_t agreed) {
  const json next = longer.signal();
  return fmt::format("The traces part at signal {}: {} ends, and {} goes on at time {}.\n{}", agreed + 1,
                     printable(shorter.name()), printable(longer.name()),
                     shortened(next.value("time", json()).dump(), 40), show_signal(mark, longer));
}

// Empty if the two lines are one signal, spelt in two ways.
std::string describe_parting(const Recorded& first, const Recorded& second, std::uint64_t agreed) {
  const json a = first.signal();
  const json b = second.signal();
  if (a == b &&
      (a["ns"].is_number_integer() || nanoseconds_in(first.line()) == nanoseconds_in(second.line())))
    return "";
  Differences found;
  found.walk("", &a, &b);
  const json& earlier = b["ns"] < a["ns"] ? b : a;
  return fmt::format("The traces part at signal {}, at time {}.\n{}{}{}", agreed + 1,
                     shortened(earlier.value("time", json()).dump(), 40), show_signal("<", first),
                     show_signal(">", second), found.size() > 0 ? "\n" + found.table(first, second) : "");
}

std::string compare_traces(Recorded& first, Recorded& second, const std::function<void()>& pause) {
  for (std::uint64_t agreed = 0;; ++agreed) {
    pause();
    const bool in_first = first.next_signal();
    const bool in_second = second.next_signal();
    if (!in_first && !in_second) return "";
    if (!in_first) return describe_ending(first, second, ">", agreed);
    if (!in_second) return describe_ending(second, first, "<", agreed);
    if (first.line() == second.line()) continue;
    if (std::string parting = describe_parting(first, second, agreed); !parting.empty()) return parting;
  }
}

}  // namespace

std::string compare(const std::string& first_path, const std::string& second_path,
                    const std::function<void()>& pause) {
  Recorded first(first_path);
  Recorded second(second_path);
  if (first.is_trace() && second.is_trace()) return compare_traces(first, second, pause);
  if (!first.is_trace() && !second.is_trace()) return compare_results(first, second);
  Recorded& trace = first.is_trace() ? first : second;
  Recorded& other = first.is_trace() ? second : first;
  // If it is no results either, that is the better message.
  other.results();
  throw Error(fmt::format("{} holds results, and {} is {}; compare two of a kind", quote(other.name()),
                          quote(trace.name()), trace.next_signal() ? "a trace" : "empty"));
}

}  // namespace aggsim::coordinator
