#include "tools/cli/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/capture/entry_file.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/shell.hpp"
#include "coordinator/simulation/suspects.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/experiment.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;
namespace fs = std::filesystem;

std::optional<std::uint32_t> rank_of(const Model& model, const std::string& name) {
  const auto found = std::ranges::lower_bound(model.aggregates, name, {}, &AggregateSpec::name);
  if (found == model.aggregates.end() || found->name != name) return std::nullopt;
  return found - model.aggregates.begin();
}

[[noreturn]] void refuse_unknown_aggregate(const Model& model, const std::string& name) {
  std::vector<std::string> all;
  std::vector<std::string> inside;
  for (const AggregateSpec& aggregate : model.aggregates) {
    all.push_back(aggregate.name);
    if (aggregate.name.starts_with(name + ".") || aggregate.name.starts_with(name + "["))
      inside.push_back(aggregate.name);
  }
  throw UsageError("--capture: the model has no aggregate " + quote(name) +
                   (inside.empty() ? suggest(name, all) : "; choose from " + list_names(inside)));
}

// A path that begins with a dash would be read as an option.
std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string new_folder_name() {
  std::string name = "capture";
  std::error_code unknown;
  for (int number = 2; fs::exists(fs::symlink_status(name, unknown)); ++number)
    name = fmt::format("capture-{}", number);
  return name;
}

std::string capture_advice(const Arguments& arguments, const std::string& command,
                           const std::vector<std::string>& suspects, const std::string& folder) {
  // A program that calls the command has no shell to paste into.
  if (suspects.empty() || arguments.has("embed")) return "";
  std::string options;
  for (const std::string& name : suspects) options += " --capture " + shell_word(name);
  const char* purpose = suspects.size() > 1 ? "To capture those that may be the cause" : "To capture it";
  const char* input = model_path(arguments) == standard_input ? ", with the same standard input" : "";
  return fmt::format("\n  {}{}: {}{} --out {}", purpose, input, command, options, path_word(folder));
}

}  // namespace

Option capture_option() {
  return {"capture", "NAME",
          "With --out, keep all that this aggregate gets and sends, for replay; may be repeated", true};
}

void check_capture_option(const Arguments& arguments) {
  if (!arguments.has("capture")) return;
  if (asks_for_experiment(arguments)) {
    throw UsageError(
        "--capture is for a single run; to capture one replication, give --replication K without "
        "--replications, --sweep, --scenarios, --precision and --decide");
  }
  if (!arguments.has("out")) throw UsageError("--capture goes with --out DIR, where it writes NAME.capture");
}

std::string advise_on_capturing(const Arguments& arguments, const std::string& command,
                                const std::vector<std::string>& suspects) {
  return capture_advice(arguments, command, suspects, new_folder_name());
}

RunCaptures::RunCaptures(const Arguments& typed, const Model& running, const Mistakes& mistakes,
                         RunOptions& options)
    : arguments(typed), model(running) {
  if (!mistakes.empty()) return;
  for (const std::string& name : arguments.all("capture")) {
    const std::optional<std::uint32_t> rank = rank_of(model, name);
    if (!rank) refuse_unknown_aggregate(model, name);
    if (std::ranges::count(captured, *rank) > 0) continue;
    captured.push_back(*rank);
    if (const std::optional<std::uint32_t> solver = model.aggregates[*rank].solver) {
      console::say(
          fmt::format("note: {} is a member of the solver {}, so its capture holds that whole solver",
                      quote(name), quote(model.aggregates[*solver].name)));
    }
  }
  options.captured = captured;
}

std::optional<std::uint32_t> RunCaptures::capture_of(const std::string& name) const {
  const auto leader_of = [&](std::uint32_t rank) { return model.aggregates[rank].solver.value_or(rank); };
  const auto found = std::ranges::find(captured, leader_of(*rank_of(model, name)), leader_of);
  return found != captured.end() ? std::optional(*found) : std::nullopt;
}

void RunCaptures::check(const std::function<void()>& step) const {
  try {
    step();
  } catch (const SetupFailure& failure) {
    if (failure.suspects.empty() || !capture_of(failure.suspects.front()))
      throw Error(failure.what() + advice(failure.suspects));
  }
}

void RunCaptures::prepare(Folder& folder, const InputFiles& inputs, RunOptions& options) {
  if (captured.empty()) return;
  for (const std::uint32_t rank : captured) {
    const std::string name = capture::file_name_of(model, rank);
    const fs::path path = folder.path_of(name);
    if (inputs.includes(path))
      throw UsageError("--capture would replace " + quote(path.string()) +
                       ", which the model reads; name another folder");
    if (fs::exists(path) && !capture::may_be_capture(path) && !arguments.has("overwrite"))
      throw UsageError("--capture would replace " + quote(path.string()) +
                       ", which is no capture; move it, or add --overwrite");
    folder.claim_capture(name);
  }
  // The folder of a model that was translated from an SSP system is gone after the run.
  const fs::path file = model_path(arguments);
  const fs::path home = model.file->translation ? fs::canonical(fs::absolute(file).parent_path())
                                                : fs::path(model.file->folder);
  capturer =
      std::make_unique<capture::Capturer>(model, home / file.filename(), *arguments.text("out"), options);
}

void RunCaptures::finish(const RunResult& result, FinalSteps& final_steps) {
  if (!capturer) return;
  std::vector<std::string> faults;
  written = capturer->finish(result, faults);
  for (const std::string& fault : faults) final_steps.attempt([&] { throw Error(fault); });
}

std::string RunCaptures::advice(const std::vector<std::string>& suspects) const {
  if (suspects.empty()) return "";
  if (const std::optional<std::uint32_t> rank = capture_of(suspects.front())) {
    const std::string path = fs::path(*arguments.text("out")) / capture::file_name_of(model, *rank);
    if (std::ranges::count(written, path) == 0) return "";
    return fmt::format("\n  To replay it: aggsim replay {}{}", path_word(path),
                       model.aggregates[*rank].attach ? " -- COMMAND" : "");
  }
  // Those that are captured already stay out of their groups, so that each try leaves fewer suspects.
  const std::string command = command_with(
      arguments, join({model_options(), {replication_option()}, launch_options(), {capture_option()}}));
  const bool has_folder = arguments.has("out") && !arguments.has("overwrite");
  return capture_advice(arguments, command, suspects,
                        has_folder ? *arguments.text("out") : new_folder_name());
}

void RunCaptures::name_files() const {
  for (const std::string& path : written) console::say("The capture is " + printable(path));
}

}  // namespace aggsim::cli
