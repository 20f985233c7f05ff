// What the kernel does before and after the run: making aggregates, linking them, and ending.
#include <aggsim/solver.hpp>
#include <algorithm>

#include "aggregates/sdk/kernel/kernel.hpp"
#include "proto/core/entity_ids.hpp"
#include "proto/core/microstep_limit.hpp"

namespace aggsim::kernel {

Kernel::Kernel(const RunSettings& run_settings)
    : settings(run_settings),
      run{.end = settings.clock.until ? Tag::end_of(*settings.clock.until) : Tag::never()} {}

Findings Kernel::add(const AggregateType& type, Identity identity, const std::vector<Setting>& params) {
  Node& node = *all_nodes.emplace_back(std::make_unique<Node>(settings, type, std::move(identity)));
  node.index = static_cast<std::uint32_t>(all_nodes.size() - 1);
  Findings findings = node.set_up(params);
  for (InputPort* port : node.inputs) inputs.push_back({&node, port});
  for (OutputPort* port : node.outputs) outputs.push_back({&node, port});
  return findings;
}

std::vector<Node*> Kernel::join_solvers() {
  std::vector<Node*> solvers;
  for (const auto& node : all_nodes) {
    if (!node->solver_rank) continue;
    const auto solver = std::ranges::lower_bound(all_nodes, *node->solver_rank, {}, &Node::rank);
    if (solver == all_nodes.end() || (*solver)->rank != *node->solver_rank)
      throw Error("the solver of " + quote(node->name) + " is not in its process");
    node->served_by = solver->get();
    node->next_phase = Tag::never();
    if (!(*solver)->members)
      solvers.emplace_back(solver->get())->members = std::make_unique<std::vector<Node*>>();
    (*solver)->members->push_back(node.get());
  }
  for (Numbered<InputPort>& input : inputs) input.node = input.node->served_by;
  return solvers;
}

void Kernel::link_output(std::uint32_t output, bool reported, bool leaves,
                         std::optional<Duration> stop_delay) {
  if (output >= outputs.size()) throw Error("a link names an output that does not exist");
  const auto [node, port] = outputs[output];
  const bool reaches_out = leaves || stop_delay;
  port->fanout = &fanouts.emplace_back(
      Fanout{this, node, nullptr, nullptr, port, {}, output, reported || reaches_out, leaves, stop_delay});
  if (reaches_out && (boundary_nodes.empty() || boundary_nodes.back() != node->served_by))
    boundary_nodes.push_back(node->served_by);
}

void Kernel::record_output(std::uint32_t output) {
  link_output(output, true, false, std::nullopt);
  outputs[output].port->only_recorded = true;
}

void Kernel::link_inside(std::uint32_t output, std::uint32_t input, Duration delay, Conversion conversion) {
  if (output >= outputs.size() || !outputs[output].port->linked() || input >= inputs.size()) {
    throw Error("a link names a port that does not exist");
  }
  const OutputPort& from = *outputs[output].port;
  const auto [node, to] = inputs[input];
  to->is_linked = true;
  conversion.of_array = from.type().name == Conversion::array_type;
  from.fanout->targets.push_back(
      {delay, node, to, conversion, &from.type() == &to->type() && !conversion.changes()});
}

bool Kernel::couple(std::uint32_t output, std::uint32_t input, Conversion conversion) {
  if (output >= outputs.size() || input >= inputs.size())
    throw Error("a link names a port that does not exist");
  const auto [node, to] = inputs[input];
  to->is_linked = true;
  return dynamic_cast<Solver&>(*node->aggregate)
      .couple({outputs[output].port, to, conversion.scale, conversion.offset});
}

void Kernel::split_input(std::uint32_t input) {
  link_input(input);
  inputs.push_back({inputs[input].node, &inputs[input].port->add_link()});
}

void Kernel::link_input(std::uint32_t input) {
  if (input >= inputs.size()) throw Error("a link names an input that does not exist");
  inputs[input].port->is_linked = true;
}

void Kernel::track_in_flight(std::uint32_t output, Duration longest) {
  const OutputPort& port = *outputs.at(output).port;
  if (&port.type() == &Carrier<Entity>::type())
    port.fanout->in_flight = std::make_unique<InFlightEntities>(longest);
}

std::string Kernel::origin_of(std::uint64_t entity) const {
  const auto creator = std::ranges::find(all_nodes, entity_ids::rank_of(entity), &Node::rank);
  if (creator == all_nodes.end() || !(*creator)->place_of_entity) return "";
  try {
    return (*(*creator)->place_of_entity)(entity_ids::serial_of(entity));
  } catch (const std::exception&) {
    return "";  // Do not hide the failure that is being reported.
  }
}

void Kernel::prepare() {
  Digraph links(all_nodes.size());
  bool can_stop = false;
  for (Fanout& fanout : fanouts) {
    can_stop = can_stop || fanout.stop_delay;
    for (const Fanout::Target& target : fanout.targets)
      links[fanout.sender->served_by->index].push_back(target.node->index);
    std::ranges::stable_sort(fanout.targets, {},
                             [](const Fanout::Target& one) -> const auto& { return one.port->name().str(); });
    if (&fanout.port->type() == &Carrier<LoanGrant>::type()) {
      fanout.borrowers = std::make_unique<std::unordered_map<std::uint64_t, std::size_t>>();
      for (std::size_t place = 0; place < fanout.targets.size(); ++place)
        fanout.borrowers->emplace(fanout.targets[place].node->rank, place);
    }
    fanout.is_only_reported =
        fanout.reported && fanout.targets.empty() && !fanout.in_flight && !signal_history;
    if (fanout.targets.size() != 1 || fanout.reported || fanout.in_flight) continue;
    const Fanout::Target& only = fanout.targets.front();
    if (!only.same_representation || only.delay > Duration()) continue;
    if (!signal_history) fanout.only_node = only.node;
    fanout.only_port = only.port;
  }
  // A stop signal ends the run for every node at once, so no node may be ahead of its sender.
  stages.arrange(all_nodes, links, can_stop);
  slice = Slice(stages.size());
  settings.expressions.clear();
  running.woken.reserve(all_nodes.size());
}

void Kernel::finish(Time end) {
  for (Fanout& fanout : fanouts) {
    if (fanout.in_flight) fanout.in_flight->forget(end);
  }
  try {
    for (const auto& node : all_nodes) run.local_times.push_back(node->served_by->aggregate->now());
    for (const auto& node : all_nodes) {
      running.node = node.get();
      node->end(end);
    }
  } catch (...) {
    rethrow_as_run_error();
  }
}

void Kernel::inspect_at(Time time, const std::function<void(const Node&)>& read) {
  std::vector<Tag> clocks;
  clocks.reserve(all_nodes.size());
  for (const auto& node : all_nodes) clocks.push_back(node->clock());
  for (Fanout& fanout : fanouts) {
    if (fanout.in_flight) fanout.in_flight->forget(time);
  }
  // This may end the warm-up, as the node's next event would have.
  for (const auto& node : all_nodes) node->idle_until(time);
  for (const auto& node : all_nodes) read(*node);
  for (const auto& node : all_nodes) node->set_clock(clocks[node->index]);
}

SignalHistory& Kernel::watch(std::size_t remembered_moves) {
  if (signal_history) return *signal_history;
  // The fast paths do not look for a history.
  for (Fanout& fanout : fanouts) {
    fanout.only_node = nullptr;
    fanout.is_only_reported = false;
  }
  signal_history = std::make_unique<SignalHistory>(all_nodes, remembered_moves);
  return *signal_history;
}

std::vector<double> Kernel::machine_seconds() const {
  double sampled = 0;
  for (const auto& node : all_nodes) sampled += node->sampled_seconds;
  std::vector<double> shares;
  shares.reserve(all_nodes.size());
  for (const auto& node : all_nodes)
    shares.push_back(sampled > 0 ? run.busy_seconds * node->sampled_seconds / sampled : 0);
  return shares;
}

void Kernel::too_many_microsteps(Tag tag) const {
  std::vector<std::string> looping;
  for (const auto& node : all_nodes) {
    if (keeps_firing(node->aggregate->tag(), tag) || node->next() == tag) looping.push_back(node->name);
  }
  RunError error(describe_microstep_limit(settings.clock.max_microsteps, looping), "", tag);
  error.looping = std::move(looping);
  throw std::move(error);
}

void Kernel::rethrow_as_run_error() const {
  if (running.node != nullptr) running.node->has_thrown = true;
  try {
    throw;
  } catch (const RunError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw RunError("it ran out of memory", running.node->name, running.node->aggregate->tag());
  } catch (const std::exception& error) {
    RunError located(error.what(), running.node->name, running.node->aggregate->tag());
    if (running.node->failed_at == located.tag) located.entity = running.node->failed_entity;
    throw std::move(located);
  } catch (...) {
    throw RunError("it threw something that is not a std::exception", running.node->name,
                   running.node->aggregate->tag());
  }
}

}  // namespace aggsim::kernel
