#include "tools/cli/experiment.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "coordinator/experiment/design.hpp"
#include "coordinator/experiment/jobs.hpp"
#include "coordinator/experiment/json.hpp"
#include "coordinator/experiment/record_tables.hpp"
#include "coordinator/experiment/scenarios.hpp"
#include "coordinator/experiment/summary.hpp"
#include "coordinator/experiment/tables.hpp"
#include "coordinator/results/series.hpp"
#include "tools/cli/capture.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/cli/out.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

// With --precision or --decide. An interval from fewer replications is too often narrow by luck.
constexpr std::uint64_t usual_least = 10;
constexpr std::uint64_t usual_most = 1000;

void read_replications(const Arguments& arguments, Plan& plan) {
  const auto least = arguments.whole("replications", 1, limits::replications);
  const auto most = arguments.whole("max-replications", 2, limits::replications);
  if (plan.precisions.empty() && !plan.decides) {
    plan.replications = plan.most_replications = least.value_or(1);
    return;
  }
  plan.replications = least.value_or(std::min(usual_least, most.value_or(usual_least)));
  plan.most_replications = most.value_or(std::max(usual_most, plan.replications));
  if (plan.replications > plan.most_replications)
    throw UsageError("--replications is above --max-replications; lower the one or raise the other");
}

// It is not run, so it does no harm if a value that a scenario replaces is a mistake.
Model unswept_model(const Arguments& arguments, const Overrides& overrides) {
  Mistakes ignored;
  return load_model(model_path(arguments), overrides, ignored);
}

Design design_of(const Arguments& arguments, const Overrides& overrides) {
  const std::optional<std::string> path = arguments.text("scenarios");
  if (!path) return {};
  const Model model = unswept_model(arguments, overrides);
  // The model could not be read, which its check will say.
  if (model.parameter_names.empty() && model.aggregates.empty()) return {};
  try {
    return read_design(*path, model);
  } catch (const Error& error) {
    throw UsageError(std::string("--scenarios: ") + error.what());
  }
}

std::unique_ptr<Folder> folder_for(const Arguments& arguments, const Plan& plan,
                                   const ExperimentResult& result, InputFiles& inputs,
                                   coordinator::Simulation& simulation) {
  const Model unswept = unswept_model(arguments, plan.overrides);
  std::vector<const Model*> models;
  models.reserve(result.scenarios.size());
  for (const ScenarioResult& scenario : result.scenarios) models.push_back(&scenario.model);
  return open_folder(arguments, experiment_models(unswept, std::move(models), inputs), plan.options,
                     simulation);
}

int conclude_experiment(const Arguments& arguments, const Plan& plan, const ExperimentResult& result) {
  report_warnings(result.warnings);
  std::vector<const RunResult*> samples;
  for (const ScenarioResult& scenario : result.scenarios) {
    if (scenario.sample) samples.push_back(&*scenario.sample);
  }
  report_warnings(thinning_warnings(samples));
  const auto advise = [&](const ScenarioResult& scenario, const FailedReplication& failure) {
    return advise_on_capturing(arguments, replication_command(plan, scenario, failure.replication),
                               failure.suspects);
  };
  if (const std::string failures = describe_failures(result, advise); !failures.empty())
    console::say(failures);
  if (result.ending != ExperimentResult::Ending::interrupted)
    return result.ending == ExperimentResult::Ending::failed ? run_failed : done;
  if (!result.error.empty()) {
    console::say("aggsim: " + result.error);
    console::say(result.remedy);
    return run_failed;
  }
  console::say(arguments.has("out") ? "The finished replications are saved, and the same command resumes."
                                    : "With --out DIR, an interrupted experiment can be resumed.");
  return was_interrupted;
}

}  // namespace

