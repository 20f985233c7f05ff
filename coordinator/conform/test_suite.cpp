#include "coordinator/conform/test_suite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/conform/capabilities.hpp"

namespace aggsim::coordinator::conform {
namespace {

// Finding the inputs that a type refuses takes a process for each.
constexpr std::uint32_t most_inputs_tried = 32;

class Examination {
 public:
  Examination(const v1::Hello::Type& examined, const ConformOptions& conform_options)
      : type(examined), options(conform_options) {}

  CheckResults run() {
    try {
      make_first_run();
    } catch (const CheckFailed& fault) {
      checks.fail(fault);
      return checks;
    } catch (const ReportedFailure& refusal) {
      throw NotTestable(fmt::format("it fails with no input at all: {}", refusal.what()));
    }
    if (first.signals.empty() && !fixture->ports.outputs.ports.empty())
      checks.note("it sent nothing, so the checks say little; try other parameters, or a later --until");
    for (const Check check : {Check::answers, Check::past, Check::horizon, Check::promise, Check::next})
      checks.pass(check);
    using enum TrialOptions::Windows;
    compare(Check::repeats, "in a second process", {});
    compare(Check::windows, "in windows of one tag", {.windows = single_tags});
    compare(Check::windows, "in uneven windows", {.windows = uneven});
    compare(Check::budgets, "with the least budget of output", {.small_byte_budget = true});
    compare(Check::budgets, "with the least budget of time", {.small_time_budget = true});
    attempt(Check::links, "with no output linked",
            [&](HostUnderTest& host) { run_trial(host, *fixture, {.linked = false}); });
    try_stop_links();
    try_reuse();
    try_capability(v1::STEPS, Check::steps, "with a fixed step", &check_fixed_step);
    try_capability(v1::GROUPS, Check::groups, "in a group of three", &check_group);
    try_goodbye();
    return checks;
  }

 private:
  bool offers(v1::Capability capability) const { return std::ranges::count(offered, capability) > 0; }

  void make_first_run() {
    {
      HostUnderTest host(options);
      fixture.emplace(host, type, options, checks);
      offered.assign(host.hello().capabilities().begin(), host.hello().capabilities().end());
    }
    try {
      run_plainly();
    } catch (const ReportedFailure&) {
      if (fixture->inputs.empty()) throw;
      leave_out_refused_inputs();
    }
  }

  void run_plainly() {
    HostUnderTest host(options);
    first = run_trial(host, *fixture, {});
  }

  // Made-up signals may make no sense to a type, as a release of what was never seized does not.
  void leave_out_refused_inputs() {
    const std::vector<TestInput> all = std::exchange(fixture->inputs, {});
    const std::vector<PortInfo>& ports = fixture->ports.inputs.ports;
    run_plainly();
    std::vector<bool> fed(ports.size());
    const auto feed = [&](std::uint32_t port, bool whether) {
      fed[port] = whether;
      fixture->inputs.clear();
      std::ranges::copy_if(all, std::back_inserter(fixture->inputs),
                           [&](const auto& one) { return fed[one.port]; });
    };
    std::string cause;
    for (std::uint32_t port = 0; port < std::min<std::size_t>(ports.size(), most_inputs_tried); ++port) {
      feed(port, true);
      try {
        run_plainly();
      } catch (const ReportedFailure& refusal) {
        feed(port, false);
        cause = fmt::format("it refuses made-up signals on {}: {}", quote(ports[port].name), refusal.what());
        checks.note(cause + ". That input gets none");
      }
    }
    if (fixture->inputs.empty())
      throw NotTestable(cause + ". Try --set, or --attribute if entities need one");
    if (ports.size() > most_inputs_tried)
      checks.note(fmt::format("only its first {} inputs were tried", most_inputs_tried));
  }

  // Passes `check` if `trial` throws nothing. `how` says what was special about it.
  void attempt(Check check, const std::string& how, const std::function<void(HostUnderTest&)>& trial) {
    // Each further trial would wait as long for the same answer.
    if (checks.failed(Check::answers)) return;
    try {
      HostUnderTest host(options);
      trial(host);
      checks.pass(check);
    } catch (const CheckFailed& fault) {
      checks.fail({fault.check, fmt::format("{} ({})", fault.what(), how)});
    } catch (const ReportedFailure& refusal) {
      checks.fail({check, fmt::format("failed {}, and not in the first run: {}", how, refusal.what())});
    } catch (const NotTestable&) {
      checks.skip(check, "the run took too long");
    }
  }

