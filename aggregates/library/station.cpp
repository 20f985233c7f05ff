#include <aggsim/sdk.hpp>
#include <algorithm>
#include <cmath>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {
namespace {

// Between events, nobody waits who could start, and no channel is blocked while a place is free.
class Station : public Aggregate {
  struct Job final : Visit {
    using Visit::Visit;
    void happen() override {
      auto& station = static_cast<Station&>(*owner);
      impatient ? station.abandon(*this) : station.finish(*this);
    }

    bool started = false;
    Duration work;  // What is left, as of its latest start.
  };

  Input<Entity> in{this, "in", &Station::arrive, {.about = "entities to serve"}};
  Input<Entity> freed{
      this, "freed", &Station::free_place, {.about = "each signal gives back one of `places`"}};
  Held<Real> capacity{this, "capacity", 0, &Station::resize, {.about = "changes the number of channels"}};
  Output<Entity> out{this, "out", {.about = "entities that were served", .expects_link = true}};
  Output<Entity> rejected_out{this, "rejected", {.about = "entities that found the queue full"}};
  Output<Entity> abandoned_out{this, "abandoned", {.about = "entities whose patience ran out"}};
  Output<Real> length_out{this, "length", {.about = "entities waiting, at each change"}};
  Output<Real> busy_out{this, "busy", {.about = "channels at work, at each change"}};
  Output<Real> inside_out{
      this, "inside", {.about = "entities waiting, in service or blocked, at each change"}};

  EntityParam<Duration> service{this, "service", "time to serve one entity, drawn on arrival"};
  Param<std::int64_t> channels{this, "channels", "entities served at once", "1"};
  Param<std::int64_t> queue{this, "queue", "waiting places; unlimited unless given", optional};
  Choice discipline = discipline_parameter(this, "who is served next");
  EntityParam<Duration> patience{this, "patience", "how long an entity will wait, drawn on arrival",
                                 optional};
  Param<bool> preempt{this, "preempt", "whether a higher priority interrupts a service", "false"};
  Param<std::int64_t> places{this, "places", "entities that may be downstream at once; see `freed`",
                             optional};

  Count arrived{this, "arrived", "entities that came"};
  Count served{this, "served", "entities that left by `out`"};
  Count rejected{this, "rejected", "entities that found the queue full"};
  Count abandoned{this, "abandoned", "entities whose patience ran out"};
  Tally wait{this, "wait", "time from arrival to the first start of service"};
  Tally stay{this, "stay", "time from arrival to leaving by `out`"};
  Level length{this, "length", "entities waiting"};
  Level busy{this, "busy", "channels at work"};
  Level blocked{this, "blocked", "channels that hold a finished entity for want of a place"};
  Level utilization{this, "utilization", "share of the channels that is at work"};

  Visits<Job> jobs;
  WaitingLine line;
  VisitHeap<goes_after> interruptible;  // Those in service, if `preempt` is on.
  VisitList finished;                   // Those that block their channels.
  std::int64_t open = 0;                // Channels that there should be; more may still be in use.
  std::int64_t working = 0;
  std::int64_t queue_limit = 0;
  std::int64_t place_limit = 0;
  std::int64_t downstream = 0;
  bool preemptive = false;
  bool ever_freed = false;

  void on_setup() override {
    sets_attributes(*this, {"wait"});
    open = Bounds{1}.read(channels);
    capacity.start_from(static_cast<Real>(open));
    queue_limit = Bounds{0}.read(queue);
    place_limit = Bounds{1}.read(places);
    line.follow(*this, discipline);
    preemptive = preempt();
    if (preemptive && line.discipline() != Discipline::priority) {
      preempt.refuse("works only by priority; add \"discipline: priority\"");
    }
  }

  void on_start() override { weigh_utilization(); }

  void on_end() override {
    line.warn_if_unranked(*this);
    if (!finished.empty() && !ever_freed)
      warn("it ended blocked, and no signal ever came to \"freed\" to give one of its \"places\" back");
  }

