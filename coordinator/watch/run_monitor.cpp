#include "coordinator/watch/run_monitor.hpp"

#include <algorithm>
#include <utility>

namespace aggsim::coordinator {
namespace {

constexpr std::chrono::seconds time_in_focus{3};
constexpr std::size_t most_in_focus = 64;

// True if any is new.
template <class Key>
bool renew(std::map<Key, RunMonitor::Moment>& asked, const std::vector<Key>& keys, RunMonitor::Moment now) {
  bool has_new = false;
  for (const Key key : keys) has_new = asked.insert_or_assign(key, now).second || has_new;
  while (asked.size() > most_in_focus)
    asked.erase(std::ranges::min_element(asked, {}, [](const auto& entry) { return entry.second; }));
  return has_new;
}

template <class Key>
std::vector<Key> still_asked(std::map<Key, RunMonitor::Moment>& asked, RunMonitor::Moment now) {
  std::erase_if(asked, [&](const auto& entry) { return now - entry.second > time_in_focus; });
  std::vector<Key> keys;
  keys.reserve(asked.size());
  for (const auto& [key, moment] : asked) keys.push_back(key);
  return keys;
}

}  // namespace

RunMonitor::RunMonitor(bool paused, std::optional<double> speed, std::function<void()> on_start)
    : started(std::move(on_start)), status{.orders = {paused, speed}}, pause_wanted(paused) {}

void RunMonitor::announce() {
  ++status.version;
  for_watchers.notify_all();
}

template <class Change>
void RunMonitor::change_orders(const Change& change) {
  const std::lock_guard lock(guard);
  if (status.state == State::ended) return;
  change(status.orders);
  ++status.orders.number;
  pause_wanted = status.orders.paused;
  if (status.state != State::starting) status.state = status.orders.paused ? State::pausing : State::running;
  for_run.notify_one();
  announce();
}

void RunMonitor::pause() {
  change_orders([](Orders& orders) { orders = {true, orders.speed, {}, 0, orders.number}; });
}

void RunMonitor::resume() {
  change_orders([](Orders& orders) { orders = {false, orders.speed, {}, 0, orders.number}; });
}

void RunMonitor::set_speed(std::optional<double> speed) {
  change_orders([&](Orders& orders) { orders.speed = speed; });
}

void RunMonitor::step() {
  change_orders([](Orders& orders) {
    orders = {true, orders.speed, {}, orders.paused ? orders.steps + 1 : 0, orders.number};
  });
}

void RunMonitor::run_to(Time time) {
  change_orders([&](Orders& orders) { orders = {false, orders.speed, time, 0, orders.number}; });
}

RunMonitor::Status RunMonitor::look(const Focus& focus, std::uint64_t known,
                                    std::chrono::milliseconds longest) {
  std::unique_lock lock(guard);
  const Moment now = last_look.emplace(std::chrono::steady_clock::now());
  const bool has_new_aggregate = renew(aggregates, focus.aggregates, now);
  if (renew(entities, focus.entities, now) || has_new_aggregate) {
    has_new_focus = true;
    for_run.notify_one();
  }
  for_watchers.wait_for(lock, longest, [&] { return status.version > known; });
  if (status.state != State::ended)
    status.machine_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - first_moment).count();
  return status;
}

void RunMonitor::end(RunResult result) {
  const std::lock_guard lock(guard);
  status.state = State::ended;
  status.machine_seconds = result.machine_seconds;
  status.result = std::make_shared<const RunResult>(std::move(result));
  announce();
}

RunMonitor::Orders RunMonitor::take_orders(std::optional<Time> served) {
  const std::lock_guard lock(guard);
  Orders& orders = status.orders;
  if (orders.pause_at && served >= orders.pause_at) {
    orders = {true, orders.speed, {}, 0, orders.number + 1};
    pause_wanted = true;
  }
  const Orders taken = orders;
  if (orders.steps > 0) --orders.steps;
  return taken;
}

void RunMonitor::wait(const Orders& known, std::chrono::milliseconds longest) {
  std::unique_lock lock(guard);
  for_run.wait_for(lock, longest, [&] { return status.orders.number != known.number || has_new_focus; });
}

bool RunMonitor::is_looked_at() {
  const std::lock_guard lock(guard);
  return last_look && std::chrono::steady_clock::now() - *last_look < time_in_focus;
}

Focus RunMonitor::focus() {
  const std::lock_guard lock(guard);
  const Moment now = std::chrono::steady_clock::now();
  has_new_focus = false;
  return {still_asked(aggregates, now), still_asked(entities, now)};
}

bool RunMonitor::focus_has_grown() {
  const std::lock_guard lock(guard);
  return has_new_focus;
}

void RunMonitor::start(RunOutline outline, std::shared_ptr<const Frame> first) {
  {
    const std::lock_guard lock(guard);
    status.outline = std::make_shared<const RunOutline>(std::move(outline));
    status.frame = std::move(first);
    status.state = status.orders.paused ? State::paused : State::running;
    announce();
  }
  if (started) started();
}

void RunMonitor::show(std::shared_ptr<const Frame> frame) {
  const std::lock_guard lock(guard);
  status.frame.swap(frame);
  announce();
}

void RunMonitor::note_paused(const Orders& known) {
  const std::lock_guard lock(guard);
  if (status.orders.number != known.number || std::exchange(status.state, State::paused) == State::paused)
    return;
  announce();
}

void RunMonitor::note_delay(std::optional<Delay> delay) {
  const std::lock_guard lock(guard);
  if (status.delay == delay) return;
  status.delay = std::move(delay);
  announce();
}

void RunMonitor::note_failure(FailurePlace place) {
  const std::lock_guard lock(guard);
  status.failure = std::move(place);
}

}  // namespace aggsim::coordinator
