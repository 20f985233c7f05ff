#include "coordinator/simulation/simulation.hpp"

#include <algorithm>

#include "coordinator/binding/algebraic_loops.hpp"
#include "coordinator/binding/unset_attributes.hpp"
#include "coordinator/launch/threads.hpp"
#include "coordinator/simulation/collect_results.hpp"
#include "coordinator/simulation/run.hpp"
#include "coordinator/simulation/suspects.hpp"

namespace aggsim::coordinator {

// One use of the hosts, from Setup on.
struct Simulation::State {
  State(Simulation& simulation, const Model& loaded, RunOptions run_options)
      : owner(simulation),
        model(loaded),
        options(std::move(run_options)),
        result{model.name, model.seed, options.replication, model.parameters, model.clock} {
    result.warnings = model.warnings;
    result.link_signals.resize(model.links.size());
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // If anything was left half done, the next run starts with new hosts.
  ~State() {
    run.reset();
    if (!hosts_are_idle) owner.host_set.reset();
  }

  // False if the model has mistakes.
  bool set_up(WaitPolicy waiting, Mistakes& mistakes) {
    if (model.aggregates.empty() && !mistakes.empty()) return false;
    try {
      reserve_descriptors(0);
      if (!std::exchange(owner.launch.threads_reserved, true)) reserve_threads(1);
      if (!owner.host_set) owner.host_set = std::make_unique<HostSet>(owner.launch);
      launch_and_bind(model, options, waiting, *owner.host_set, binding, mistakes);
    } catch (const HostFault& fault) {
      if (mistakes.empty()) fail(fault);
    } catch (const Error&) {
      if (mistakes.empty()) throw;
    }
    return mistakes.empty();
  }

  bool start(Mistakes& mistakes) {
    if (set_up(WaitPolicy::queued_and_attached, mistakes))
      run.emplace(model, binding, options, *owner.host_set, result);
    return run.has_value();
  }

  RunResult take_result() {
    result.machine_seconds = seconds_between(started, MachineClock::now());
    if (owner.host_set) {
      const RestartReport report = owner.host_set->take_restart_report();
      result.restarts = report.restarts;
      if (!report.warning.empty()) result.warnings.push_back(report.warning);
    }
    return std::move(result);
  }

  [[noreturn]] void fail(const HostFault& fault) {
    result.suspects = suspects_of(fault, model, binding.deployment);
    throw SetupFailure(FaultReporter(model, binding.deployment, *owner.host_set).describe(fault),
                       result.suspects);
  }

  Simulation& owner;
  const Model& model;
  RunOptions options;
  MachineClock::time_point started = MachineClock::now();
  RunResult result;
  Binding binding;
  std::optional<Run> run;
  bool hosts_are_idle = false;
};

Simulation::Simulation(LaunchOptions launch_options) : launch(std::move(launch_options)) {}

Simulation::~Simulation() = default;

void Simulation::prepare_for_jobs() {
  launch.context.reports_progress = false;
  launch.threads_reserved = true;
}

std::vector<std::string> Simulation::dry_run(const Model& model, const RunOptions& options,
                                             Mistakes& mistakes) {
  State state{*this, model, options};
  if (!state.set_up(WaitPolicy::queued, mistakes)) return {};
  retire_single_use_hosts(*host_set);
  state.hosts_are_idle = true;
  auto& [deployment, links] = state.binding;
  if (!deployment.attributes.empty()) warn_of_unset_attributes(model, deployment, links, deployment.warnings);
  std::vector<std::string> lines = warn_of_algebraic_loops(model, deployment, links);
  std::ranges::move(deployment.warnings.lines(), std::back_inserter(lines));
  return lines;
}

std::vector<AggregateResult> Simulation::preview(const Model& model, const RunOptions& options,
                                                 Mistakes& mistakes) {
  State state{*this, model, options};
  if (!state.set_up(WaitPolicy::queued_and_attached, mistakes)) return {};
  const auto& [deployment, links] = state.binding;
  try {
    connect_hosts(model, deployment, links, false, false, *host_set);
    state.hosts_are_idle = collect_results(model, deployment, links, std::vector<bool>(host_set->size()),
                                           *host_set, state.result);
  } catch (const HostFault& fault) {
    state.fail(fault);
  }
  if (!state.hosts_are_idle) throw Interrupted();
  return std::move(state.result.aggregates);
}

std::optional<RunResult> Simulation::run(const Model& model, const RunOptions& options, Mistakes& mistakes) {
  State state{*this, model, options};
  RunResult& result = state.result;
  try {
    if (!state.start(mistakes)) return std::nullopt;
    state.run->advance_to_end();
    state.hosts_are_idle = state.run->finish();
  } catch (const Interrupted&) {
    result.ending = Ending::interrupted;
  } catch (const Error& error) {
    result.ending = Ending::failed;
    result.error = error.what();
    if (!options.keeps_partial_results) result.aggregates.clear();
  }
  return state.take_result();
}

template <class Step>
auto Simulation::or_end_run(const Step& step) {
  try {
    return step();
  } catch (...) {
    driven.reset();
    throw;
  }
}

bool Simulation::start(const Model& model, const RunOptions& options, Mistakes& mistakes) {
  driven.reset();
  driven = std::make_unique<State>(*this, model, options);
  if (!or_end_run([&] { return driven->start(mistakes); })) driven.reset();
  return has_run();
}

void Simulation::advance_to(Time time) {
  if (!or_end_run([&] { return driven->run->advance_to(time); })) throw Interrupted();
}

RunResult Simulation::finish() {
  driven->hosts_are_idle = or_end_run([&] { return driven->run->finish(); });
  return driven->take_result();
}

RunResult Simulation::snapshot(std::vector<std::string>& unable) {
  RunResult result{.clock = driven->model.clock, .ending = Ending::stop};
  unable = or_end_run([&] { return driven->run->snapshot(result); });
  return result;
}

void Simulation::discard_run() { driven.reset(); }

Time Simulation::now() const { return driven->run->now(); }

bool Simulation::running() const { return driven->run->running(); }

DriverPorts& Simulation::ports() { return driven->run->ports(); }

const std::vector<std::string>& Simulation::warnings() const { return driven->result.warnings; }

}  // namespace aggsim::coordinator
