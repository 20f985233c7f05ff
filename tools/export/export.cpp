#include "tools/export/export.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/engine/options.hpp"
#include "coordinator/experiment/identity.hpp"
#include "coordinator/launch/scratch.hpp"
#include "coordinator/simulation/simulation.hpp"
#include "tools/export/description.hpp"
#include "tools/export/model_files.hpp"
#include "tools/export/zip_writer.hpp"

namespace aggsim::fmu_export {
namespace {

namespace fs = std::filesystem;
using coordinator::Model;
using ModelError = Simulation::ModelError;

// What setting a model up shows.
struct Inspection {
  Model model;
  Paths files;
  std::vector<Variable> variables;
};

Inspection inspect(const std::string& path, const Simulation::Options& options,
                   const coordinator::EngineContext& context) {
  coordinator::Mistakes mistakes;
  Inspection found{coordinator::load_driven_model(path, nullptr, options, mistakes)};
  for (const coordinator::AggregateSpec& aggregate : found.model.aggregates) {
    if (aggregate.attach)
      mistakes.add(aggregate.place,
                   "an FMU cannot wait for " + quote(aggregate.name) + " to be attached; give it a command");
  }
  coordinator::InputFiles inputs(context, false);
  inputs.add_those_of(found.model);
  coordinator::RunOptions run_options = coordinator::run_options_for(options);
  run_options.on_files = [&](const std::set<std::string>& paths, coordinator::Mistakes&) {
    inputs.add_declared(paths, found.model);
  };
  coordinator::Simulation simulation({context});
  if (!simulation.start(found.model, run_options, mistakes)) coordinator::throw_mistakes(mistakes);
  found.files = files_read_by(found.model, inputs);
  found.variables = list_variables(found.model, simulation.ports());
  return found;
}

// Its inputs start at 0, whatever starting values the model has for those ports.
void warn_if_start_fails(const std::string& path, Simulation::Options options,
                         const std::vector<Variable>& variables, const coordinator::EngineContext& context) {
  for (const Variable& variable : variables) {
    if (variable.role == Variable::Role::input && variable.kind == Variable::Kind::real)
      options.inputs[variable.source] = 0.0;
  }
  struct Silent : Observer {
    void on_message(std::string_view) override {}
  };
  options.observer = std::make_shared<Silent>();
  options.install = fs::path(context.programs).parent_path();
  try {
    const Simulation started(path, options);
  } catch (const Simulation::RunError& error) {
    context.say(
        fmt::format("warning: the FMU fails at time 0, when its inputs are 0; the importer may have to set "
                    "their start values, or a file may need --include: {}",
                    error.what()));
  } catch (const Simulation::Interrupted&) {
    throw coordinator::Interrupted();
  }
}

// The files that a copy of the model still reads from their own places, since it names them by absolute
// paths.
Paths files_outside_copy(const Request& request, const Paths& files, const fs::path& top,
                         const coordinator::EngineContext& context) {
  const coordinator::Scratch scratch;
  const fs::path copy = fs::canonical(scratch.folder()) / "model";
  const auto copy_of = [&](const fs::path& file) { return copy / file.relative_path(); };
  for (const fs::path& file : files) {
    context.throw_if_interrupted();
    fs::create_directories(copy_of(file).parent_path());
    fs::copy_file(file, copy_of(file));
  }
  // So that --set cannot name a file from the current folder.
  const fs::path here = fs::current_path();
  fs::current_path(copy_of(top).parent_path());
  try {
    Inspection found = inspect(top.filename(), request.options, context);
    warn_if_start_fails(top.filename(), request.options, found.variables, context);
    Paths outside = std::move(found.files);
    fs::current_path(here);
    std::erase_if(outside, [&](const fs::path& file) { return lies_in(file, copy); });
    return outside;
  } catch (const Error& error) {
    fs::current_path(here);
    throw ModelError(fmt::format(
        "the model does not start from the files that would be packed; name what it lacks with --include, "
        "and give paths from the model's folder:\n{}",
        error.what()));
  }
}

std::string processor_name() {
  utsname system{};
  uname(&system);
  return system.machine;
}

std::vector<std::string> needs_of(const Model& model, const Paths& packed, const Paths& outside,
                                  const std::string& programs) {
  std::vector<std::string> needs{
      "Linux on " + processor_name(),
      "aggsim " AGGSIM_VERSION
      " or later, on PATH or named by AGGSIM_COMMAND; installing its wheel is enough"};
  const auto need = [&](const std::string& what) {
    if (std::ranges::count(needs, what) == 0) needs.push_back(what);
  };
  for (const coordinator::AggregateSpec& aggregate : model.aggregates) {
    if (!aggregate.machine.empty())
      need("ssh to " + aggregate.machine + ", which must see the unpacked FMU at the same path");
    if (aggregate.type == "fmu") need("any libraries that the FMUs inside need");
    if (aggregate.command.empty()) continue;
    const fs::path program = aggregate.command.front();
    if (program.extension() == ".py") {
      need("Python 3.9 or later, with the packages that the scripts import");
    } else if (packed.contains(program.lexically_normal())) {
      need("the shared libraries that " + program.filename().string() + " is linked with");
    } else if (!program.has_parent_path() &&
               !(program.string().starts_with("aggsim") && fs::exists(programs / program))) {
      need("the program " + program.string() + ", on PATH");
    }
  }
  for (const fs::path& file : outside) need("the file " + file.string() + ", at that path");
  return needs;
}

std::string listed(const std::string& title, const std::vector<std::string>& lines) {
  std::string text = "\n" + title + "\n";
  for (const std::string& line : lines) text += "  " + coordinator::printable(line) + "\n";
  return text;
}

std::vector<std::string> variable_lines(const std::vector<Variable>& variables) {
  std::vector<std::string> lines;
  for (const auto& [role, title] :
       {std::pair(Variable::Role::input, "inputs"), std::pair(Variable::Role::output, "outputs"),
        std::pair(Variable::Role::parameter, "parameters")}) {
    std::vector<std::string> names;
    for (const Variable& variable : variables) {
      if (variable.role == role) names.push_back(variable.name);
    }
    lines.push_back(fmt::format("{}: {}", title, names.empty() ? "none" : list_names(names, 20)));
  }
  return lines;
}

}  // namespace

std::string export_fmu(const Request& request, const coordinator::EngineContext& context) {
  const Inspection original = inspect(request.model_path, request.options, context);
  const Model& model = original.model;
  const fs::path top = model.file->translation
                           ? fs::absolute(request.model_path).lexically_normal()
                           : fs::path(model.file->folder) / fs::path(request.model_path).filename();
  Paths files = original.files;
  files.insert(top);
  for (const fs::path& file : files) {
    if (std::error_code missing; fs::equivalent(file, request.fmu_path, missing))
      throw ModelError("--fmu would overwrite the model's input " + quote(request.fmu_path) +
                       "; give it another name");
  }
  for (const std::string& path : request.further_files) add_file_or_folder(path, files);
  files.erase(fs::absolute(request.fmu_path).lexically_normal());
  add_python_imports(files);
  const Paths outside = files_outside_copy(request, files, top, context);
  std::erase_if(files, [&](const fs::path& file) { return outside.contains(file) && file != top; });

  const fs::path root = common_folder(files);
  const auto name_of = [&](const fs::path& file) { return file.lexically_relative(root).string(); };
  Manifest manifest{fmt::format("{{{:016x}}}", digest_of(model)),
                    "model/" + name_of(top),
                    {},
                    request.options,
                    original.variables};
  ZipWriter zip(request.fmu_path);
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    names.push_back(name_of(file));
    zip.add_file("resources/model/" + names.back(), file);
    if (access(file.c_str(), X_OK) == 0) manifest.programs.push_back("model/" + names.back());
  }
  const std::vector<std::string> needs = needs_of(model, files, outside, context.programs);
  const std::string what_it_needs = listed("The machine that runs it needs", needs);
  const std::string platform = request.version == 2 ? "linux64" : processor_name() + "-linux";
  zip.add_file(fmt::format("binaries/{}/{}.so", platform, identifier_of(model)),
               fs::path(context.programs).parent_path() / "lib/aggsim/fmu_binary.so");
  zip.add_text("modelDescription.xml",
               describe_model(model, manifest, request.version,
                              fmt::format("A model of aggsim. It needs: {}.", fmt::join(needs, ". "))));
  zip.add_text("documentation/externalDependencies.txt", what_it_needs.substr(1));
  zip.add_text(std::string("resources/") + Manifest::file_name, manifest.to_json());
  zip.add_text("resources/exporter.txt", context.programs + "/aggsim");
  zip.close();
  for (const std::string& warning : model.warnings) context.say("warning: " + warning);
  return fmt::format("Wrote {}, for FMI {} co-simulation.\n", coordinator::printable(request.fmu_path),
                     request.version) +
         listed("Variables", variable_lines(manifest.variables)) +
         listed("Files inside", {list_names(names, 40)}) + what_it_needs;
}

}  // namespace aggsim::fmu_export
