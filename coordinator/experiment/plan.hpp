#pragma once

#include <string_view>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/experiment/estimates.hpp"
#include "coordinator/model/load.hpp"

namespace aggsim::coordinator {

// What an experiment may not pass. docs/experiments.md states each.
namespace limits {
inline constexpr std::size_t scenarios = 10'000;
inline constexpr std::size_t swept_aggregates = 500'000;  // Over all the scenarios of a sweep.
inline constexpr std::uint64_t replications = 1'000'000;
inline constexpr std::size_t jobs = 256;
inline constexpr std::size_t failures = 100;  // After so many, a scenario is given up.
}  // namespace limits

// An experiment, as it is asked for.
struct Plan {
  std::string model_path;
  Overrides overrides;
  RunOptions options;
  std::vector<Sweep> sweeps;
  std::vector<Precision> precisions;
  std::uint64_t replications = 1;       // Of each scenario.
  std::uint64_t most_replications = 1;  // To which the precisions and --decide may raise them.
  std::size_t jobs = 1;
  std::string single_command;  // Runs the model once in a shell, with no sweep applied.
  Design design;
  bool decides = false;
};

// Reads "barbers=1,2,3" or "barbers=1..3". Throws Error, with the remedy.
Sweep parse_sweep(std::string_view typed);

// Reads "barber.wait=5%" or "barber.wait.p95=0.5". The figure stays a part of the statistic's name until
// the model's statistics are known. Throws Error, with the remedy.
Precision parse_precision(std::string_view typed);

// Throws Error if a parameter is given values twice, or the grid passes its limit.
void check_grid(const Plan& plan);

// The values of each point of the grid. The last sweep varies fastest; with no sweep there is one point.
std::vector<std::vector<std::string>> grid_points(const std::vector<Sweep>& sweeps);

// The parameters that vary, as ExperimentResult::sweeps has them.
std::vector<Sweep> varied_parameters(const Plan& plan);

// The command that runs one replication of a scenario alone, and the same with its trace.
std::string replication_command(const Plan& plan, const ScenarioResult& scenario, std::uint64_t replication);
std::string traced_replication_command(const Plan& plan, const ScenarioResult& scenario,
                                       std::uint64_t replication);

}  // namespace aggsim::coordinator
