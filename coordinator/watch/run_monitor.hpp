#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "coordinator/watch/frame.hpp"

namespace aggsim::coordinator {

// Where one run meets the threads that watch and steer it. They leave orders and take frames, and the run
// never waits for them unless it is paused.
class RunMonitor {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  struct Orders {
    bool paused = false;
    std::optional<double> speed;  // Model seconds to a second of the wall clock; absent for full speed.
    std::optional<Time> pause_at;
    std::uint32_t steps = 0;   // Instants that a paused run is still to serve.
    std::uint64_t number = 0;  // It rises with each change.
  };
  enum class State { starting, running, pausing, paused, ended };
  struct Status {
    std::uint64_t version = 1;  // It rises with each change.
    State state = State::starting;
    Orders orders;
    double machine_seconds = 0;
    std::shared_ptr<const RunOutline> outline;  // Null until the hosts are set up.
    std::shared_ptr<const Frame> frame;         // Likewise.
    std::optional<Delay> delay;
    FailurePlace failure;
    std::shared_ptr<const RunResult> result;  // Once it has ended.
  };

  // The run calls `on_start` once its first frame is there.
  RunMonitor(bool paused, std::optional<double> speed, std::function<void()> on_start);

  // For those who watch.
  void pause();
  void resume();
  void set_speed(std::optional<double> speed);
  // Pauses or, if it is paused, serves the next time at which anything happens.
  void step();
  // Runs at full speed, and pauses once `time` has been served.
  void run_to(Time time);
  // Keeps `focus` in the frames of the next few seconds. Waits up to `longest` for a version after `known`.
  Status look(const Focus& focus = {}, std::uint64_t known = 0, std::chrono::milliseconds longest = {});
  // For the run's caller.
  void end(RunResult result);

  // For the run. `served` is absent at its start. This takes one of the steps.
  Orders take_orders(std::optional<Time> served);
  bool is_to_pause() const { return pause_wanted.load(std::memory_order_relaxed); }
  // Until the orders change, something else comes into focus, or `longest` has passed.
  void wait(const Orders& known, std::chrono::milliseconds longest);
  bool is_looked_at();
  Focus focus();
  bool focus_has_grown();
  void start(RunOutline outline, std::shared_ptr<const Frame> first);
  void show(std::shared_ptr<const Frame> frame);
  // The last frame shows the run as it stands under those orders.
  void note_paused(const Orders& known);
  void note_delay(std::optional<Delay> delay);
  void note_failure(FailurePlace place);

 private:
  template <class Change>
  void change_orders(const Change& change);
  void announce();

  std::function<void()> started;
  std::mutex guard;
  std::condition_variable for_run;
  std::condition_variable for_watchers;
  Status status;
  std::atomic<bool> pause_wanted;
  Moment first_moment = std::chrono::steady_clock::now();
  std::optional<Moment> last_look;
  // When each was last asked for.
  std::map<std::uint32_t, Moment> aggregates;
  std::map<std::uint64_t, Moment> entities;
  bool has_new_focus = false;
};

}  // namespace aggsim::coordinator