std::vector<Option> experiment_options() {
  return {{"replications", "N", "Run N times on different random streams, and give 95% intervals"},
          {"sweep", "NAME=A,B,C", "Compare these values of a parameter; several sweeps make a grid", true},
          {"scenarios", "FILE.csv", "Compare the rows of this table, which has a column for each parameter"},
          {"precision", "STATISTIC=5%", "Add replications until its interval is within 5% either side", true},
          {"decide", "", "Add replications where the goal's answer is open, until it is settled"},
          {"max-replications", "N",
           fmt::format("The most that --precision or --decide may take (default {})", usual_most)}};
}

Option replication_option() { return {"replication", "K", "Run only the K-th replication, counted from 1"}; }

bool asks_for_experiment(const Arguments& arguments) {
  const bool adds_replications = arguments.has("precision") || arguments.has("decide");
  if (arguments.has("max-replications") && !adds_replications)
    throw UsageError(
        "--max-replications caps --precision and --decide; for a fixed number, use --replications");
  return adds_replications || arguments.has("replications") || arguments.has("sweep") ||
         arguments.has("scenarios");
}

Plan plan_of(const Arguments& arguments, Design design) {
  Plan plan{model_path(arguments), overrides_of(arguments)};
  plan.design = std::move(design);
  plan.decides = arguments.has("decide");
  try {
    for (const std::string& typed : arguments.all("sweep")) plan.sweeps.push_back(parse_sweep(typed));
    for (const std::string& typed : arguments.all("precision"))
      plan.precisions.push_back(parse_precision(typed));
    check_grid(plan);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  read_replications(arguments, plan);
  plan.single_command = command_with(arguments, join({model_options(), launch_options()}));
  return plan;
}

int run_experiment(const Arguments& arguments, const RunOptions& options, std::size_t jobs) {
  if (arguments.has("trace") || arguments.has("replication")) {
    throw UsageError(fmt::format(
        "--{} is for a single run; to trace one replication, give --replication K and --trace FILE without "
        "--replications, --sweep, --scenarios, --precision and --decide",
        arguments.has("trace") ? "trace" : "replication"));
  }
  const Overrides overrides = prepare_model(arguments, Purpose::run);
  Plan plan = plan_of(arguments, design_of(arguments, overrides));
  plan.overrides = overrides;
  plan.options = options;
  plan.jobs = jobs;
  plan.options.may_pin = options.may_pin && jobs == 1;
  coordinator::Simulation simulation(launch_options_of(arguments));
  ExperimentResult result{.sweeps = varied_parameters(plan), .design = plan.design};
  InputFiles inputs(engine_context(), true);
  inputs.protect(arguments.text("scenarios").value_or(""));
  try {
    result.scenarios = prepare_scenarios(plan, simulation, inputs);
  } catch (const WrongScenarios& wrong) {
    console::say(wrong.what());
    return wrong_input;
  }
  if (plan.decides && !result.scenarios.front().model.goal)
    throw UsageError("--decide needs a goal in the model, such as `goal: {minimise: desk.wait.mean}`");
  result.precisions = plan.precisions;
  result.command = command_with(arguments, join({model_options(), experiment_options()}));
  Mistakes mistakes;
  check_outputs(inputs, "", mistakes);
  if (!mistakes.empty()) return report_mistakes(mistakes);
  const std::unique_ptr<Folder> folder =
      arguments.has("out") ? folder_for(arguments, plan, result, inputs, simulation) : nullptr;
  run_jobs(plan, simulation, inputs, folder.get(), result);
  FinalSteps final_steps;
  if (folder && std::ranges::any_of(result.scenarios, &ScenarioResult::replications))
    final_steps.attempt([&] { write_records(result, *folder); });
  const auto save = [&] {
    folder->write(out_file::results, results_file(result, inputs, folder->runs()));
    write_tables_and_page(result, *folder);
  };
  std::string text = arguments.has("json") ? to_json(result) : summarise(result);
  if (arguments.has("embed"))
    text = with_embedded_texts(std::move(text), summarise(result), main_table(result));
  return final_steps.finish(folder.get(), save, text,
                            [&] { return conclude_experiment(arguments, plan, result); });
}

}  // namespace aggsim::cli
