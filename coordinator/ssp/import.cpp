#include "coordinator/ssp/import.hpp"

#include <aggsim/text.hpp>

#include "coordinator/common/output_file.hpp"
#include "coordinator/ssp/data_flow.hpp"
#include "coordinator/ssp/model_writer.hpp"
#include "coordinator/ssp/names.hpp"
#include "coordinator/ssp/structure.hpp"

namespace aggsim::coordinator::ssp {
namespace {

namespace fs = std::filesystem;

// Every unpacked archive has a description of the same name, which therefore tells nothing.
std::string model_name(const fs::path& path, const SystemStructure& structure) {
  return path.filename() == Sources::default_description ? plain_name(structure.name)
                                                         : as_utf8(path.stem().string());
}

void save(WrittenModel model, ImportedSystem& system) {
  const fs::path folder = system.folder;
  for (auto& [name, yaml] : model.models) {
    OutputFile file(folder / name, "the imported model", {});
    file.write(yaml.text);
    file.flush();
    system.origins[name] = std::move(yaml.origins);
    system.files.push_back(name);
  }
  for (const auto& [name, copy] : model.fmus) {
    fs::rename(copy, folder / name);
    system.files.push_back(name);
  }
}

}  // namespace

bool is_system_file(const std::string& path) {
  const std::string name = lower(path);
  return name.ends_with(".ssp") || name.ends_with(".ssd");
}

std::shared_ptr<const ImportedSystem> import_system(const std::string& path, const std::stop_token& stop,
                                                    Mistakes& mistakes) {
  const auto system = std::make_shared<ImportedSystem>();
  system->folder = fs::canonical(system->scratch.folder());
  Context context{Sources(system->folder, stop), mistakes, stop};
  SystemStructure structure;
  const Place whole_file{std::make_shared<SourceFile>(SourceFile{.path = path})};
  try {
    attempt(mistakes, whole_file, [&] { read_structure(path, structure, context); });
    resolve_data_flow(structure.root, context);
  } catch (const FatalFault& fault) {
    mistakes.add(fault.place.file ? fault.place : whole_file, fault.what());
  }
  if (mistakes.empty() && structure.fmus.empty())
    mistakes.add(structure.root.place, "the system has no FMU, so there is nothing to run; add a component");
  if (!mistakes.empty()) return nullptr;
  save(write_model(structure, model_name(path, structure)), *system);
  system->originals = context.sources.originals();
  system->warnings = context.warnings.lines();
  system->has_stop_time = structure.stop_time.has_value();
  system->experiment = structure.experiment;
  return system;
}

}  // namespace aggsim::coordinator::ssp