  void expect_same(Check check, const TrialResult& record, const TrialResult& expected) {
    if (checks.failed(Check::repeats)) return checks.skip(check, "no two of its runs are alike");
    if (const std::string what = difference(record, expected); !what.empty()) throw CheckFailed(check, what);
  }

  void compare(Check check, const std::string& how, const TrialOptions& trial_options) {
    attempt(check, how, [&](HostUnderTest& host) {
      expect_same(check, run_trial(host, *fixture, trial_options), first);
    });
  }

  void try_stop_links() {
    if (!offers(v1::STOP_LINKS)) return checks.skip(Check::stops, "it does not offer STOP_LINKS");
    if (first.signals.empty()) return checks.skip(Check::stops, "it sent nothing");
    attempt(Check::stops, "with a stop link on each output", [&](HostUnderTest& host) {
      const TrialResult stopped =
          run_trial(host, *fixture, {.stop_delay = Duration::from_ns(options.until.ns() / 20)});
      TrialResult expected{first.signals, stopped.statistics, stopped.counts};
      std::erase_if(expected.signals,
                    [&](const TrialResult::Sent& sent) { return sent.tag.time() > stopped.end; });
      expect_same(Check::stops, stopped, expected);
    });
  }

  // A Setup after Ready, as after `aggsim check`, and one after Results, as for the next replication.
  void try_reuse() {
    if (!offers(v1::REUSE)) return checks.skip(Check::reuse, "it does not offer REUSE");
    if (first.retire) return checks.skip(Check::reuse, "it asks for a new process after each run");
    attempt(Check::reuse, "after another run in the same process", [&](HostUnderTest& host) {
      host.ask(fixture->setup, v1::Envelope::kReady);
      try {
        if (run_trial(host, *fixture, {.replication = 1}).retire)
          return checks.skip(Check::reuse, "it asked for a new process");
      } catch (const ReportedFailure&) {
        return checks.skip(Check::reuse, "it failed in another replication");
      }
      expect_same(Check::reuse, run_trial(host, *fixture, {}), first);
    });
  }

  // Whatever rule it breaks here, it keeps without the capability, so that is the check which fails.
  void try_capability(v1::Capability capability, Check check, const std::string& how,
                      void (*trials)(const Fixture&, const TrialRunner&)) {
    if (!offers(capability))
      return checks.skip(check, "it does not offer " + v1::Capability_Name(capability));
    if (checks.failed()) return checks.skip(check, "another check has failed");
    std::optional<HostUnderTest> host;
    const auto run = [&](const TrialOptions& trial_options) {
      if (!host) host.emplace(options);
      TrialResult result = run_trial(*host, *fixture, trial_options);
      if (result.retire || !offers(v1::REUSE)) host.reset();
      return result;
    };
    try {
      trials(*fixture, run);
      checks.pass(check);
    } catch (const CheckFailed& fault) {
      checks.fail({check, fmt::format("{} ({})", fault.what(), how)});
    } catch (const RefusedSetup& mistake) {
      checks.skip(check, fmt::format("it cannot be set up {}: {}", how, mistake.what()));
    } catch (const ReportedFailure& refusal) {
      checks.fail({check, fmt::format("failed {}, and not without: {}", how, refusal.what())});
    } catch (const NotTestable& untestable) {
      checks.skip(check, untestable.what());
    }
  }

  void try_goodbye() {
    attempt(Check::goodbye, "after Results", [&](HostUnderTest& host) {
      run_trial(host, *fixture, {});
      host.say_goodbye();
    });
    if (!checks.failed(Check::goodbye))
      attempt(Check::goodbye, "straight after Hello", &HostUnderTest::say_goodbye);
  }

  const v1::Hello::Type& type;
  const ConformOptions& options;
  CheckResults checks;
  std::optional<Fixture> fixture;
  TrialResult first;         // Of the plain trial, which the others must equal.
  std::vector<int> offered;  // Its capabilities.
};

}  // namespace

CheckResults run_test_suite(const v1::Hello::Type& type, const ConformOptions& options) {
  return Examination(type, options).run();
}

}  // namespace aggsim::coordinator::conform
