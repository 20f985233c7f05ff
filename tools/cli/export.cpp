#include "tools/export/export.hpp"

#include <unistd.h>

#include <filesystem>

#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/export/server.hpp"

namespace aggsim::cli {
namespace {

fmu_export::Request export_request_of(const Arguments& arguments) {
  namespace fs = std::filesystem;
  fmu_export::Request request{.model_path = model_path(arguments),
                              .further_files = arguments.all("include"),
                              .fmu_path = arguments.text("fmu").value_or(""),
                              .version = static_cast<int>(arguments.whole("fmi", 2, 3).value_or(3))};
  if (request.fmu_path.empty()) throw UsageError("name the file to write, as in --fmu plant.fmu");
  std::error_code missing;
  if (fs::is_directory(request.fmu_path, missing) ||
      !fs::is_directory(fs::absolute(request.fmu_path).parent_path(), missing))
    throw UsageError("--fmu cannot write " + quote(request.fmu_path) +
                     "; name a file in a folder that exists");
  for (const std::string& path : request.further_files) {
    if (!fs::exists(path, missing))
      throw UsageError("--include names " + quote(path) + ", which does not exist");
  }
  const coordinator::Overrides overrides = overrides_of(arguments);
  grouping_of(arguments);
  request.options = {.seed = overrides.seed,
                     .until = overrides.until,
                     .step = overrides.step,
                     .group = arguments.text("group").value_or(""),
                     .stop = engine_context().stop};
  for (const auto& [name, value] : overrides.parameters) request.options.set[name] = value;
  return request;
}

int export_model(const Arguments& arguments) {
  try {
    print(export_fmu(export_request_of(arguments), engine_context()));
    return done;
  } catch (const aggsim::Simulation::ModelError& mistakes) {
    console::say(mistakes.what());
    return wrong_input;
  }
}

int serve_exported_model(const Arguments& arguments) {
  if (arguments.rest().size() != 1)
    throw UsageError("only an exported FMU starts this command; to make one, see aggsim export --help");
  fmu_export::serve_fmu(arguments.rest().front(), STDIN_FILENO, engine_context());
  return done;
}

}  // namespace

Command export_command() {
  return {"export", "MODEL --fmu FILE", "Make a co-simulation FMU of a model, with its files inside.",
          join({{{"fmu", "FILE", "The file to write"},
                 {"fmi", "2|3", "The version of FMI (default 3)"},
                 {"include", "PATH", "Pack this file or folder too; may be repeated", true}},
                model_options()}),
          &export_model};
}

Command serve_fmu_command() {
  return {"serve-fmu",
          "-- FOLDER",
          "Run the model of an exported FMU, which starts this itself.",
          {},
          &serve_exported_model};
}

}  // namespace aggsim::cli
