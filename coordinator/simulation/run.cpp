#include "coordinator/simulation/run.hpp"

#include <algorithm>

#include "coordinator/binding/algebraic_loops.hpp"
#include "coordinator/simulation/collect_results.hpp"
#include "coordinator/simulation/suspects.hpp"

namespace aggsim::coordinator {

Run::Run(const Model& running, const Binding& bound, const RunOptions& run_options, HostSet& hosts,
         RunResult& target)
    : model(running),
      binding(bound),
      options(run_options),
      host_set(hosts),
      result(target),
      faults(model, binding.deployment, host_set),
      connected(connect_hosts(model, binding.deployment, binding.links, !options.trace_path.empty(),
                              is_recorded(), host_set)),
      log(model, connected, options, host_set.context().stop),
      sync(connected.wiring, model.clock, signal_sink()),
      loop(std::in_place, model, host_set, sync, log, options) {
  std::ranges::move(warn_of_algebraic_loops(model, binding.deployment, binding.links),
                    std::back_inserter(result.warnings));
  for (HostId host = 0; host < host_set.size(); ++host) {
    result.hosts.push_back({host_set.spec(host).name, host_set.machine(host)});
    if (host_set.hello(host).has_segment()) ++result.on_shared_memory;
  }
  if (options.monitor != nullptr) watched.emplace(model, binding, options, host_set, sync, *loop);
}

TraceSink Run::signal_sink() {
  if (!model.is_driven) return log.sink();
  driver.emplace(binding.links, connected, options.driver_bytes);
  return [this, write = log.sink()](const Signals& signals) {
    if (write) write(signals);
    driver->receive(signals);
  };
}

void Run::advance_to_end() { serve(); }

void Run::route_driver_signals() {
  Tag tag = sync.driver_tag();
  // Like an aggregate, the driver follows the model's fixed step (rule 6).
  if (model.step) tag = std::max(tag, Tag(model.step->at(model.step->first_from(tag.time()))));
  sync.take_from_driver(driver->take_unsent(tag));
}

bool Run::advance_to(Time time) {
  route_driver_signals();
  // The driver's signals come after all else at their time, which may itself reach into the last band.
  Tag next = std::max(Tag::start_of(Band::last, time), sync.driver_tag());
  do {
    sync.expect_driver_at(next);
    serve();
    next = sync.global();
  } while (!was_interrupted && !sync.over() && next < Tag::end_of(time));
  if (was_interrupted) {
    reached = std::clamp(std::min(sync.time_reached(), loop->paced_time()), reached, time);
  } else if (!sync.until() && sync.over() && driver->inputs().empty()) {
    // Nothing can happen any more, so it ends by rule 7.
    reached = std::max(reached, sync.end_time());
    has_ended = true;
  } else {
    reached = std::min(time, sync.until().value_or(time));
  }
  has_ended = has_ended || was_interrupted || reached == sync.until();
  driver->deliver_until(reached);
  log.flush(sync);
  return !was_interrupted;
}

std::vector<std::string> Run::snapshot(RunResult& target) {
  target.end = reached;
  try {
    return collect_snapshot(model, binding.deployment, host_set, target);
  } catch (const HostFault& fault) {
    throw Error(faults.describe(fault, &sync));
  }
}

void Run::serve() {
  try {
    was_interrupted = watched ? !watched->run() : !loop->run();
  } catch (const HostFault& fault) {
    fail(fault);
  }
}

bool Run::finish() {
  if (driver && !std::exchange(has_ended, true)) {
    route_driver_signals();
    result.finished_by_driver = true;
    sync.release_driver(reached);
    serve();
    driver->deliver_until(reached);
  }
  loop->account(result);
  if (watched) watched->account(result);
  note_ending();
  loop.reset();
  log.finish(!was_interrupted, result);
  try {
    if (collect_results(model, binding.deployment, binding.links, unavailable_hosts(), host_set, result))
      return true;
  } catch (const HostFault& fault) {
    result.suspects = suspects_of(fault, model, binding.deployment);
    if (watched) watched->mark_failure(fault);
    throw Error(faults.describe(fault, &sync) + faults.origin_line(fault));
  }
  result.ending = Ending::interrupted;
  return false;
}

void Run::note_ending() {
  result.end = was_interrupted ? std::min(sync.time_reached(), loop->paced_time()) : sync.end_time();
  if (driver) result.end = reached;
  if (was_interrupted) {
    result.ending = Ending::interrupted;
  } else if (sync.stopped()) {
    result.ending = Ending::stop;
  } else {
    result.ending = sync.until() ? Ending::until : Ending::idle;
    result.fell_idle = !sync.until() || (sync.global().is_never() && nothing_arrives_later());
  }
}

// A signal that would arrive after the end is dropped when it is sent.
bool Run::nothing_arrives_later() const {
  return std::ranges::all_of(
      model.links, [&](const LinkSpec& link) { return sync.latest_time() + link.delay <= sync.end_time(); });
}

std::vector<bool> Run::unavailable_hosts() const {
  std::vector<bool> hosts(host_set.size());
  for (HostId host = 0; host < host_set.size(); ++host)
    hosts[host] = sync.works(host) || sync.has_failed(host);
  return hosts;
}

// Keeps what the run had when a host failed.
void Run::fail(HostFault fault) {
  result.end = sync.time_reached();
  std::string message = faults.describe(fault, &sync);
  result.suspects = suspects_of(fault, model, binding.deployment);
  if (watched && !options.keeps_partial_results) watched->show_failure(fault);
  if (!options.keeps_partial_results) throw Error(message + faults.origin_line(fault));
  try {
    const std::chrono::milliseconds longest(is_recorded() ? 10'000 : 1'000);
    if (std::optional<HostFault> earlier = loop->catch_up(fault, longest)) {
      fault = std::move(*earlier);
      message = faults.describe(fault, &sync);
      result.suspects = suspects_of(fault, model, binding.deployment);
    }
    result.end =
        std::min(sync.traced_until().time(), std::max(sync.end_time(), fault.tag.value_or(Tag()).time()));
    log.finish(false, result);
    if (is_recorded()) result.warnings.push_back("the records end at " + model.clock.unit.show(result.end));
  } catch (const Error& error) {
    result.warnings.emplace_back(error.what());
  }
  loop->account(result);
  if (watched) watched->account(result);
  if (watched) watched->show_failure(fault);
  message += faults.origin_line(fault);
  collect_results(model, binding.deployment, binding.links, unavailable_hosts(), host_set, result,
                  fault.host);
  throw Error(message);
}

}  // namespace aggsim::coordinator
