#include "coordinator/experiment/jobs.hpp"

#include "coordinator/binding/programs.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "coordinator/common/context.hpp"
#include "coordinator/experiment/detail.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/experiment/progress_bar.hpp"
#include "coordinator/experiment/replication_scheduler.hpp"
#include "coordinator/launch/threads.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::chrono::milliseconds tick{100};
constexpr int most_attempts = 5;

// A full disk ends the experiment, and is no fault of the replication.
struct NotSaved : Error {
  using Error::Error;
};

// With its records and profiles.
RunResult read_saved(ReplicationScheduler::Task task, const Model& model, std::size_t samples,
                     Folder& folder) {
  RunResult run = folder.runs().read(task.scenario, task.replication, model);
  if (task.scenario >= samples) return run;
  if (folder.records() != nullptr) folder.records()->read(task.scenario, run);
  // A single run has series, and no profiles.
  add_profiles(run, profile_parts(model, samples));
  return run;
}

class Jobs {
 public:
  Jobs(const Plan& asked, EngineContext engine, InputFiles& files, Folder* store, ExperimentResult& target)
      : plan(asked),
        context(std::move(engine)),
        inputs(files),
        folder(store),
        records(store != nullptr ? store->records() : nullptr),
        result(target),
        samples(store != nullptr ? sampled_scenarios(target.scenarios) : 0),
        scheduler(asked, target, samples) {}

  void run(Simulation& first) {
    first.prepare_for_jobs();
    const LaunchOptions launch = first.launch_options();
    ProgressBar bar(context, plan.decides);
    {
      const std::uint64_t count = std::min(plan.jobs, plan.most_replications * result.scenarios.size());
      if (count > 1) {
        const std::size_t hosts = most_hosts();
        reserve_descriptors(hosts, count, launch.transport == Transport::shared ? hosts : 0);
        reserve_threads(count);
      }
      std::vector<std::jthread> threads;
      threads.emplace_back([&] { work(first); });
      while (threads.size() < count) {
        threads.emplace_back([&] {
          Simulation own(launch);
          work(own);
        });
      }
      watch(threads.size(), bar);
    }
    if (fault) std::rethrow_exception(fault);
    scheduler.close();
    if (scheduler.enough()) result.error.clear();
    result.machine_seconds = bar.seconds();
  }

 private:
  struct Claim {
    std::uint64_t run;
    ReplicationScheduler::Task task;
  };

  std::size_t most_hosts() const {
    std::size_t most = 0;
    Mistakes already_checked;
    for (const ScenarioResult& scenario : result.scenarios)
      most =
          std::max(most, presumed_placement(scenario.model, plan.options.grouping, already_checked).size());
    return most;
  }

  void watch(std::size_t count, ProgressBar& bar) {
    std::unique_lock lock(guard);
    while (!job_ended.wait_for(lock, tick, [&] { return ended == count; })) {
      bar.show(scheduler.entered(), scheduler.expected(), made, failed);
      if (folder == nullptr) continue;
      lock.unlock();
      folder->runs().flush_now_and_then();
      lock.lock();
    }
  }

  void work(Simulation& simulation) {
    std::exception_ptr thrown;
    try {
      while (const std::optional<Claim> run = claim()) obtain(*run, simulation);
    } catch (const InputChanged& change) {
      const std::lock_guard lock(guard);
      result.error = fmt::format(
          "{}, so the experiment stopped; no run that may have read the change is counted or saved",
          change.what());
      result.remedy = "Run it again. If the model itself writes that file, delete the file first.";
    } catch (const NotSaved& full) {
      const std::lock_guard lock(guard);
      result.error = full.what();
      result.remedy = "The replications before it are saved. Make room, and the same command resumes.";
    } catch (...) {
      thrown = std::current_exception();
    }
    const std::lock_guard lock(guard);
    if (!fault) fault = thrown;
    ++ended;
    job_ended.notify_one();
  }

  std::optional<Claim> claim() {
    std::unique_lock lock(guard);
    while (!scheduler.enough() && !context.interrupted() && !fault && result.error.empty()) {
      if (const std::optional<std::uint64_t> run = scheduler.claim())
        return Claim{*run, scheduler.task_of(*run)};
      run_entered.wait_for(lock, tick);
    }
    return std::nullopt;
  }

