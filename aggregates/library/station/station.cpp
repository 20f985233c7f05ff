// Moves jobs between a station's queue and its channels. Rosters, failures, crews and places are parts of
// their own.
#include <aggsim/any_case.hpp>
#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/capacity.hpp"
#include "aggregates/library/own_state.hpp"
#include "aggregates/library/station/failures.hpp"
#include "aggregates/library/station/levels.hpp"
#include "aggregates/library/station/places.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// Between events, nobody waits who could start, and no channel is blocked while a place is free.
class Station final : public Aggregate, OwnState {
 public:
  Station() : OwnState(this) {}

 private:
  struct OwnJob final : Job {
    using Job::Job;
    [[gnu::flatten]] void happen() override {
      auto& station = static_cast<Station&>(*owner);
      station.only_serves ? station.hand_over(*this) : station.end_stage(*this);
    }
  };

  StageCounts counts;
  std::int64_t open = 0;  // Channels that there should be; more may still be in use.
  std::int64_t queue_limit = 0;
  bool is_plain = true;      // Its work only starts and ends: no pre-emption, pause, failure, crew or set-up.
  bool only_serves = false;  // It is plain, with no patience, places or roster.
  bool preemptive = false;
  bool pauses = false;
  bool is_selective = false;  // It has a patience, `admit`, or another discipline than fifo.
  bool draws_at_start = false;
  bool keeps_previous = false;
  std::unique_ptr<Channels> channels;
  std::unique_ptr<Crew> crew;
  std::unique_ptr<Failures> failures;
  std::unique_ptr<Places> places;
  Capacity size;

  WaitingLine line;
  Visits<OwnJob> jobs;

  Input<Entity> in{this, "in", &Station::arrive, {.about = "entities to serve"}};
  Input<Entity> freed{
      this, "freed", &Station::free_place, {.about = "each signal gives back one of `places`"}};
  Held<Real> capacity{
      this, "capacity", 0, &Station::follow_capacity, {.about = "changes the number of channels"}};
  Output<Entity> out{this, "out", {.about = "entities that were served", .expects_link = true}};
  Output<Entity> rejected_out{
      this, "rejected", {.about = "entities that found the queue full, or were not admitted"}};
  Output<Entity> abandoned_out{this, "abandoned", {.about = "entities whose patience ran out"}};
  Count arrived{this, "arrived", "entities that came"};
  Count served{this, "served", "entities that left by `out`"};
  Count rejected{this, "rejected", "entities that found the queue full, or were not admitted"};
  Count abandoned{this, "abandoned", "entities whose patience ran out"};
  Tally wait{this, "wait", "time from arrival to the first start of service"};
  Tally stay{this, "stay", "time from arrival to leaving by `out`"};
  StationLevels levels{this};
  StationParameters given{this};
  CrewPort crew_port{this};
  VisitHeap<goes_after> interruptible;  // With `preempt`: those that ask for units or are at work.
  VisitList unstarted;                  // Those that ask for their first units.
  VisitList under_way;                  // With `pause`: the others of those, in order of starting.
  VisitList paused;                     // The next to go on is at the back.
  const Job* subject = nullptr;  // The job for which an expression is evaluated, unless it is just arriving.

  void on_setup() override {
    sets_attributes(*this, {"wait"});
    given.check(*this);
    size.read(this, given.channels, given.channels(), {.may_be_unlimited = true}, &Station::follow_roster);
    if (size.has_roster())
      refuse_if_linked(*this, capacity, given.channels,
                       "is a roster, so \"capacity\" cannot have a link; remove one");
    open = size.now();
    capacity.start_from(static_cast<Real>(open));
    queue_limit = Bounds{0}.read(given.queue);
    preemptive = given.preempt();
    pauses = given.pauses();
    draws_at_start = given.service_follows_state();
    is_selective =
        given.patience.given() || given.admit.given() || given.ranking.discipline() != Discipline::fifo;
    if (pauses) levels.add(this, Stage::paused, "paused", "channels whose work is paused off shift");
    if (given.setup.given()) levels.add(this, Stage::setting_up, "setup", "channels that are being set up");
    make_parts();
    line.follow(given.ranking.discipline(), crew != nullptr);
    is_plain = !preemptive && !pauses && !channels && !crew && !given.setup.given();
    only_serves = is_plain && !given.patience.given() && !places && !size.has_roster();
  }

