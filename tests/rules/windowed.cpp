// Runs a random model on the real kernel and synchroniser, with the wire taken out.
#include <aggsim/sdk.hpp>
#include <algorithm>
#include <deque>
#include <string>

#include "aggregates/sdk/kernel/kernel.hpp"
#include "coordinator/sync/synchroniser.hpp"
#include "proto/core/fields.hpp"
#include "tests/rules/random_model.hpp"

namespace rules {
namespace {

using namespace aggsim;
using coordinator::HostId;
using coordinator::Wiring;

class Actor final : public Aggregate, World {
 public:
  explicit Actor(const Character& character) : script(character) {
    for (int i = 0; i < std::ssize(input_names); ++i) {
      inputs.emplace_back(this, input_names.at(i), [this, i](Real value) {
        script.receive(*this, i, static_cast<std::uint32_t>(value));
      });
    }
    for (int i = 0; i < output_count; ++i) outputs.emplace_back(this, "out" + std::to_string(i));
    for (int i = 0; i < event_count; ++i) {
      events.emplace_back(this, "event", [this, i] { script.happen(*this, i); }, static_cast<Band>(i % 4));
      events.back().set_priority(character.priorities.at(i));
    }
    for (int i = 0; i < condition_count; ++i) {
      conditions.emplace_back(this, "condition", [this, i] { return script.holds(*this, i); });
    }
  }

  Script script;

 private:
  void on_start() override { script.start(*this); }
  Tag present() const override { return tag(); }
  void send(int output, std::uint32_t value) override { outputs[output].send(value); }
  void schedule(int event, Duration delay) override { events[event].after(delay); }
  void schedule_late(int event) override { events[event].at_end_of_instant(); }
  void place(int event, int beside, bool before) override {
    before ? events[event].before(events[beside]) : events[event].after(events[beside]);
  }
  void cancel(int event) override { events[event].cancel(); }
  bool pending(int event) const override { return events[event].pending(); }
  void set_link(int condition, int event, bool linked) override {
    linked ? conditions[condition].link(events[event]) : conditions[condition].unlink(events[event]);
  }
  void promise_quiet(Time until) override { quiet_until(until); }

  std::deque<Input<Real>> inputs;
  std::deque<Output<Real>> outputs;
  std::deque<LateEvent> events;
  std::deque<Condition> conditions;
};

class Placement {
 public:
  Placement(const Model& given, Dice& chance) : model(given), dice(chance) {
    const std::size_t size = model.aggregates.size();
    const bool apart = dice.one_in(3);
    wiring.hosts = apart ? size : 1 + dice.below(size);
    for (HostId host = 0; host < wiring.hosts; ++host)
      kernels.emplace_back(kernel::RunSettings{{.until = model.until}});
    for (std::uint32_t rank = 0; rank < size; ++rank) {
      const HostId host = apart ? rank : dice.below(wiring.hosts);
      seats.push_back({host, static_cast<std::uint32_t>(kernels[host].nodes().size())});
      const Character& character = model.aggregates[rank];
      kernels[host].add({"actor", "", [&] { return std::make_unique<Actor>(character); }},
                        {std::to_string(rank), rank, character.step}, {});
    }
    for (std::uint32_t rank = 0; rank < size; ++rank) {
      for (int output = 0; output < output_count; ++output) connect(rank, output);
    }
  }

  const Actor& actor(std::size_t rank) const {
    return static_cast<const Actor&>(*kernels[seats[rank].host].nodes()[seats[rank].place]->aggregate);
  }

  Wiring wiring;
  std::deque<kernel::Kernel> kernels;

 private:
  struct Seat {
    HostId host;
    std::uint32_t place;
  };

  void connect(std::uint32_t rank, int port) {
    std::vector<Model::Link> links = model.links;
    std::erase_if(
        links, [&](const auto& link) { return std::cmp_not_equal(link.from, rank) || link.output != port; });
    if (links.empty()) return;
    std::ranges::stable_sort(links, {},
                             [](const auto& link) { return std::string(input_names.at(link.input)); });
    const auto [host, place] = seats[rank];
    // A host that runs one aggregate need not route its links to itself.
    const bool routes_links = kernels[host].nodes().size() > 1 || rank % 2 == 0;
    Wiring::Output output{host, place * output_count + port, rank};
    std::vector<Wiring::Route> inner;
    for (const Model::Link& link : links) {
      if (!link.to) {
        output.stop_delay = std::min(output.stop_delay.value_or(link.delay), link.delay);
        continue;
      }
      const Seat to = seats[*link.to];
      (to.host == host && routes_links ? inner : output.routes)
          .push_back(
              {to.host, static_cast<std::uint32_t>(to.place * input_names.size() + link.input), link.delay});
    }
    kernels[host].link_output(output.port, true, !output.routes.empty(), output.stop_delay);
    for (const Wiring::Route& route : inner) kernels[host].link_inside(output.port, route.input, route.delay);
    wiring.outputs.push_back(output);
  }

  const Model& model;
  Dice& dice;
  std::vector<Seat> seats;
};

}  // namespace

Outcome run_in_windows(const Model& model, std::uint64_t seed) {
  Dice dice(seed);
  Placement placement(model, dice);
  Outcome outcome;
  coordinator::Synchroniser sync(placement.wiring, {.until = model.until}, [&](const Signals& signals) {
    std::size_t offset = 0;
    for (const Signal& signal : signals.list) {
      const Wiring::Output& output = placement.wiring.outputs[signal.port];
      const double value = fields::parse_real(
          signals.payloads.substr(std::exchange(offset, offset + signal.size), signal.size));
      outcome.trace.push_back({signal.tag, static_cast<int>(output.sender),
                               static_cast<int>(output.port % output_count),
                               static_cast<std::uint32_t>(value)});
    }
  });
  if (dice.one_in(2)) sync.set_window_bytes(1 + dice.below(150));
  const bool hurried = dice.one_in(2);

  std::vector<std::pair<HostId, Report>> under_way;
  while (!sync.over()) {
    for (Advance window; const std::optional<HostId> host = sync.next_window(window);) {
      if (hurried && dice.one_in(2)) window.budget_seconds = 0;
      if (dice.one_in(4)) window.open_horizon = Tag();
      placement.kernels[*host].advance(window, under_way.emplace_back(*host, Report()).second);
    }
    if (under_way.empty()) throw Error("no host can work, and the run is not over");
    std::swap(under_way[dice.below(under_way.size())], under_way.back());
    sync.take_report(under_way.back().first, under_way.back().second);
    under_way.pop_back();
  }
  outcome.end = sync.end_time();
  outcome.stopped = sync.stopped();
  for (std::size_t rank = 0; rank < model.aggregates.size(); ++rank)
    outcome.digests.push_back(placement.actor(rank).script.digest());
  return outcome;
}

}  // namespace rules