  void obtain(const Claim& claim, Simulation& simulation) {
    const auto [scenario, replication] = claim.task;
    const Model& model = result.scenarios[scenario].model;
    const bool is_saved = folder != nullptr && folder->runs().has(scenario, replication) &&
                          (records == nullptr || records->has_rows(scenario, replication));
    std::vector<Chunks> chunks;
    RunResult outcome = is_saved ? read_saved(claim.task, model, samples, *folder)
                                 : make_on_steady_inputs(claim.task, simulation, chunks);
    // A host may die of the signal that interrupts, which is no fault of the replication.
    if (outcome.ending == Ending::interrupted || (outcome.ending == Ending::failed && context.interrupted()))
      return;
    if (folder != nullptr && !is_saved && outcome.ending != Ending::failed) {
      try {
        if (records != nullptr) records->add(scenario, outcome, chunks);
        folder->runs().add(scenario, outcome);
      } catch (const Error& error) {
        throw NotSaved(error.what());
      }
    }
    compute_outputs(model, outcome);
    const std::lock_guard lock(guard);
    ++(is_saved ? result.resumed : made);
    if (outcome.ending == Ending::failed) ++failed;
    scheduler.enter(claim.run, std::move(outcome));
    run_entered.notify_all();
  }

  RunResult make_on_steady_inputs(ReplicationScheduler::Task task, Simulation& simulation,
                                  std::vector<Chunks>& chunks) const {
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      const std::uint64_t generation = inputs.generation();
      RunResult outcome = make(task, simulation, chunks);
      if (inputs.review(task.scenario, generation)) return outcome;
    }
    throw InputChanged("a file that the model reads was written again and again");
  }

  RunOptions options_for(ReplicationScheduler::Task task) const {
    const Model& model = result.scenarios[task.scenario].model;
    if (task.scenario >= samples) return with_trends(plan.options, model);
    return task.replication == 0 ? with_series(plan.options, model, samples)
                                 : with_profiles(plan.options, model, samples);
  }

  RunResult make(ReplicationScheduler::Task task, Simulation& simulation, std::vector<Chunks>& chunks) const {
    const Model& model = result.scenarios[task.scenario].model;
    RunOptions options = options_for(task);
    options.replication = task.replication;
    chunks.assign(model.records.size(), {});
    std::string unwritten;
    if (records != nullptr) {
      options.on_rows = [&](std::size_t record, const RecordPart&, std::string_view rows) {
        try {
          chunks[record].push_back(records->add_rows(rows));
        } catch (const Error& error) {
          unwritten = error.what();
          throw;
        }
      };
    }
    Mistakes mistakes;
    std::optional<RunResult> outcome = simulation.run(model, options, mistakes);
    if (!unwritten.empty()) throw NotSaved(unwritten);
    // The check found none, so something that the model needs has changed since.
    if (!outcome)
      return {.replication = task.replication, .error = fmt::format("{}", fmt::join(mistakes.lines(), "\n"))};
    if (task.scenario < samples) add_profiles(*outcome, profile_parts(model, samples));
    if (task.replication > 0) drop_series(*outcome);
    return std::move(*outcome);
  }

  const Plan& plan;
  EngineContext context;
  InputFiles& inputs;
  Folder* folder;
  SavedRecords* records;
  ExperimentResult& result;
  std::size_t samples;

  std::mutex guard;  // Of all that follows, and of what the scheduler writes into the result.
  std::condition_variable run_entered;
  std::condition_variable job_ended;
  ReplicationScheduler scheduler;
  std::uint64_t made = 0;
  std::uint64_t failed = 0;
  std::size_t ended = 0;
  std::exception_ptr fault;
};

}  // namespace

void run_jobs(const Plan& plan, Simulation& simulation, InputFiles& inputs, Folder* folder,
              ExperimentResult& result) {
  Jobs(plan, simulation.context(), inputs, folder, result).run(simulation);
}

void replay_jobs(const Plan& plan, const EngineContext& context, Folder& folder, ExperimentResult& result) {
  std::vector<std::vector<FailedReplication>> failures;
  failures.reserve(result.scenarios.size());
  for (ScenarioResult& scenario : result.scenarios) failures.push_back(std::exchange(scenario.failures, {}));
  const std::size_t samples = sampled_scenarios(result.scenarios);
  ReplicationScheduler scheduler(plan, result, samples);
  while (const std::optional<std::uint64_t> run = scheduler.claim()) {
    context.throw_if_interrupted();
    const ReplicationScheduler::Task task = scheduler.task_of(*run);
    const Model& model = result.scenarios[task.scenario].model;
    const auto failure =
        std::ranges::find(failures[task.scenario], task.replication, &FailedReplication::replication);
    if (failure != failures[task.scenario].end()) {
      scheduler.enter(*run, {.replication = task.replication, .error = failure->error});
    } else if (folder.runs().has(task.scenario, task.replication)) {
      RunResult outcome = read_saved(task, model, samples, folder);
      compute_outputs(model, outcome);
      result.machine_seconds += outcome.machine_seconds;
      scheduler.enter(*run, std::move(outcome));
    }
  }
  scheduler.close();
}

}  // namespace aggsim::coordinator