  void arrive(Entity entity) {
    arrived.add();
    Job& job = jobs.begin(this, std::move(entity));
    // Drawn even for one that is rejected, so that the size of the queue does not shift others' draws.
    job.work = service(job.entity);
    const std::optional<Duration> will_wait = draw_patience(patience, job.entity);
    job.started = false;
    line.rank(job, to_double(job.work.ns()));
    if (find_channel(job)) {
      start(job);
    } else if (std::ssize(line) < queue_limit) {
      line.join(job, will_wait);
    } else {
      rejected.add();
      rejected_out.send(jobs.end(job));
    }
    publish();
  }

  void finish(Job& job) {
    stop(job);
    downstream < place_limit ? leave(job) : finished.push_back(job);
    fill_channels();
    publish();
  }

  void abandon(Job& job) {
    line.remove(job);
    stamp_wait(job, *this);
    abandoned.add();
    abandoned_out.send(jobs.end(job));
    publish();
  }

  void free_place(const Entity&) {
    if (!places.given()) return warn("signals to \"freed\" were ignored, since \"places\" is not given");
    if (downstream == 0) return warn("signals to \"freed\" were ignored while all \"places\" were free");
    --downstream;
    ever_freed = true;
    if (finished.empty()) return;
    auto& job = static_cast<Job&>(finished.front());
    finished.erase(job);
    leave(job);
    fill_channels();
    publish();
  }

  void resize() {
    const Real wanted = capacity();
    if (wanted < 0 || wanted != std::floor(wanted)) {
      throw Error("\"capacity\" was sent " + Value(wanted).show() +
                  ", but must be a whole number of channels, 0 or more");
    }
    open = wanted < static_cast<Real>(unlimited) ? static_cast<std::int64_t>(wanted) : unlimited;
    fill_channels();
    publish();
    weigh_utilization();
  }

  std::int64_t in_use() const { return working + std::ssize(finished); }

  // Whether the job can start now. If need be, it makes room by interrupting another.
  bool find_channel(const Job& job) {
    if (in_use() < open) return true;
    if (interruptible.empty() || open == 0 || interruptible.top().rank <= job.rank) return false;
    interrupt(static_cast<Job&>(interruptible.top()));
    return true;
  }

  void fill_channels() {
    while (!line.empty()) {
      auto& job = static_cast<Job&>(line.next());
      if (!find_channel(job)) return;
      line.remove(job);
      start(job);
    }
  }

  void start(Job& job) {
    if (!std::exchange(job.started, true)) wait.add(stamp_wait(job, *this));
    ++working;
    if (preemptive) interruptible.push(job);
    job.after(job.work);
  }

  void stop(const Job& job) {
    --working;
    if (preemptive) interruptible.erase(job);
  }

  void interrupt(Job& job) {
    stop(job);
    job.work = job.due() - now();
    job.cancel();
    line.join(job, std::nullopt);
  }

  void leave(Job& job) {
    ++downstream;
    served.add();
    stay.add(now() - job.arrived);
    out.send(jobs.end(job));
  }

  // Ends each event and input. Until then the levels hold the counts from before it.
  void publish() {
    const Real was_inside = length() + busy() + blocked();
    const auto now_waiting = static_cast<Real>(std::ssize(line));
    const auto now_busy = static_cast<Real>(working);
    const auto now_blocked = static_cast<Real>(std::ssize(finished));
    const Real now_inside = now_waiting + now_busy + now_blocked;
    if (now_busy != busy() || now_blocked != blocked()) weigh_utilization();
    publish(now_waiting, length, length_out);
    publish(now_busy, busy, busy_out);
    blocked.set(now_blocked);
    if (now_inside != was_inside) inside_out.send(now_inside);
  }

  static void publish(Real value, Level& level, Output<Real>& output) {
    if (value == level()) return;
    level.set(value);
    output.send(value);
  }

  void weigh_utilization() {
    const auto present = static_cast<double>(std::max(open, in_use()));
    utilization.set(working > 0 ? static_cast<double>(working) / present : 0, present);
  }
};

}  // namespace

AggregateType station_type() { return type_of<Station>("station", "Serves entities from a queue."); }

}  // namespace aggsim::library