  void make_parts() {
    if (given.needs.given() || given.setup_needs.given()) {
      crew = std::make_unique<Crew>(
          this, crew_port, given,
          Crew::Handlers{[this](Job& job) { receive_crew(job); }, [this](Job& job) { abandon(job); }});
    }
    keeps_previous = given.service.expression().uses_previous() || given.setup.expression().uses_previous() ||
                     (crew && crew->uses_previous());
    if (keeps_previous || given.failures.given()) channels = std::make_unique<Channels>();
    if (given.failures.has_value()) {
      failures = std::make_unique<Failures>(
          this, given.failures, *channels, crew_port,
          Failures::Handlers{[this](Job* job) { break_down(job); }, [this](Job* job) { recover(job); }});
      if (is_unlimited()) {
        given.failures.refuse("cannot go with unlimited \"channels\"; give their number");
      } else if (size.most() > Failures::most_channels && size.most() != unlimited) {
        given.failures.refuse("can go with at most 100,000 \"channels\"");
      }
    }
    if (!given.places.has_value()) return;
    places = std::make_unique<Places>(this, Bounds{0}.read(given.places));
    may_deadlock(*this);
    if (places->go_by_id()) {
      refuse_if_unlinked(
          *this, freed, given.places,
          "is 0, so each entity blocks its channel until it comes to \"freed\", which has no link");
    }
  }

  bool is_unlimited() const { return same_in_any_case(trim(given.channels().text), "unlimited"); }

  void on_start() override {
    size.start();
    if (failures) failures->cover(size.most());
    show_channels();
    if (crew_port.linked() && !crew && !(failures && failures->has_needs()))
      warn("\"crew\" has a link, but without \"needs\" nothing is ever asked for");
  }

  void on_end() override {
    given.ranking.warn_if_unranked(*this);
    if (places) places->warn_if_never_freed();
  }

  Counts own_counts() const override {
    const StageCounts others = subject != nullptr ? counts.without(*subject) : counts;
    return {others.waiting(), others.busy(), others.inside()};
  }
  bool has_previous() const override { return true; }
  const Entity* previous() const override {
    const std::optional<Entity>& before =
        subject->started ? subject->details->previous : channels->last_on(subject->channel);
    return before ? &*before : nullptr;
  }

  // The way of a job. Its two handlers are each compiled as one function, without what a plain station never
  // calls. That gains 6.8% of instructions.

  [[gnu::flatten]] void arrive(Entity&& entity) {
    arrived.add();
    Job& job = jobs.begin(this, std::move(entity));
    job.started = false;
    job.has_work = !draws_at_start;
    // Drawn even for one that is rejected, so that the size of the queue does not shift others' draws.
    if (job.has_work) job.work = given.service(job.entity);
    if (is_selective) {
      select(job);
    } else {
      place(job, true, std::nullopt);
    }
    levels.show(counts);
  }

  [[gnu::noinline]] void select(Job& job) {
    const std::optional<Duration> will_wait = draw_patience(given.patience, job.entity);
    given.ranking.rank(job, to_double(job.work.ns()));
    place(job, !given.admit.given() || given.admit(job.entity), will_wait);
  }

  void place(Job& job, bool is_admitted, const std::optional<Duration>& will_wait) {
    if (is_admitted && find_channel(job)) {
      if (will_wait && crew) job.start_patience(*will_wait);
      take_channel(job);
    } else if (is_admitted && counts[Stage::queued] < queue_limit) {
      enqueue(job);
      if (will_wait) job.start_patience(*will_wait);
    } else {
      rejected.add();
      rejected_out.send(discard(job));
    }
  }

