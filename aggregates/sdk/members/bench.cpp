#include <fmt/format.h>

#include <aggsim/bench.hpp>
#include <algorithm>
#include <map>

#include "aggregates/sdk/kernel/kernel.hpp"

namespace aggsim {
namespace {

template <class Member>
std::uint32_t number_of(const std::vector<Member*>& members, std::string_view name, std::string_view kind) {
  std::vector<std::string> names;
  for (std::uint32_t i = 0; i < members.size(); ++i) {
    if (members[i] == nullptr) continue;
    if (members[i]->name().str() == name) return i;
    names.push_back(members[i]->name().str());
  }
  throw Error(fmt::format("there is no {} {}{}", kind, quote(name), suggest(name, names)));
}

void check_type(const Port& port, std::string_view type_name) {
  if (port.type().name == type_name) return;
  throw Error(fmt::format("{} carries {}, not {}", quote(port.name().str()), port.type().name, type_name));
}

}  // namespace

struct AnyBench::State {
  struct Sent {
    Tag tag;
    std::string bytes;
  };

  explicit State(const BenchOptions& options) : kernel({.clock = options.clock, .seed = options.seed}) {}
  kernel::Node& node() const { return *kernel.nodes().front(); }

  template <class Step>
  void with_context(const Step& step) {
    try {
      step();
    } catch (const kernel::RunError& error) {
      throw Error(fmt::format("{} at {}: {}", quote(node().name),
                              node().settings.clock.unit.show(error.tag.time()), error.what()));
    }
  }

  void advance(Tag horizon) {
    Advance window{.horizon = horizon};
    for (; !waiting.empty() && waiting.begin()->first < horizon; waiting.erase(waiting.begin())) {
      const auto& [tag, signal] = *waiting.begin();
      window.inputs.add(tag, signal.first, 0, signal.second);
    }
    Report report;
    with_context([&] { kernel.advance(window, report); });
    std::size_t offset = 0;
    for (const Signal& signal : report.outputs.list) {
      sent[signal.port].push_back({signal.tag, report.outputs.payloads.substr(offset, signal.size)});
      offset += signal.size;
    }
    reached = std::max(reached, horizon.is_never() ? Tag::end_of(node().aggregate->now()) : horizon);
  }

  kernel::Kernel kernel;
  std::multimap<Tag, std::pair<std::uint32_t, std::string>> waiting;
  std::vector<std::vector<Sent>> sent;
  Tag reached;  // Every earlier tag has been served.
};

AnyBench::AnyBench(const AggregateType& type, const std::vector<Setting>& params, const BenchOptions& options)
    : state(std::make_unique<State>(options)) {
  std::string mistakes;
  for (const kernel::Mistake& mistake :
       state->kernel.add(type, {options.name, 0, options.step, options.folder}, params).mistakes) {
    mistakes += (mistakes.empty() ? "" : "\n") + mistake.what;
  }
  if (!mistakes.empty()) throw Error(mistakes);
  const auto is_linked = [&](const Port& port) {
    return std::ranges::count(options.unlinked, port.name().str()) == 0;
  };
  for (std::uint32_t i = 0; i < state->node().inputs.size(); ++i) {
    if (is_linked(*state->node().inputs[i])) state->kernel.link_input(i);
  }
  state->sent.resize(state->node().outputs.size());
  for (std::uint32_t i = 0; i < state->sent.size(); ++i) {
    if (!is_linked(*state->node().outputs[i])) continue;
    const bool stops = state->node().outputs[i]->stops_run();
    state->kernel.link_output(i, true, true, stops ? std::optional(Duration()) : std::nullopt);
  }
}

AnyBench::~AnyBench() = default;

void AnyBench::send_bytes(std::string_view input, Time time, std::string_view bytes,
                          std::string_view type_name) {
  const std::uint32_t number = number_of(state->node().inputs, input, "input");
  check_type(*state->node().inputs[number], type_name);
  if (Tag(time) < state->reached) throw Error("the bench has already run past the time of that signal");
  state->waiting.emplace(Tag(time, 1), std::pair(number, std::string(bytes)));
}

void AnyBench::run_until(Time time) {
  time = std::min(time, aggregate().clock().until.value_or(time));
  state->advance(Tag::end_of(time));
  state->node().idle_until(time);
}

void AnyBench::run() {
  if (const std::optional<Time> until = aggregate().clock().until) return run_until(*until);
  state->advance(Tag::never());
}

void AnyBench::end() {
  state->with_context([&] { state->kernel.finish(aggregate().now()); });
}

std::vector<Tag> AnyBench::tags_of(std::string_view output) const {
  std::vector<Tag> tags;
  for (const auto& one : state->sent[number_of(state->node().outputs, output, "output")])
    tags.push_back(one.tag);
  return tags;
}

std::vector<Time> AnyBench::times_of(std::string_view output) const {
  std::vector<Time> times;
  for (const Tag tag : tags_of(output)) times.push_back(tag.time());
  return times;
}

std::vector<std::string> AnyBench::bytes_of(std::string_view output, std::string_view type_name) const {
  const std::uint32_t number = number_of(state->node().outputs, output, "output");
  check_type(*state->node().outputs[number], type_name);
  std::vector<std::string> all;
  for (const auto& one : state->sent[number]) all.push_back(one.bytes);
  return all;
}

Figures AnyBench::statistic(std::string_view name) const {
  const std::vector<Statistic*>& all = state->node().statistics;
  return all[number_of(all, name, "statistic")]->figures();
}

std::uint64_t AnyBench::events() const { return state->node().events; }

std::uint64_t AnyBench::condition_tests() const {
  return state->node().scanner ? state->node().scanner->tests() : 0;
}

const std::vector<std::string>& AnyBench::warnings() const { return state->node().warnings; }

Aggregate& AnyBench::aggregate() const { return *state->node().aggregate; }

}  // namespace aggsim
