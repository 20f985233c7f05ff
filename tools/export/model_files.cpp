#include "tools/export/model_files.hpp"

#include <aggsim/text.hpp>
#include <algorithm>
#include <fstream>
#include <sstream>

#include "coordinator/launch/spawn.hpp"
#include "coordinator/model/translation.hpp"

namespace aggsim::fmu_export {
namespace {

namespace fs = std::filesystem;

// "a" and "b" for `import a.x as y, b`, and "a" for `from a.x import y`.
std::vector<std::string> modules_imported_by(std::string_view line) {
  line = trim(line.substr(0, line.find_first_of("#;")));
  const bool is_from = line.starts_with("from ");
  if (!is_from && !line.starts_with("import ")) return {};
  std::istringstream list{std::string(line.substr(line.find(' ')))};
  std::vector<std::string> names;
  for (std::string item; std::getline(list, item, ',') && (names.empty() || !is_from);)
    names.emplace_back(trim(item).substr(0, trim(item).find_first_of(". ")));
  return names;
}

}  // namespace

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Paths files_read_by(const coordinator::Model& model, const coordinator::InputFiles& inputs) {
  Paths files;
  const auto add = [&](const fs::path& path) { files.insert(fs::absolute(path).lexically_normal()); };
  if (const coordinator::Translation* translation = model.file->translation.get()) {
    std::ranges::for_each(translation->originals, add);
    return files;
  }
  std::ranges::for_each(model.files, add);
  std::ranges::for_each(inputs.own_paths(), add);
  for (const coordinator::AggregateSpec& aggregate : model.aggregates) {
    if (aggregate.command.empty() || aggregate.command.front().find('/') != std::string::npos ||
        !aggregate.machine.empty())
      continue;
    files.erase(
        fs::path(coordinator::find_executable(aggregate.command.front(), inputs.engine_context().programs))
            .lexically_normal());
  }
  return files;
}

void add_file_or_folder(const fs::path& path, Paths& files) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  if (fs::is_regular_file(whole)) return void(files.insert(whole));
  if (!fs::is_directory(whole)) throw Error(quote(path.string()) + " is neither a file nor a folder");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(whole)) {
    if (entry.is_regular_file() && entry.path().parent_path().filename() != "__pycache__")
      files.insert(entry.path());
  }
}

void add_python_imports(Paths& files) {
  // Each with the folder of the script that led to it, which is where Python looks.
  std::vector<std::pair<fs::path, fs::path>> unread;
  for (const fs::path& file : files) unread.emplace_back(file, file.parent_path());
  while (!unread.empty()) {
    const auto [file, folder] = std::move(unread.back());
    unread.pop_back();
    if (file.extension() != ".py") continue;
    std::ifstream text(file);
    Paths found;
    for (std::string line; std::getline(text, line);) {
      for (const std::string& name : modules_imported_by(line)) {
        for (const fs::path& candidate : {folder / (name + ".py"), folder / name}) {
          if (is_name(name) && fs::exists(candidate)) add_file_or_folder(candidate, found);
        }
      }
    }
    for (const fs::path& module : found) {
      if (files.insert(module).second) unread.emplace_back(module, folder);
    }
  }
}

fs::path common_folder(const Paths& files) {
  fs::path folder = files.begin()->parent_path();
  for (const fs::path& file : files) {
    while (!lies_in(file, folder)) folder = folder.parent_path();
  }
  return folder;
}

}  // namespace aggsim::fmu_export