  void enqueue(Job& job) {
    counts.move(job, Stage::queued);
    line.join(job);
  }

  // Whether the job can have a channel now. If need be, it makes room by interrupting another.
  bool find_channel(const Job& job) { return is_plain ? counts.in_use() < open : find_or_free_channel(job); }

  [[gnu::noinline]] bool find_or_free_channel(const Job& job) {
    if (counts.in_use() < open && (!channels || channels->has_free(open))) return true;
    if (interruptible.empty() || open == 0 || interruptible.top().rank <= job.rank) return false;
    send_back(static_cast<Job&>(interruptible.top()));
    return true;
  }

  void take_channel(Job& job) {
    if (!is_plain) return prepare(job);
    count_start(job);
    serve(job);
  }

  [[gnu::noinline]] void prepare(Job& job) {
    if (channels) channels->take(job);
    if (!job.started) {
      subject = &job;
      if (given.setup.given()) job.extra().setup = given.setup(job.entity);
      if (crew) crew->plan(job);
      subject = nullptr;
    }
    go_on(job);
  }

  // On its channel, from where it stands.
  [[gnu::noinline]] void go_on(Job& job) {
    if (preemptive) interruptible.push(job);
    const bool must_wait = crew && crew->ask(job);
    if (must_wait && !job.started) {
      unstarted.push_back(job);
    } else if (pauses) {
      under_way.push_back(job);
    }
    must_wait ? counts.move(job, Stage::asking) : start(job);
  }

  void receive_crew(Job& job) {
    if (!job.started) {
      unstarted.erase(job);
      if (pauses) under_way.push_back(job);
    }
    start(job);
    levels.show(counts);
  }

  void start(Job& job) {
    if (keeps_previous) {
      std::optional<Entity> before = std::exchange(channels->last_on(job.channel), job.entity);
      if (!job.started) job.extra().previous = std::move(before);
    }
    if (!job.started) count_start(job);
    if (failures) failures->work_starts(job.channel);
    if (!given.setup.given() || job.extra().setup == Duration()) return serve(job);
    counts.move(job, Stage::setting_up);
    job.after(job.extra().setup);
  }

  void count_start(Job& job) {
    job.started = true;
    job.stop_patience();
    wait.add_units(stamp_wait(job, *this));
  }

  [[gnu::noinline]] void end_setup(Job& job) {
    job.extra().setup = Duration();
    if (crew) crew->end_setup(job);
    serve(job);
    // Its set-up may have kept it from being paused at this instant.
    if (pauses) pause_excess();
    levels.show(counts);
  }

  void serve(Job& job) {
    counts.move(job, Stage::serving);
    if (!job.has_work) draw_work(job);
    job.after(job.work);
  }

  [[gnu::noinline]] void draw_work(Job& job) {
    subject = &job;
    job.work = given.service(job.entity);
    job.has_work = true;
    subject = nullptr;
  }

  // What `finish` comes to where a station only serves. It gains 2.3% of instructions.
  void hand_over(Job& job) {
    count_leaving(job);
    out.send(discard(job));
    if (counts[Stage::queued] > 0 && counts.in_use() < open) {
      auto& next = static_cast<Job&>(line.next());
      line.remove(next);
      count_start(next);
      serve(next);
    }
    levels.show(counts);
  }

  [[gnu::noinline, gnu::flatten]] void end_stage(Job& job) {
    if (job.impatient) return lose_patience(job);
    job.stage == Stage::serving ? finish(job) : end_setup(job);
  }

  void finish(Job& job) {
    if (!is_plain) stop(job);
    if (!places || places->take(job)) {
      count_leaving(job);
      out.send(vacate(job));
    } else {
      block(job);
    }
    fill_channels();
  }

