#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <set>

#include "coordinator/binding/set_up.hpp"

#include "coordinator/binding/programs.hpp"
#include "coordinator/common/context.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/hosts/replies.hpp"
#include "proto/core/digraph.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

class SetupExchange {
 public:
  SetupExchange(const Model& checked, HostSet& hosts, Deployment& target, Mistakes& found)
      : model(checked), host_set(hosts), deployment(target), mistakes(found), asked(hosts.size()) {}

  void choose_types() {
    for (HostId host = 0; host < host_set.size(); ++host) {
      const HostCommands commands = commands_of(model, deployment.hosts[host].plan);
      for (const std::uint32_t index : deployment.hosts[host].plan.aggregates) {
        deployment.aggregates[index].type_set = type_set_of(model.aggregates[index], commands);
        if (choose_type(host, index)) asked[host].push_back(index);
      }
    }
  }

  // False if none of the host's aggregates can be set up.
  bool ask(HostId host, const RunOptions& options) {
    if (asked[host].empty()) return false;
    v1::Envelope envelope;
    v1::Setup& setup = *envelope.mutable_setup();
    wire::write(model.clock, *setup.mutable_clock());
    setup.set_seed(model.seed);
    setup.set_replication(options.replication);
    setup.set_series_rows(options.series_rows);
    setup.set_detailed_rows(options.detailed_rows);
    setup.set_trend_rows(options.trend_rows);
    setup.set_describe_attributes(options.describes_attributes);
    // Such a host would take a late microstep for an endless loop. The run loop applies the limit for it.
    if (!host_set.can(host, v1::BANDS) && late_signals_reach(host))
      setup.mutable_clock()->set_max_microsteps(UINT32_MAX);
    bool steps = false;
    for (const std::uint32_t index : asked[host]) {
      describe(index, *setup.add_aggregates());
      steps = steps || model.aggregates[index].step;
    }
    if (asked[host].size() > 1) setup.add_required(v1::GROUPS);
    if (steps) setup.add_required(v1::STEPS);
    host_set.send(host, envelope);
    return true;
  }

  // Throws Error for a Ready that no correct host sends.
  void take(HostId host, const v1::Ready& ready) {
    if (static_cast<std::size_t>(ready.aggregates_size()) != asked[host].size()) {
      throw Error(fmt::format("its Ready has {} aggregates, and Setup had {}", ready.aggregates_size(),
                              asked[host].size()));
    }
    std::vector<const PortSet*> sets;
    for (const v1::Ports& ports : ready.ports()) {
      sets.push_back(&deployment.port_sets.emplace_back(read_port_set(ports, ready, deployment.kinds)));
    }
    std::uint32_t inputs = 0;
    std::uint32_t outputs = 0;
    for (int i = 0; i < ready.aggregates_size(); ++i) {
      const v1::Ready::Aggregate& answer = ready.aggregates(i);
      note_mistakes(asked[host][i], answer);
      deployment.files.insert(answer.files().begin(), answer.files().end());
      deployment.may_deadlock = deployment.may_deadlock || answer.may_deadlock();
      if (!answer.conditions().empty() || !answer.loans().empty())
        deployment.link_rules[asked[host][i]] = rules_in(answer);
      if (!deployment.attributes.empty())
        deployment.attributes[asked[host][i]] = facts_in(answer.attributes());
      if (answer.ports() >= sets.size()) {
        if (answer.mistakes().empty()) throw Error("its Ready gives an aggregate no ports");
        continue;
      }
      PlacedAggregate& placed = deployment.aggregates[asked[host][i]];
      placed.host = host;
      placed.ports = sets[answer.ports()];
      placed.ports_incomplete = answer.ports_incomplete();
      placed.first_input = std::exchange(inputs, inputs + placed.ports->inputs.ports.size());
      placed.first_output = std::exchange(outputs, outputs + placed.ports->outputs.ports.size());
      for (const v1::Ready::FeedThrough& one : answer.feed_through()) {
        deployment.feed_through.push_back({asked[host][i],
                                           {one.inputs().begin(), one.inputs().end()},
                                           {one.outputs().begin(), one.outputs().end()}});
      }
    }
    deployment.hosts[host].inputs = inputs;
  }

 private:
  static AttributeFacts facts_in(const v1::Ready::Attributes& message) {
    AttributeFacts facts{{}, {message.sets().begin(), message.sets().end()}, message.sets_no_others()};
    for (const v1::Ready::Attributes::Use& use : message.uses())
      facts.uses.push_back({use.name(), use.parameter(), static_cast<int>(use.line())});
    return facts;
  }

  static LinkRules rules_in(const v1::Ready::Aggregate& message) {
    LinkRules rules;
    for (const v1::Ready::Condition& condition : message.conditions()) {
      if (!v1::Ready::Condition::When_IsValid(condition.when())) continue;
      rules.conditions.push_back({static_cast<LinkRules::Condition::When>(condition.when()), condition.port(),
                                  static_cast<int>(condition.mistake().line()), condition.mistake().what()});
    }
    for (const v1::Ready::Loans& loans : message.loans()) {
      rules.loans.push_back({loans.port(), {}, loans.parameter(), static_cast<int>(loans.line())});
      for (const v1::Units& units : loans.amount())
        rules.loans.back().amount.emplace_back(units.kind(), units.count());
    }
    return rules;
  }

