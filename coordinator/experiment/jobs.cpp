#include "coordinator/experiment/jobs.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "coordinator/experiment/detail.hpp"
#include "coordinator/experiment/ledger.hpp"
#include "coordinator/experiment/progress_bar.hpp"
#include "coordinator/launch/threads.hpp"
#include "coordinator/run/interrupt.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr int most_attempts = 5;

class Jobs {
 public:
  Jobs(const Plan& asked, InputFiles& files, SavedRuns* store, ExperimentResult& target)
      : plan(asked),
        inputs(files),
        saved(store),
        result(target),
        samples(store != nullptr ? sampled_scenarios(target.scenarios) : 0),
        ledger(asked, target, samples) {}

  void run(Session& first, const LaunchOptions& launch) {
    ProgressBar bar;
    {
      const std::uint64_t count = std::min(plan.jobs, plan.most_replications * result.scenarios.size());
      if (count > 1) {
        reserve_descriptors(most_hosts(), count);
        reserve_threads(count);
      }
      std::vector<std::jthread> threads;
      threads.emplace_back([&] { work(first); });
      while (threads.size() < count) {
        threads.emplace_back([&] {
          Session own(launch);
          work(own);
        });
      }
      watch(threads.size(), bar);
    }
    if (fault) std::rethrow_exception(fault);
    ledger.close();
    if (ledger.enough()) result.error.clear();
    result.machine_seconds = bar.seconds();
  }

 private:
  std::size_t most_hosts() const {
    std::size_t most = 0;
    Mistakes already_checked;
    for (const ScenarioResult& scenario : result.scenarios)
      most = std::max(most, place_aggregates(scenario.model, plan.options.grouping, already_checked).size());
    return most;
  }

  void watch(std::size_t count, ProgressBar& bar) {
    std::unique_lock lock(guard);
    while (!job_ended.wait_for(lock, tick, [&] { return ended == count; })) {
      bar.show(ledger.entered(), ledger.expected(), made, failed);
      if (saved == nullptr) continue;
      lock.unlock();
      saved->flush_now_and_then();
      lock.lock();
    }
  }

  void work(Session& session) {
    Progress::mute_this_thread();
    std::exception_ptr thrown;
    try {
      while (const std::optional<std::uint64_t> run = claim()) obtain(*run, session);
    } catch (const InputChanged& change) {
      const std::lock_guard lock(guard);
      result.error = fmt::format(
          "{}, so the experiment stopped; no run that may have read the change is counted or saved",
          change.what());
    } catch (...) {
      thrown = std::current_exception();
    }
    const std::lock_guard lock(guard);
    if (!fault) fault = thrown;
    ++ended;
    job_ended.notify_one();
  }

  std::optional<std::uint64_t> claim() {
    std::unique_lock lock(guard);
    while (!ledger.enough() && !interrupted() && !fault && result.error.empty()) {
      if (const std::optional<std::uint64_t> run = ledger.claim()) return run;
      run_entered.wait_for(lock, tick);
    }
    return std::nullopt;
  }

  void obtain(std::uint64_t run, Session& session) {
    const std::size_t scenario = run % result.scenarios.size();
    const std::uint64_t replication = run / result.scenarios.size();
    const Model& model = result.scenarios[scenario].model;
    const bool is_saved = saved != nullptr && saved->has(scenario, replication);
    RunResult outcome =
        is_saved ? saved->read(scenario, replication, model) : make_on_steady_inputs(run, session);
    // A host may die of the signal that interrupts, which is no fault of the replication.
    if (outcome.ending == Ending::interrupted || (outcome.ending == Ending::failed && interrupted())) return;
    if (saved != nullptr && !is_saved && outcome.ending != Ending::failed) saved->add(scenario, outcome);
    const std::lock_guard lock(guard);
    ++(is_saved ? result.resumed : made);
    if (outcome.ending == Ending::failed) ++failed;
    ledger.enter(run, std::move(outcome));
    run_entered.notify_all();
  }

  RunResult make_on_steady_inputs(std::uint64_t run, Session& session) const {
    const std::size_t scenario = run % result.scenarios.size();
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      const std::uint64_t generation = inputs.generation();
      RunResult outcome =
          make(result.scenarios[scenario].model, run / result.scenarios.size(), run < samples, session);
      if (inputs.review(scenario, generation)) return outcome;
    }
    throw InputChanged("a file that the model reads was written again and again");
  }

  RunResult make(const Model& model, std::uint64_t replication, bool is_sample, Session& session) const {
    RunOptions options =
        is_sample ? with_series(plan.options, model, samples) : with_trends(plan.options, model);
    options.replication = replication;
    Mistakes mistakes;
    if (std::optional<RunResult> outcome = session.run(model, options, mistakes)) return std::move(*outcome);
    // The check found none, so something that the model needs has changed since.
    return {.replication = replication, .error = fmt::format("{}", fmt::join(mistakes.lines(), "\n"))};
  }

  const Plan& plan;
  InputFiles& inputs;
  SavedRuns* saved;
  ExperimentResult& result;
  std::size_t samples;

  std::mutex guard;  // Of all that follows, and of what the ledger writes into the result.
  std::condition_variable run_entered;
  std::condition_variable job_ended;
  Ledger ledger;
  std::uint64_t made = 0;
  std::uint64_t failed = 0;
  std::size_t ended = 0;
  std::exception_ptr fault;
};

}  // namespace

void run_jobs(const Plan& plan, Session& session, const LaunchOptions& launch, InputFiles& inputs,
              SavedRuns* saved, ExperimentResult& result) {
  Jobs(plan, inputs, saved, result).run(session, launch);
}

}  // namespace aggsim::coordinator
