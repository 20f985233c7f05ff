#include "coordinator/conform/examination.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/conform/trial.hpp"

namespace aggsim::coordinator::conform {
namespace {

// Finding the inputs that a type refuses takes a process for each.
constexpr std::uint32_t most_inputs_tried = 32;

class Examination {
 public:
  Examination(const v1::Hello::Type& examined, const ConformOptions& conform_options)
      : type(examined), options(conform_options) {}

  Verdict run() {
    try {
      make_first_run();
    } catch (const Fault& fault) {
      verdict.fail(fault);
      return verdict;
    } catch (const Refusal& refusal) {
      throw Obstacle(fmt::format("it fails with no input at all: {}", refusal.what()));
    }
    if (first.signals.empty() && !scene->ports.outputs.ports.empty())
      verdict.note("it sent nothing, so the checks say little; try other parameters, or a later --until");
    for (const Check check : {Check::answers, Check::past, Check::horizon, Check::promise, Check::next})
      verdict.pass(check);
    using enum Manner::Windows;
    compare(Check::repeats, "in a second process", {});
    compare(Check::windows, "in windows of one tag", {.windows = single_tags});
    compare(Check::windows, "in uneven windows", {.windows = uneven});
    compare(Check::budgets, "with the least budget of output", {.scant_bytes = true});
    compare(Check::budgets, "with the least budget of time", {.scant_time = true});
    attempt(Check::links, "with no output linked",
            [&](Subject& subject) { run_trial(subject, *scene, {.linked = false}); });
    try_stop_links();
    try_reuse();
    try_goodbye();
    return verdict;
  }

 private:
  void make_first_run() {
    {
      Subject subject(options);
      scene.emplace(subject, type, options, verdict);
      can_stop = subject.can(v1::STOP_LINKS);
      can_reuse = subject.can(v1::REUSE);
    }
    try {
      run_plainly();
    } catch (const Refusal&) {
      if (scene->inputs.empty()) throw;
      leave_out_refused_inputs();
    }
  }

  void run_plainly() {
    Subject subject(options);
    first = run_trial(subject, *scene, {});
  }

  // Made-up signals may make no sense to a type, as a release of what was never seized does not.
  void leave_out_refused_inputs() {
    const std::vector<MadeUpInput> all = std::exchange(scene->inputs, {});
    const std::vector<PortInfo>& ports = scene->ports.inputs.ports;
    run_plainly();
    std::vector<bool> fed(ports.size());
    const auto feed = [&](std::uint32_t port, bool whether) {
      fed[port] = whether;
      scene->inputs.clear();
      std::ranges::copy_if(all, std::back_inserter(scene->inputs),
                           [&](const auto& one) { return fed[one.port]; });
    };
    std::string cause;
    for (std::uint32_t port = 0; port < std::min<std::size_t>(ports.size(), most_inputs_tried); ++port) {
      feed(port, true);
      try {
        run_plainly();
      } catch (const Refusal& refusal) {
        feed(port, false);
        cause = fmt::format("it refuses made-up signals on {}: {}", quote(ports[port].name), refusal.what());
        verdict.note(cause + ". That input gets none");
      }
    }
    if (scene->inputs.empty()) throw Obstacle(cause + ". Try --set, or --attribute if entities need one");
    if (ports.size() > most_inputs_tried)
      verdict.note(fmt::format("only its first {} inputs were tried", most_inputs_tried));
  }

  // Passes `check` if `trial` throws nothing. `how` says what was special about it.
  void attempt(Check check, const std::string& how, const std::function<void(Subject&)>& trial) {
    // Each further trial would wait as long for the same answer.
    if (verdict.failed(Check::answers)) return;
    try {
      Subject subject(options);
      trial(subject);
      verdict.pass(check);
    } catch (const Fault& fault) {
      verdict.fail({fault.check, fmt::format("{} ({})", fault.what(), how)});
    } catch (const Refusal& refusal) {
      verdict.fail({check, fmt::format("failed {}, and not in the first run: {}", how, refusal.what())});
    } catch (const Obstacle&) {
      verdict.skip(check, "the run took too long");
    }
  }

  void expect_same(Check check, const Record& record, const Record& expected) {
    if (verdict.failed(Check::repeats)) return verdict.skip(check, "no two of its runs are alike");
    if (const std::string what = difference(record, expected); !what.empty()) throw Fault(check, what);
  }

  void compare(Check check, const std::string& how, const Manner& manner) {
    attempt(check, how,
            [&](Subject& subject) { expect_same(check, run_trial(subject, *scene, manner), first); });
  }

  void try_stop_links() {
    if (!can_stop) return verdict.skip(Check::stops, "it does not offer STOP_LINKS");
    if (first.signals.empty()) return verdict.skip(Check::stops, "it sent nothing");
    attempt(Check::stops, "with a stop link on each output", [&](Subject& subject) {
      const Record stopped =
          run_trial(subject, *scene, {.stop_delay = Duration::from_ns(options.until.ns() / 20)});
      Record expected{.signals = first.signals, .results = stopped.results};
      std::erase_if(expected.signals,
                    [&](const Record::Sent& sent) { return sent.tag.time() > stopped.end; });
      expect_same(Check::stops, stopped, expected);
    });
  }

  // A Setup after Ready, as after `aggsim check`, and one after Results, as for the next replication.
  void try_reuse() {
    if (!can_reuse) return verdict.skip(Check::reuse, "it does not offer REUSE");
    if (first.retire) return verdict.skip(Check::reuse, "it asks for a new process after each run");
    attempt(Check::reuse, "after another run in the same process", [&](Subject& subject) {
      subject.ask(scene->setup, v1::Envelope::kReady);
      try {
        if (run_trial(subject, *scene, {.replication = 1}).retire)
          return verdict.skip(Check::reuse, "it asked for a new process");
      } catch (const Refusal&) {
        return verdict.skip(Check::reuse, "it failed in another replication");
      }
      expect_same(Check::reuse, run_trial(subject, *scene, {}), first);
    });
  }

  void try_goodbye() {
    attempt(Check::goodbye, "after Results", [&](Subject& subject) {
      run_trial(subject, *scene, {});
      subject.say_goodbye();
    });
    if (!verdict.failed(Check::goodbye))
      attempt(Check::goodbye, "straight after Hello", &Subject::say_goodbye);
  }

  const v1::Hello::Type& type;
  const ConformOptions& options;
  Verdict verdict;
  std::optional<Scene> scene;
  Record first;  // Of the plain trial, which the others must equal.
  bool can_stop = false;
  bool can_reuse = false;
};

}  // namespace

Verdict examine(const v1::Hello::Type& type, const ConformOptions& options) {
  return Examination(type, options).run();
}

}  // namespace aggsim::coordinator::conform
