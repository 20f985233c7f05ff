#pragma once

#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/model/load.hpp"
#include "coordinator/model/placement.hpp"
#include "tools/cli/arguments.hpp"

// What the commands that take a model have in common.
namespace aggsim::cli {

// --set, --seed, --until, --step and --group.
std::vector<Option> model_options();
const std::string& model_path(const Arguments& arguments);
// The name and the value of each --set.
std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments);
coordinator::Overrides overrides_of(const Arguments& arguments);

// An SSP system has mistakes, so there is no model to load.
struct WrongSystem {
  coordinator::Mistakes mistakes;
};

enum class Purpose { inspect, run };
// overrides_of, and for an SSP system its translation, whose files last as long as a model that is loaded
// with them. Throws WrongSystem.
coordinator::Overrides prepare_model(const Arguments& arguments, Purpose purpose);

coordinator::Grouping grouping_of(const Arguments& arguments);

// How hosts are started.
std::vector<Option> launch_options();
coordinator::LaunchOptions launch_options_of(const Arguments& arguments);
coordinator::Transport transport_of(const Arguments& arguments);

// All of those lists, one after another.
std::vector<Option> join(std::initializer_list<std::vector<Option>> lists);

// Prints them, and gives the exit status for a wrong model.
int report_mistakes(const coordinator::Mistakes& mistakes);
void report_warnings(const std::vector<std::string>& warnings);

}  // namespace aggsim::cli