  [[gnu::noinline]] void block(Job& job) {
    counts.move(job, Stage::blocked);
    if (!places->go_by_id()) return;
    count_leaving(job);
    out.send(std::move(job.entity));
  }

  void free_place(const Entity& entity) {
    if (!places) return warn("signals to \"freed\" were ignored, since \"places\" is not given");
    Job* job = places->free(entity.id());
    if (job == nullptr) return;
    if (places->go_by_id()) {
      vacate(*job);
    } else {
      count_leaving(*job);
      out.send(vacate(*job));
    }
    fill_channels();
  }

  void count_leaving(const Job& job) {
    served.add();
    stay.add(now() - job.arrived);
  }

  [[gnu::noinline]] void lose_patience(Job& job) { crew ? crew->expire(job) : abandon(job); }

  void abandon(Job& job) {
    if (job.stage == Stage::asking) send_back(job);
    line.remove(job);
    job.stop_patience();
    stamp_wait(job, *this);
    abandoned.add();
    abandoned_out.send(discard(job));
    fill_channels();
  }

  Entity vacate(Job& job) {
    if (channels) channels->vacate(job);
    return discard(job);
  }

  Entity discard(Job& job) {
    counts.move(job, Stage::none);
    return jobs.end(static_cast<OwnJob&>(job));
  }

  // Ends each event or input that may have made room.
  void fill_channels() {
    if (size.has_roster()) open = size.now();
    if (pauses) resume_paused();
    while (counts[Stage::queued] > 0 && (!is_plain || counts.in_use() < open)) {
      auto& job = static_cast<Job&>(line.next());
      if (!is_plain && !find_or_free_channel(job)) break;
      line.remove(job);
      take_channel(job);
    }
    levels.show(counts);
  }

  // Interruptions.

  // Undoes go_on.
  [[gnu::noinline]] void stop(Job& job) {
    if (preemptive) interruptible.erase(job);
    if (!job.started) {
      unstarted.erase(job);
    } else if (pauses) {
      under_way.erase(job);
    }
    if (crew) crew->give_back(job);
    if (failures && job.at_work()) failures->work_stops(job.channel);
  }

  void interrupt(Job& job) {
    stop(job);
    if (!job.at_work()) return;
    (job.stage == Stage::serving ? job.work : job.extra().setup) = std::max(job.due() - now(), Duration());
    job.cancel();
  }

  // From its channel to its old place in the queue.
  void send_back(Job& job) {
    interrupt(job);
    if (channels) channels->vacate(job);
    enqueue(job);
  }

  void pause(Job& job) {
    counts.move(job, Stage::paused);
    paused.push_back(job);
  }

  [[gnu::noinline]] void resume_paused() {
    while (!paused.empty() && std::ssize(under_way) + std::ssize(unstarted) < open) {
      auto& job = static_cast<Job&>(paused.back());
      paused.erase(job);
      go_on(job);
    }
  }

  // Work that ends at this instant is left to end.
  void pause_excess() {
    std::int64_t excess = std::ssize(under_way) + std::ssize(unstarted) - open;
    for (Visit* next = under_way.empty() ? nullptr : &under_way.back(); next != nullptr && excess > 0;
         --excess) {
      auto& job = static_cast<Job&>(*std::exchange(next, next->ahead));
      if (job.is_due()) continue;
      interrupt(job);
      pause(job);
    }
  }

  void follow_roster() {
    capacity.start_from(static_cast<Real>(size.now()));
    resize(size.now());
  }

  void follow_capacity() {
    const Real wanted = capacity();
    if (wanted < 0 || wanted != std::floor(wanted)) {
      throw Error("\"capacity\" was sent " + Value(wanted).show() +
                  ", but must be a whole number of channels, 0 or more");
    }
    resize(wanted < static_cast<Real>(unlimited) ? static_cast<std::int64_t>(wanted) : unlimited);
  }

