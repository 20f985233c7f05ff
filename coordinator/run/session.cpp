#include "coordinator/run/session.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>

#include "coordinator/launch/threads.hpp"
#include "coordinator/results/columns.hpp"
#include "coordinator/run/algebraic_loops.hpp"
#include "coordinator/run/casting.hpp"
#include "coordinator/run/connect.hpp"
#include "coordinator/run/gather.hpp"
#include "coordinator/run/interrupt.hpp"
#include "coordinator/run/link_rules.hpp"
#include "coordinator/run/unset_attributes.hpp"
#include "coordinator/run/windows.hpp"
#include "proto/core/entity_ids.hpp"
#include "proto/core/restless.hpp"

namespace aggsim::coordinator {

// One run, from a loaded model to its result.
class Session::Attempt {
 public:
  Attempt(Session& owner, const Model& loaded, const RunOptions& run_options)
      : launch(owner.launch), fleet(owner.fleet), model(loaded), options(run_options) {}

  // Whatever was left half done, the next run starts with new hosts.
  ~Attempt() {
    if (!hosts_at_rest) fleet.reset();
  }

  void check(Mistakes& mistakes, Patience patience = Patience::queued_and_attached) {
    if (model.aggregates.empty() && !mistakes.empty()) return;
    try {
      reserve_descriptors(0);
      // Further sessions are jobs, which are reserved for all at once.
      [[maybe_unused]] static const bool reserved = (reserve_threads(1), true);
      const bool is_first = !fleet;
      if (is_first) fleet = std::make_unique<Fleet>(launch);
      // Whatever can be found at once is found before anyone is kept waiting.
      if (is_first && would_wait(patience)) {
        cast_roles(Patience::none, mistakes);
        if (!mistakes.empty()) return;
        retire_used_hosts();
      }
      cast_roles(patience, mistakes);
      if (options.on_files) options.on_files(cast.files, mistakes);
    } catch (const HostFault& fault) {
      if (mistakes.empty()) throw Error(describe(fault));
    } catch (const Error&) {
      if (mistakes.empty()) throw;
    }
  }

  std::vector<std::string> warnings() {
    if (!cast.attributes.empty()) warn_of_unset_attributes(model, cast, links, cast.warnings);
    std::vector<std::string> lines = warn_of_algebraic_loops(model, cast, links);
    std::ranges::move(cast.warnings.lines(), std::back_inserter(lines));
    return lines;
  }

  // After a check that no run follows.
  void rest() {
    if (cast.roles.empty()) return;
    retire_used_hosts();
    hosts_at_rest = true;
  }

  std::vector<AggregateResult> finish_at_once() {
    RunResult result;
    result.link_signals.resize(model.links.size());
    try {
      connect_hosts(model, cast, links, false, false, *fleet);
      hosts_at_rest = gather_results(model, cast, links, std::vector<bool>(fleet->size()), *fleet, result);
    } catch (const HostFault& fault) {
      throw Error(describe(fault));
    }
    if (!hosts_at_rest) throw Interrupted();
    return std::move(result.aggregates);
  }

  void run(RunResult& result) {
    std::ranges::move(warn_of_algebraic_loops(model, cast, links), std::back_inserter(result.warnings));
    for (HostId host = 0; host < fleet->size(); ++host) {
      result.hosts.push_back({fleet->spec(host).name, fleet->machine(host)});
    }
    const Connected connected =
        connect_hosts(model, cast, links, !options.trace_path.empty(), is_recorded(), *fleet);
    SignalLog log(model, connected, options);
    Synchroniser sync(connected.wiring, model.clock, log.sink());
    std::optional<Windows> windows(std::in_place, model, *fleet, sync, log, options);
    try {
      run_windows(*windows, sync, result);
    } catch (const HostFault& fault) {
      throw Error(wind_down(fault, *windows, sync, log, result));
    }
    windows.reset();
    log.finish(result.ending != Ending::interrupted, result);
    try {
      hosts_at_rest = gather_results(model, cast, links, unavailable(sync), *fleet, result);
    } catch (const HostFault& fault) {
      throw Error(describe(fault, &sync) + origin_line(fault));
    }
    if (!hosts_at_rest) result.ending = Ending::interrupted;
  }

 private:
  bool is_recorded() const { return options.on_rows && !model.records.empty(); }

