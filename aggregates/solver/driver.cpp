#include "aggregates/solver/driver.hpp"

#include <algorithm>

#include "aggregates/solver/system.hpp"

namespace aggsim::solver {

// Between calls, the system is either at the aggregate's last served time, or ahead at the next event or
// sample. An earlier input rolls it back to the saved state. This depends only on tags, never on where a
// window ended.
class Driver::Run {
 public:
  Run(Driver& its_driver, std::vector<Member*> members, std::vector<Solver::Link> links, Options given)
      : driver(its_driver),
        owner(*driver.owner),
        options(std::move(given)),
        system(std::move(members), std::move(links), owner.unit()),
        network(system.network),
        has_inputs(network.has_outside_inputs()) {
    samples.push_back({options.period});
    for (const Member* member : network.members) {
      const auto found =
          std::ranges::find(samples, member->period.value_or(options.period), &Samples::period);
      samples_of.push_back(static_cast<std::size_t>(found - samples.begin()));
      if (found == samples.end()) samples.push_back({member->period.value()});
    }
  }

  // Adds the member's name to an error.
  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      if (network.active == nullptr || &network.active->owner == &owner) throw;
      throw Error("in " + quote(network.active->owner.name()) + ", " + error.what());
    }
  }

  void start() {
    system.initialise(options.period);
    if (!has_inputs) return leave_initialisation();
    take_inputs();
  }

  void take_inputs() {
    if (!is_running && !options.update_clock) {
      system.solve_initial_values();
      send_changes();
    }
    if (!has_stopped && !driver.late.pending()) driver.late.at_end_of_instant();
  }

  void serve_wake() {
    reach_now();
    is_ahead = false;
    has_event = system.settle(false, !has_inputs) || has_event;
    send(true);
    // Looking ahead now would be wasted if an input follows, and a watch must not see only some of an
    // instant's inputs.
    if (has_inputs && system.has_events && !has_stopped) return driver.late.at_end_of_instant();
    plan();
  }

  void serve_late() {
    if (!is_running) return options.starts_last ? send_first_values() : leave_initialisation();
    const bool has_new_inputs = network.read_inputs();
    if (!has_new_inputs && driver.wake.pending()) return;
    if (is_ahead && owner.now() > settled_at && (network.steppers.empty() || options.tolerance))
      lookahead_limit =
          std::max(2 * (owner.now() - settled_at), Duration::from_ns(options.period.whole().ns() / 1000 + 1));
    reach_now();
    has_event = system.settle(has_new_inputs, true) || has_event;
    if (owner.now() == Time()) {
      follow_late_first_inputs();
    } else if (system.has_events) {
      send(false);
    }
    plan();
  }

  void end() {
    if (!is_running || failure) return;
    for (Member* member : network.members) network.use(*member).terminate();
  }

  void leave_initialisation() {
    system.solve_initial_values();
    system.leave_initialisation(options.period, options.tolerance, owner.clock().until);
    is_running = true;
    has_event = system.settle(false, true);
    for (Samples& one : samples) one.next = one.period.at(1);
    send_changes();
    plan();
  }

 private:
  struct Samples {
    Period period;
    Time next;
    bool is_due = false;
  };

  // Limits how often the initial outputs are sent again, so that a loop through two solvers ends.
  static constexpr int most_rounds = 100;

  void send_first_values() {
    if (!driver.last.pending()) driver.last.at_end_of_instant();
    try {
      system.solve_initial_values();
    } catch (const Unsolved&) {
      return;  // A later input may make it solvable. If not, leaving initialisation fails in the same way.
    }
    if (++late_rounds <= most_rounds) send_changes();
  }

  // At time 0: sends the outputs that have changed.
  void send_changes() {
    const std::vector<double>& values = network.state.values;
    for (Member* member : network.members) {
      if (has_event || !first_sent ||
          !same_values(member->y, first_sent->data() + network.slot_of(member->y), member->values().size()))
        send_of(*member);
    }
    first_sent = values;
    has_event = false;
  }

  void follow_late_first_inputs() {
    if (++late_rounds <= most_rounds || has_event) send_changes();
    const bool has_fmu =
        !network.steppers.empty() || std::ranges::any_of(network.members, &Member::completes_steps);
    if (has_fmu || system.has_events) {
      owner.warn(
          "an input changed at time 0 after the equations had started, since a solver or FMU upstream "
          "sends only then; they started with the earlier value, so put both in one solver");
    }
  }

  void send_of(Member& member) {
    if (options.update_clock) options.update_clock(member.owner);
    network.use(member).send();
    has_stopped = has_stopped || member.has_stopped();
  }

  void send(bool with_samples) {
    const Time now = owner.now();
    bool any = false;
    for (Samples& one : samples) {
      one.is_due = with_samples && one.next <= now;
      any = any || one.is_due;
      // This skips the samples that a longer fixed step has passed.
      if (one.is_due) one.next = one.period.at(one.period.first_from(now + Duration::from_ns(1)));
    }
    const bool all = std::exchange(has_event, false) ||
                     (with_samples && options.sends_at_end && now == owner.clock().until);
    for (std::size_t at = 0; (all || any) && at < samples_of.size(); ++at) {
      if (all || samples[samples_of[at]].is_due) send_of(*network.members[at]);
    }
  }

  void reach_now() {
    const Time now = owner.now();
    if (failure && now >= failed_at) {
      network.active = failed_in;
      std::rethrow_exception(failure);
    }
    if (is_ahead && (failure || system.time() > now)) {
      network.restore(Saved::present);
      network.integration = network.coupling = {};
      network.iterations = 0;
      failure = nullptr;
    }
    // Under a fixed step, or by rounding after a restore, there may be events on the way.
    for (bool is_settled = system.time() == settled_at; system.time() < now; is_settled = false) {
      if (!is_settled) has_event = system.settle(false, true) || has_event;
      system.advance(std::min(now, system.next_event().value_or(now)));
    }
    is_ahead = false;
    settled_at = now;
    report_work();
  }

  void report_work() {
    const Counts& counts = network.steppers.empty() ? network.integration : network.coupling;
    if (options.report) options.report({counts.steps, counts.rejected, network.iterations, counts.error});
    network.integration = network.coupling = {};
    network.iterations = 0;
  }

  void plan() {
    const Time now = owner.now();
    driver.wake.cancel();
    if (has_stopped || now == owner.clock().until)
      return owner.quiet_until(has_inputs && !has_stopped ? Tag() : Tag::never());
    Time next = std::ranges::min_element(samples, {}, &Samples::next)->next;
    next = std::min({next, system.next_event().value_or(next), owner.clock().until.value_or(next)});
    if (system.looks_ahead) next = look_ahead(next);
    driver.wake.at(next);
    if (!has_inputs || (!system.has_events && now > Time()))
      owner.quiet_until(next == now ? owner.tag() : Tag(next));
  }

  // Integrates ahead of the clock. Returns the time of the next event, or of a failure, which is raised only
  // when the clock reaches it.
  Time look_ahead(Time limit) {
    // Where inputs come often, most of a whole period's work would be rolled back at each one.
    if (lookahead_limit) {
      limit = std::min(limit, owner.now() + *lookahead_limit);
      lookahead_limit =
          *lookahead_limit < options.period.whole() ? std::optional(2 * *lookahead_limit) : std::nullopt;
    }
    if (has_inputs) network.save(Saved::present);
    is_ahead = true;
    try {
      system.advance(limit);
      return system.time();
    } catch (const Error&) {
      failure = std::current_exception();
      failed_in = network.active;
      return failed_at = std::clamp(system.reached(), owner.now() + Duration::from_ns(1), limit);
    }
  }

  Driver& driver;
  Aggregate& owner;
  Options options;
  System system;
  Network& network;
  const bool has_inputs;
  std::vector<Samples> samples;         // For each different period.
  std::vector<std::size_t> samples_of;  // For each member.
  std::optional<std::vector<double>> first_sent;
  int late_rounds = 0;
  bool is_running = false;
  bool has_event = false;  // An event's outputs have not been sent yet.
  bool has_stopped = false;
  Time settled_at;
  bool is_ahead = false;
  std::optional<Duration> lookahead_limit;  // How far to look ahead, if less than a period.
  std::exception_ptr failure;
  const Member* failed_in = nullptr;
  Time failed_at;
};

Driver::Driver(Aggregate* aggregate, Band band)
    : owner(aggregate),
      wake(aggregate, "advance", [this] { run->guarded([this] { run->serve_wake(); }); }),
      late(
          aggregate, "settle", [this] { run->guarded([this] { run->serve_late(); }); }, band),
      last(
          aggregate, "start", [this] { run->guarded([this] { run->leave_initialisation(); }); }, Band::last) {
}

Driver::~Driver() = default;

void Driver::start(std::vector<Member*> members, std::vector<Solver::Link> links, Options options) {
  run = std::make_unique<Run>(*this, std::move(members), std::move(links), std::move(options));
  run->guarded([this] { run->start(); });
}

void Driver::take_inputs() {
  run->guarded([this] { run->take_inputs(); });
}

void Driver::end() {
  run->guarded([this] { run->end(); });
}

}  // namespace aggsim::solver
