#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <set>

#include "coordinator/run/answers.hpp"
#include "coordinator/run/casting.hpp"
#include "coordinator/run/interrupt.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

class SettingUp {
 public:
  SettingUp(const Model& checked, Fleet& hosts, Cast& target, Mistakes& found)
      : model(checked), fleet(hosts), cast(target), mistakes(found), asked(hosts.size()) {}

  // False if none of the host's aggregates can be set up.
  bool ask(HostId host, const RunOptions& options) {
    v1::Envelope envelope;
    v1::Setup& setup = *envelope.mutable_setup();
    wire::write(model.clock, *setup.mutable_clock());
    setup.set_seed(model.seed);
    setup.set_replication(options.replication);
    setup.set_series_rows(options.series_rows);
    setup.set_detailed_rows(options.detailed_rows);
    bool steps = false;
    for (const std::uint32_t index : cast.hosts[host].plan.aggregates) {
      if (!choose_type(host, index)) continue;
      asked[host].push_back(index);
      describe(index, *setup.add_aggregates());
      steps = steps || model.aggregates[index].step;
    }
    if (asked[host].empty()) return false;
    if (asked[host].size() > 1) setup.add_required(v1::GROUPS);
    if (steps) setup.add_required(v1::STEPS);
    fleet.send(host, envelope);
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
      sets.push_back(&cast.port_sets.emplace_back(read_port_set(ports, ready, cast.kinds)));
    }
    std::uint32_t inputs = 0;
    std::uint32_t outputs = 0;
    for (int i = 0; i < ready.aggregates_size(); ++i) {
      const v1::Ready::Aggregate& answer = ready.aggregates(i);
      note_mistakes(asked[host][i], answer);
      if (answer.ports() >= sets.size()) {
        if (answer.mistakes().empty()) throw Error("its Ready gives an aggregate no ports");
        continue;
      }
      Role& role = cast.roles[asked[host][i]];
      role.host = host;
      role.ports = sets[answer.ports()];
      role.ports_incomplete = answer.ports_incomplete();
      role.first_input = std::exchange(inputs, inputs + role.ports->inputs.ports.size());
      role.first_output = std::exchange(outputs, outputs + role.ports->outputs.ports.size());
    }
  }

 private:
  bool choose_type(HostId host, std::uint32_t index) {
    const AggregateSpec& aggregate = model.aggregates[index];
    const auto& types = fleet.hello(host).types();
    const std::string& wanted =
        aggregate.type.empty() && types.size() == 1 ? types[0].name() : aggregate.type;
    if (aggregate.step && !fleet.can(host, v1::STEPS)) {
      mistakes.add(aggregate.place,
                   quote(aggregate.name) + " has a fixed step, which its command cannot follow");
      return false;
    }
    if (std::ranges::find(types, wanted, &v1::Hello::Type::name) != types.end()) {
      cast.roles[index].type = wanted;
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
    message.set_type(cast.roles[index].type);
    message.set_rank(index);
    for (const Setting& setting : aggregate.params) wire::write(setting, *message.add_params());
    if (aggregate.step) wire::write(*aggregate.step, *message.mutable_step());
    message.set_file(aggregate.place.file->path);
    message.set_line(aggregate.place.line);
    message.set_folder(aggregate.place.file->folder);
  }

  void note_mistakes(std::uint32_t index, const v1::Ready::Aggregate& answer) {
    const AggregateSpec& aggregate = model.aggregates[index];
    for (const v1::Ready::Mistake& mistake : answer.mistakes()) {
      if (mistake.missing() && aggregate.params_incomplete && !mistakes.empty()) continue;
      const int line = mistake.line() > 0 ? static_cast<int>(mistake.line()) : aggregate.place.line;
      // One line of a model may make thousands of aggregates, and the first speaks for them all.
      if (!said.emplace(aggregate.place.file->path, aggregate.place.line, line, mistake.what()).second)
        continue;
      mistakes.add({aggregate.place.file, line},
                   fmt::format("{} {}: {}", cast.roles[index].type, quote(aggregate.name), mistake.what()));
    }
  }

  const Model& model;
  Fleet& fleet;
  Cast& cast;
  Mistakes& mistakes;
  std::vector<std::vector<std::uint32_t>> asked;  // For each host, the aggregates in its Setup.
  std::set<std::tuple<std::string, int, int, std::string>> said;
};

}  // namespace

void set_up_aggregates(const Model& model, const RunOptions& options, Fleet& fleet, Cast& cast,
                       Mistakes& mistakes) {
  cast.roles.assign(model.aggregates.size(), {});
  SettingUp exchange(model, fleet, cast, mistakes);
  Answers answers(fleet, v1::Envelope::kReady, "to set up");
  for (HostId host = 0; host < fleet.size(); ++host) {
    if (exchange.ask(host, options)) answers.expect(host);
  }
  const auto take = [&](HostId host, v1::Envelope& envelope) { exchange.take(host, envelope.ready()); };
  if (!answers.collect(take, std::chrono::milliseconds(0))) throw Interrupted();
}

}  // namespace aggsim::coordinator