  std::vector<bool> unavailable(const Synchroniser& sync) const {
    std::vector<bool> hosts(fleet->size());
    for (HostId host = 0; host < fleet->size(); ++host)
      hosts[host] = sync.works(host) || sync.has_failed(host);
    return hosts;
  }

  // Keeps what the run had when a host failed, and gives the message.
  std::string wind_down(HostFault fault, Windows& windows, const Synchroniser& sync, SignalLog& log,
                        RunResult& result) {
    result.end = time_reached(sync);
    std::string message = describe(fault, &sync);
    if (!options.keeps_partial_results) return message + origin_line(fault);
    try {
      const std::chrono::milliseconds longest(is_recorded() ? 10'000 : 1'000);
      if (std::optional<HostFault> earlier = windows.catch_up(fault, longest)) {
        fault = std::move(*earlier);
        message = describe(fault, &sync);
      }
      result.end =
          std::min(sync.traced_until().time(), std::max(sync.end_time(), fault.tag.value_or(Tag()).time()));
      log.finish(false, result);
      if (is_recorded()) result.warnings.push_back("the records end at " + model.clock.unit.show(result.end));
    } catch (const Error& error) {
      result.warnings.emplace_back(error.what());
    }
    windows.account(result);
    message += origin_line(fault);
    gather_results(model, cast, links, unavailable(sync), *fleet, result, fault.host);
    return message;
  }

  std::string origin_line(const HostFault& fault) {
    const std::string origin = fault.origin.empty() ? ask_for_origin(fault) : fault.origin;
    return origin.empty() ? "" : "\n  The entity is from " + printable(origin);
  }

  bool would_wait(Patience patience) const {
    return launch.launcher->must_queue() || (patience == Patience::queued_and_attached &&
                                             std::ranges::any_of(model.aggregates, &AggregateSpec::attach));
  }

  void cast_roles(Patience patience, Mistakes& mistakes) {
    cast = {};
    start_hosts(model, options.grouping, patience, *fleet, cast, mistakes);
    set_up_aggregates(model, options, *fleet, cast, mistakes);
    links = check_links(model, cast, mistakes);
    check_link_rules(model, cast, links, mistakes);
  }

  void retire_used_hosts() {
    for (HostId host = 0; host < fleet->size(); ++host) {
      if (!fleet->can(host, v1::REUSE)) fleet->retire(host);
    }
  }

  // Of the entity that a host failed over, from the host that made it. Empty if that cannot say in good time.
  std::string ask_for_origin(const HostFault& fault) {
    const std::uint64_t creator = entity_ids::rank_of(fault.entity);
    if (creator >= cast.roles.size()) return "";
    const HostId host = cast.roles[creator].host;
    if (host == fault.host || !fleet->can(host, v1::ORIGINS)) return "";
    fleet->retire(fault.host);
    v1::Envelope envelope;
    envelope.mutable_find_origin()->set_entity(fault.entity);
    fleet->send(host, envelope);
    for (const auto end = MachineClock::now() + std::chrono::seconds(3);
         MachineClock::now() < end && !interrupted();) {
      try {
        if (fleet->receive(envelope) == host && envelope.has_origin()) return envelope.origin().place();
      } catch (const HostFault& another) {
        if (another.host == host) break;
        fleet->retire(another.host);
      }
    }
    return "";
  }

  static Time time_reached(const Synchroniser& sync) {
    return sync.over() ? sync.end_time()
                       : std::min(sync.global().time(), sync.until().value_or(sync.end_time()));
  }

  void run_windows(Windows& windows, const Synchroniser& sync, RunResult& result) const {
    const bool ended = windows.run();
    windows.account(result);
    result.end = ended ? sync.end_time() : std::min(time_reached(sync), windows.paced_time());
    if (!ended) {
      result.ending = Ending::interrupted;
    } else if (sync.stopped()) {
      result.ending = Ending::stop;
    } else {
      result.ending = sync.until() ? Ending::until : Ending::idle;
      result.fell_idle = !sync.until() || (sync.global().is_never() && nothing_arrives_later(sync));
    }
  }

  // A signal that would arrive after the end is dropped when it is sent.
  bool nothing_arrives_later(const Synchroniser& sync) const {
    return std::ranges::all_of(model.links, [&](const LinkSpec& link) {
      return sync.latest_time() + link.delay <= sync.end_time();
    });
  }