  bool late_signals_reach(HostId host) {
    if (reached_late.empty()) {
      Digraph undelayed(model.aggregates.size());
      for (const LinkSpec& link : model.links) {
        if (link.to && link.delay == Duration()) undelayed[link.from.aggregate].push_back(link.to->aggregate);
        // A borrower may wait for an instant's answers before it gives up.
        if (link.from.way == Way::request) late_senders.push_back(link.from.aggregate);
      }
      for (const LinkSpec& link : model.driver_inputs) late_senders.push_back(link.to->aggregate);
      reached_late = reached_from(undelayed, late_senders);
    }
    return std::ranges::any_of(asked[host], [&](std::uint32_t index) -> bool { return reached_late[index]; });
  }

  bool choose_type(HostId host, std::uint32_t index) {
    const AggregateSpec& aggregate = model.aggregates[index];
    const v1::Hello& hello = host_set.hello(host);
    const auto set = std::ranges::find(hello.type_sets(), deployment.aggregates[index].type_set,
                                       &v1::Hello::TypeSet::name);
    const auto& types = set != hello.type_sets().end() ? set->types() : hello.types();
    const std::string& wanted =
        aggregate.type.empty() && types.size() == 1 ? types[0].name() : aggregate.type;
    if (aggregate.step && !host_set.can(host, v1::STEPS)) {
      mistakes.add(aggregate.place,
                   quote(aggregate.name) + " has a fixed step, which its command cannot follow");
      return false;
    }
    if (const auto type = std::ranges::find(types, wanted, &v1::Hello::Type::name); type != types.end()) {
      if (type->sends_late()) late_senders.push_back(index);
      deployment.aggregates[index].type = wanted;
      return true;
    }
    std::vector<std::string> names;
    for (const v1::Hello::Type& type : types) names.push_back(type.name());
    const std::string server =
        aggregate.command.empty() && !aggregate.attach ? "there is no standard" : "its command has no";
    mistakes.add({aggregate.place.file, aggregate.type_line},
                 wanted.empty()
                     ? "its command serves " + list_names(names) + "; say which with the key \"type\""
                     : fmt::format("{} type {}{}", server, quote(wanted), suggest(wanted, names)));
    return false;
  }

  void describe(std::uint32_t index, v1::Setup::Aggregate& message) const {
    const AggregateSpec& aggregate = model.aggregates[index];
    message.set_name(aggregate.name);
    message.set_type(deployment.aggregates[index].type);
    message.set_type_set(deployment.aggregates[index].type_set);
    message.set_rank(index);
    for (const Setting& setting : aggregate.params) wire::write(setting, *message.add_params());
    if (aggregate.step) wire::write(*aggregate.step, *message.mutable_step());
    if (aggregate.solver) message.set_solver(*aggregate.solver);
    message.set_file(aggregate.place.file->path);
    message.set_line(aggregate.place.line);
    message.set_folder(aggregate.place.file->folder);
  }

  void note_mistakes(std::uint32_t index, const v1::Ready::Aggregate& answer) {
    const AggregateSpec& aggregate = model.aggregates[index];
    const auto note = [&](Mistakes& list, int line, const std::string& what) {
      // One line of a model may make thousands of aggregates, and the first speaks for them all.
      if (!said.emplace(aggregate.place.file->path, aggregate.place.line, line, what).second) return;
      list.add({aggregate.place.file, line},
               fmt::format("{} {}: {}", deployment.aggregates[index].type, quote(aggregate.name), what));
    };
    for (const v1::Ready::Mistake& mistake : answer.mistakes()) {
      if (mistake.missing() && aggregate.params_incomplete && !mistakes.empty()) continue;
      note(mistakes, mistake.line() > 0 ? static_cast<int>(mistake.line()) : aggregate.place.line,
           mistake.what());
    }
    for (const std::string& warning : answer.warnings())
      note(deployment.warnings, aggregate.place.line, printable(warning));
  }

  const Model& model;
  HostSet& host_set;
  Deployment& deployment;
  Mistakes& mistakes;
  std::vector<std::vector<std::uint32_t>> asked;  // For each host, the aggregates in its Setup.
  std::vector<std::uint32_t> late_senders;
  std::vector<bool> reached_late;
  std::set<std::tuple<std::string, int, int, std::string>> said;
};

}  // namespace

void set_up_aggregates(const Model& model, const RunOptions& options, HostSet& host_set,
                       Deployment& deployment, Mistakes& mistakes) {
  deployment.aggregates.assign(model.aggregates.size(), {});
  if (options.describes_attributes) deployment.attributes.resize(model.aggregates.size());
  SetupExchange exchange(model, host_set, deployment, mistakes);
  exchange.choose_types();
  Replies answers(host_set, v1::Envelope::kReady, "to set up");
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (exchange.ask(host, options)) answers.expect(host);
  }
  const auto take = [&](HostId host, v1::Envelope& envelope) { exchange.take(host, envelope.ready()); };
  if (!answers.collect(take, std::chrono::milliseconds(0))) throw Interrupted();
}

}  // namespace aggsim::coordinator
