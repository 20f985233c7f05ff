// Three instances of a type are linked in one host. Each is also run alone, on what the coordinator would
// have brought it, which says what the group must give.
#include <algorithm>
#include <array>

#include "coordinator/conform/capabilities.hpp"
#include "proto/core/loans.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::conform {
namespace {

constexpr std::array member_names{"a", "b", "c"};
// So many signals on inner links meet signals from outside at their tag.
constexpr std::size_t most_ties = 4;

class GroupPlan {
 public:
  explicit GroupPlan(const Fixture& shared)
      : fixture(shared),
        inputs(fixture.ports.inputs.ports),
        outputs(fixture.ports.outputs.ports),
        first_rank(inputs.size() + 1),
        together{fixture.setup.setup()} {
    together.setup.clear_aggregates();
    together.setup.add_required(v1::GROUPS);
    choose_links();
  }

  // Runs the members one by one, and gives all that they did.
  TrialResult run_apart(const TrialRunner& run) {
    TrialResult all;
    std::vector<TrialResult> members;
    for (std::uint32_t member = 0; member < member_names.size(); ++member) {
      const Arrangement alone = arrange(member, members);
      const TrialResult& own = members.emplace_back(run({.arrangement = &alone}));
      for (const TrialResult::Sent& sent : own.signals)
        all.signals.emplace_back(sent).number += member * outputs.size();
      std::ranges::copy(own.statistics, std::back_inserter(all.statistics));
      std::ranges::copy(own.counts, std::back_inserter(all.counts));
    }
    sort_inputs(together.inputs);
    return in_order(std::move(all));
  }

  // Once they have run apart.
  Arrangement& group() { return together; }

  // Within a tag, a host may serve its aggregates in any order.
  TrialResult in_order(TrialResult result) const {
    std::ranges::stable_sort(result.signals, {}, [&](const TrialResult::Sent& sent) {
      return std::pair(sent.tag, sent.number / outputs.size());
    });
    return result;
  }

 private:
  struct Link {
    std::uint32_t sender;
    std::uint32_t output;
    std::uint32_t receiver;
    std::uint32_t input;
    Duration delay;
  };

  bool can_link(std::uint32_t output, std::uint32_t input) const {
    const std::string& kind = inputs[input].kind->name();
    return outputs[output].kind->name() == kind && kind != loans::request_type && kind != loans::grant_type &&
           !inputs[input].splits && std::ranges::count(fixture.inputs, input, &TestInput::port) > 0;
  }

  // From the first output and input that fit: a to b, b to c, and with a delay a to c.
  void choose_links() {
    for (std::uint32_t output = 0; output < outputs.size() && links.empty(); ++output) {
      for (std::uint32_t input = 0; input < inputs.size() && links.empty(); ++input) {
        if (!can_link(output, input)) continue;
        links = {{0, output, 1, input, {}},
                 {0, output, 2, input, Duration::from_ns(fixture.options.until.ns() / 100)}};
        if (!inputs[input].held) links.push_back({1, output, 2, input, {}});
      }
    }
    for (const Link& link : links) {
      v1::Connect::Link& inner = *together.links.add_inner_links();
      inner.set_output(link.sender * outputs.size() + link.output);
      inner.set_input(link.receiver * inputs.size() + link.input);
      if (link.delay > Duration()) wire::write(link.delay, *inner.mutable_delay());
    }
  }

  static void sort_inputs(std::vector<TestInput>& signals) {
    std::ranges::stable_sort(signals, {},
                             [](const TestInput& one) { return std::pair(one.tag, one.sender); });
  }

  std::vector<TestInput> carried_by(const Link& link, const TrialResult& sender) const {
    std::vector<TestInput> arrivals;
    for (const TrialResult::Sent& sent : sender.signals) {
      const Tag arrival = sent.tag.after(link.delay);
      if (sent.number == link.output && arrival.time() <= fixture.options.until)
        arrivals.push_back({arrival, link.input, sent.payload, first_rank + link.sender});
    }
    return arrivals;
  }

  // Signals from outside at the tags of the last arrivals, from a sender before the group and one after it.
  void add_ties(const std::vector<TestInput>& arrivals, std::vector<TestInput>& outside) const {
    auto source = fixture.inputs.begin();
    for (std::size_t at = 0; at < std::min(arrivals.size(), most_ties); ++at) {
      const TestInput& arrival = arrivals[arrivals.size() - 1 - at];
      source = std::ranges::find(source, fixture.inputs.end(), arrival.port, &TestInput::port);
      if (source == fixture.inputs.end() || source->tag > arrival.tag) return;
      const std::uint32_t sender = at % 2 == 0 ? 0 : first_rank + member_names.size();
      outside.push_back({arrival.tag, arrival.port, (source++)->payload, sender});
    }
  }

  // Gives that member by itself, and adds it to the group. `earlier` is what those before it did.
  Arrangement arrange(std::uint32_t member, const std::vector<TrialResult>& earlier) {
    Arrangement alone{fixture.setup.setup()};
    v1::Setup::Aggregate& aggregate = *alone.setup.mutable_aggregates(0);
    aggregate.set_name(member_names[member]);
    aggregate.set_rank(first_rank + member);
    *together.setup.add_aggregates() = aggregate;
    std::vector<TestInput> outside = fixture.inputs;
    for (const Link& link : links) {
      if (link.receiver != member) continue;
      const std::vector<TestInput> arrivals = carried_by(link, earlier[link.sender]);
      std::ranges::copy(arrivals, std::back_inserter(alone.inputs));
      alone.links.add_linked_inputs(link.input);
      std::erase_if(outside, [&](const TestInput& one) { return one.port == link.input; });
      if (member == 1 && !inputs[link.input].held) add_ties(arrivals, outside);
    }
    for (TestInput& input : outside) {
      alone.inputs.push_back(input);
      input.port += member * inputs.size();
      together.inputs.push_back(input);
    }
    sort_inputs(alone.inputs);
    return alone;
  }

  const Fixture& fixture;
  const std::vector<PortInfo>& inputs;
  const std::vector<PortInfo>& outputs;
  std::uint32_t first_rank;  // After those of the fixture's senders.
  std::vector<Link> links;
  Arrangement together;
};

}  // namespace

void check_group(const Fixture& fixture, const TrialRunner& run) {
  GroupPlan plan(fixture);
  TrialResult apart;
  try {
    apart = plan.run_apart(run);
  } catch (const ReportedFailure& refusal) {
    throw NotTestable(std::string("it fails on what another instance sends: ") + refusal.what());
  }
  Arrangement& group = plan.group();
  const auto expect_as_apart = [&](TrialOptions::Windows windows) {
    const TrialResult grouped = plan.in_order(run({.windows = windows, .arrangement = &group}));
    if (const std::string what = difference(grouped, apart, "by itself"); !what.empty())
      throw CheckFailed(Check::groups, what);
  };
  expect_as_apart(TrialOptions::Windows::whole);

  group.reports_inner_links = false;
  std::erase_if(apart.signals, [&](const TrialResult::Sent& sent) {
    return std::ranges::count(group.links.inner_links(), sent.number, &v1::Connect::Link::output) > 0;
  });
  expect_as_apart(TrialOptions::Windows::uneven);
}

}  // namespace aggsim::coordinator::conform