  // `station "desk"`, or the name of a group.
  std::string subject_of(const HostFault& fault) const {
    const std::string& machine = fleet->machine(fault.host);
    const std::vector<std::uint32_t>& members = cast.hosts[fault.host].plan.aggregates;
    const std::string where = machine.empty() ? "" : " on " + quote(machine);
    std::vector<std::string> names;
    for (const std::uint32_t index : members) {
      const std::string& name = model.aggregates[index].name;
      names.push_back(quote(name));
      if (members.size() > 1 && name != fault.aggregate) continue;
      const bool typed = index < cast.roles.size() && !cast.roles[index].type.empty();
      return fmt::format("{} {}{}", typed ? cast.roles[index].type : "aggregate", quote(name), where);
    }
    return fmt::format("the process of {}{}", list_names(names, 6), where);
  }

  std::string moment_of(Time time) const {
    const Clock& clock = model.clock;
    return " at model time " + clock.unit.show(time) +
           (clock.origin ? " (" + real_time(*clock.origin, time) + ")" : "");
  }

  std::string describe(const HostFault& fault, const Synchroniser* sync = nullptr) const {
    std::string when;
    if (fault.tag) {
      when = moment_of(fault.tag->time());
    } else if (sync != nullptr) {
      when = moment_of(std::max(time_reached(*sync), sync->last(fault.host).time()));
      // A host that is lost within a window cannot say how far it came.
      if (sync->works(fault.host)) when += " or later";
    }
    if (!fault.restless.empty() && fault.tag && sync != nullptr) {
      std::vector<std::string> names = fault.restless;
      for (HostId host = 0; host < fleet->size(); ++host) {
        if (host != fault.host && keeps_firing(sync->last(host), *fault.tag))
          names.push_back(fleet->spec(host).name);
      }
      std::ranges::sort(names);
      return "the run failed" + when + ": " + describe_restless(model.clock.max_microsteps, names);
    }
    if (fault.reported) {
      const bool has_sender = fault.sender && *fault.sender < model.aggregates.size();
      return fmt::format("{} failed{}: {}{}", subject_of(fault), when, fault.what(),
                         has_sender ? "; it came from " + quote(model.aggregates[*fault.sender].name) : "");
    }
    return fmt::format("{} {}{}{}{}", subject_of(fault), fault.what(), when.empty() ? "" : "," + when,
                       fault.last_output.empty() ? "" : ". Its last output:", fault.last_output);
  }

  const LaunchOptions& launch;
  std::unique_ptr<Fleet>& fleet;
  const Model& model;
  const RunOptions& options;
  Cast cast;
  Links links;
  bool hosts_at_rest = false;
};

Session::Session(LaunchOptions launch_options) : launch(std::move(launch_options)) {}

Session::~Session() = default;

std::vector<std::string> Session::check(const Model& model, const RunOptions& options, Mistakes& mistakes) {
  Attempt attempt(*this, model, options);
  attempt.check(mistakes, Patience::queued);
  if (!mistakes.empty()) return {};
  attempt.rest();
  return attempt.warnings();
}

std::vector<AggregateResult> Session::preview(const Model& model, const RunOptions& options,
                                              Mistakes& mistakes) {
  Attempt attempt(*this, model, options);
  attempt.check(mistakes);
  return mistakes.empty() ? attempt.finish_at_once() : std::vector<AggregateResult>();
}

std::optional<RunResult> Session::run(const Model& model, const RunOptions& options, Mistakes& mistakes) {
  const auto start = MachineClock::now();
  RunResult result{model.name, model.seed, options.replication, model.parameters, model.clock};
  result.warnings = model.warnings;
  result.link_signals.resize(model.links.size());
  Attempt attempt(*this, model, options);
  try {
    attempt.check(mistakes);
    if (!mistakes.empty()) return std::nullopt;
    attempt.run(result);
  } catch (const Interrupted&) {
    result.ending = Ending::interrupted;
  } catch (const Error& error) {
    result.ending = Ending::failed;
    result.error = error.what();
    if (!options.keeps_partial_results) result.aggregates.clear();
  }
  result.machine_seconds = seconds_between(start, MachineClock::now());
  return result;
}

}  // namespace aggsim::coordinator
