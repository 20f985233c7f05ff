#include "coordinator/capture/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/trace.hpp"
#include "coordinator/simulation/collect_results.hpp"
#include "coordinator/sync/protocol_violation.hpp"

namespace aggsim::coordinator::capture {
namespace {

// Within a tag, a host may serve its aggregates in any order.
void sort_by_sender(Signals& signals, const PortTable& ports) {
  const auto key = [&](const Signal& signal) {
    return std::pair(signal.tag, ports.outputs[signal.port].aggregate);
  };
  if (std::ranges::is_sorted(signals.list, {}, key)) return;
  std::vector<std::pair<Signal, std::string_view>> rows;
  rows.reserve(signals.list.size());
  for (const char* bytes = signals.payloads.data(); const Signal& signal : signals.list)
    rows.emplace_back(signal, std::string_view(std::exchange(bytes, bytes + signal.size), signal.size));
  std::ranges::stable_sort(rows, {}, [&](const auto& row) { return key(row.first); });
  Signals sorted;
  for (const auto& [signal, payload] : rows) sorted.add(signal.tag, signal.port, 0, payload);
  signals = std::move(sorted);
}

std::string both_sides(const std::string& captured, const std::string& replayed) {
  return fmt::format("\n  captured: {}\n  replayed: {}", printable(captured), printable(replayed));
}

// Each with its name, and in digits enough to tell any two values apart.
std::vector<std::string> figures_in_words(const std::string& statistic, const Figures& figures) {
  std::vector<std::string> texts;
  each_figure(figures, [&](const char* name, std::optional<double> value) {
    texts.push_back(fmt::format("{}.{} = {}", statistic, name, value ? fmt::to_string(*value) : "null"));
  });
  return texts;
}

}  // namespace

std::string show_signal(Tag tag, const PortTable::Port& port, std::string_view payload, Unit unit,
                        std::string_view key) {
  Signals one;
  one.add(tag, 0, 0, payload);
  try {
    std::string line(Trace(unit, {{port.name, port.kind}}).lines_of(one));
    line.pop_back();
    constexpr std::string_view usual_key = "from";
    return line.replace(line.find(usual_key), usual_key.size(), key);
  } catch (const Error&) {
    return fmt::format("a signal of {} at {} that is no {}", quote(port.name), show_tag(tag, unit),
                       port.kind->name());
  }
}

void SignalComparison::expect(Signals& captured) {
  if (capture.setup.aggregates_size() > 1) sort_by_sender(captured, *capture.ports);
  expected.add(captured);
}

void SignalComparison::compare(Signals& sent, Tag until) {
  if (capture.setup.aggregates_size() > 1) sort_by_sender(sent, now);
  const auto is_same_port = [&](std::uint32_t captured, std::uint32_t port) {
    return numbers.output(captured) == port;
  };
  if (expected.pop_if_equal(sent, is_same_port)) {
    equal += sent.list.size();
  } else {
    compare_each(sent, until);
  }
  if (expected.first_tag() < until) differ(nullptr, "");
}

void SignalComparison::compare_each(const Signals& sent, Tag until) {
  const char* bytes = sent.payloads.data();
  for (const Signal& signal : sent.list) {
    if (signal.tag >= until) return;
    const std::string_view payload(std::exchange(bytes, bytes + signal.size), signal.size);
    if (!is_expected(signal, payload)) differ(&signal, payload);
    expected.pop();
    ++equal;
  }
}

bool SignalComparison::is_expected(const Signal& signal, std::string_view payload) const {
  if (expected.first_tag() != signal.tag || numbers.output(expected.first().port) != signal.port)
    return false;
  if (expected.first_payload() == payload) return true;
  // One message can be serialised in several ways: the entries of a map come in any order.
  try {
    return capture.ports->outputs[expected.first().port].kind->to_json(expected.first_payload()) ==
           now.outputs[signal.port].kind->to_json(payload);
  } catch (const Error&) {
    return false;
  }
}

void SignalComparison::differ(const Signal* signal, std::string_view payload) const {
  const Unit unit = capture.clock.unit;
  const Tag tag = std::min(expected.first_tag(), signal != nullptr ? signal->tag : Tag::never());
  const std::string none = "no such signal";
  const std::string captured =
      expected.empty() ? none
                       : show_signal(expected.first_tag(), capture.ports->outputs[expected.first().port],
                                     expected.first_payload(), unit);
  const std::string replayed =
      signal != nullptr ? show_signal(signal->tag, now.outputs[signal->port], payload, unit) : none;
  throw Difference(fmt::format("differs from the capture at {}, after {}:{}", show_tag(tag, unit),
                               count_of(equal, "equal signal"), both_sides(captured, replayed)));
}

std::size_t compare_statistics(const Capture& capture, const v1::Results& results) {
  if (results.aggregates_size() != capture.setup.aggregates_size())
    throw Error("its Results do not match its Setup");
  const auto differ = [](const std::string& captured, const std::string& replayed) {
    return Difference("sends the same signals, but its statistics differ:" + both_sides(captured, replayed));
  };
  std::size_t count = 0;
  for (int index = 0; index < results.aggregates_size(); ++index) {
    const std::vector<NamedFigures> now = read_aggregate_result(results.aggregates(index)).statistics;
    if (!capture.results) continue;
    std::unordered_map<std::string_view, const Figures*> by_name;
    for (const NamedFigures& one : now) by_name.emplace(one.name, &one.figures);
    for (const NamedFigures& before : read_aggregate_result(capture.results->aggregates(index)).statistics) {
      const std::string name = capture.setup.aggregates(index).name() + "." + before.name;
      const std::vector<std::string> captured = figures_in_words(name, before.figures);
      const auto found = by_name.find(before.name);
      if (found == by_name.end() || found->second->kind != before.figures.kind)
        throw differ(captured.front(), "no such statistic");
      const std::vector<std::string> replayed = figures_in_words(name, *found->second);
      if (const auto [one, other] = std::ranges::mismatch(captured, replayed); one != captured.end())
        throw differ(*one, *other);
      ++count;
    }
  }
  return count;
}

}  // namespace aggsim::coordinator::capture