  void resize(std::int64_t count) {
    open = count;
    if (failures) failures->cover(open);
    while (!unstarted.empty() && counts.in_use() > open) send_back(static_cast<Job&>(unstarted.back()));
    if (pauses) pause_excess();
    fill_channels();
    show_channels();
  }

  void show_channels() {
    levels.set_channels(open == unlimited && is_unlimited() ? std::nullopt : std::optional(open));
  }

  void break_down(Job* job) {
    if (job != nullptr && !job->started) {
      send_back(*job);
    } else if (job != nullptr && job->stage != Stage::blocked) {
      job->stage == Stage::paused ? paused.erase(*job) : interrupt(*job);
      counts.move(*job, Stage::broken);
    }
    fill_channels();
  }

  void recover(Job* job) {
    if (job != nullptr && job->stage == Stage::broken) pauses ? pause(*job) : go_on(*job);
    fill_channels();
  }

  void on_prefetch(const Occurrence* event, int depth) const override {
    if (event == nullptr) return prefetch_arrival(depth);
    if (typeid(*event) == typeid(OwnJob)) prefetch_leaving(static_cast<const Job&>(*event), depth);
  }

  void prefetch_arrival(int depth) const {
    const bool starts = counts.in_use() < open;
    if (depth == 0) {
      prefetch(&in);
      prefetch(&arrived);
      prefetch(&given.service);
      jobs.prefetch_spare();
      levels.prefetch_change(starts);
      starts ? prefetch(&wait) : line.prefetch_last();
    } else {
      given.service.prefetch_state();
      if (starts) wait.prefetch_room();
    }
  }

  void prefetch_leaving(const Job& job, int depth) const {
    const auto* next = counts[Stage::queued] > 0 ? &static_cast<const Job&>(line.next()) : nullptr;
    if (depth == 0) {
      prefetch(&out);
      prefetch(&served);
      prefetch(&stay);
      job.entity.prefetch_body();
      levels.prefetch_change(next == nullptr);
      if (next == nullptr) return;
      prefetch(&wait);
      prefetch(next);
    } else {
      out.prefetch_links();
      stay.prefetch_room();
      job.entity.prefetch_attributes();
      if (next == nullptr) return;
      wait.prefetch_room();
      next->entity.prefetch_body();
    }
  }

  void list_entities(Whereabouts& whereabouts) const override {
    const bool may_grow = capacity.has_source() && !whereabouts.idle();
    const std::int64_t most = may_grow ? unlimited : size.has_roster() ? size.most_from_now() : open;
    const Whereabouts::ResourceId channel =
        whereabouts.add_resource("channel", most, places && places->go_by_id());
    const Whereabouts::QueueId queue =
        whereabouts.add_queue({.needs = {{channel}}, .input = &in, .output = &out});
    if (given.queue.given() || given.admit.given())
      whereabouts.add_queue({.input = &in, .output = &rejected_out});
    if (given.patience.given()) whereabouts.add_queue({.input = &in, .output = &abandoned_out});
    jobs.each([&](const Job& job) {
      if (job.stage == Stage::queued || job.stage == Stage::paused) {
        job.impatient ? whereabouts.waiting(job.entity, job.arrived)
                      : whereabouts.waiting(job.entity, job.arrived, queue);
      } else if (job.stage != Stage::none && job.stage != Stage::blocked) {
        whereabouts.holding(channel, job.entity.id());
        if (job.stage == Stage::asking) whereabouts.borrowing(job.entity);
        if (job.at_work()) whereabouts.moving(job.entity);
      }
    });
    if (places) places->list(whereabouts, channel, out);
    if (failures) failures->list(whereabouts, channel, out);
  }
};

}  // namespace

AggregateType station_type() { return type_of<Station>("station", "Serves entities from a queue."); }

}  // namespace aggsim::library
