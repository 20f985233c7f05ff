#include "coordinator/experiment/input_files.hpp"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "coordinator/experiment/digest.hpp"
#include "coordinator/experiment/identity.hpp"
#include "coordinator/launch/spawn.hpp"
#include "coordinator/model/translation.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

std::uint64_t digest_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  Digest digest;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    digest.add_bytes({block.data(), static_cast<std::size_t>(file.gcount())});
  return digest.value();
}

// Whether it is one of aggsim's programs or example FMUs, or a part of its Python package.
bool is_shipped(const fs::path& path, const fs::path& programs) {
  return (path.parent_path() == programs && path.filename().string().starts_with("aggsim")) ||
         path.string().starts_with((programs.parent_path() / "lib/aggsim/").string());
}

}  // namespace

std::optional<InputFiles::Stamp> InputFiles::stamp_of(const fs::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return Stamp{static_cast<std::int64_t>(facts.st_dev),
               static_cast<std::int64_t>(facts.st_ino),
               facts.st_size,
               facts.st_mtim.tv_sec,
               facts.st_mtim.tv_nsec,
               facts.st_ctim.tv_sec,
               facts.st_ctim.tv_nsec};
}

void InputFiles::add(const fs::path& path, const Model& model, bool may_be_output) {
  const auto [place, is_new] = files.try_emplace(path.lexically_normal());
  std::optional<File>& file = place->second;
  if (const std::optional<Stamp> stamp = is_new ? stamp_of(path) : std::nullopt) {
    file = File{path, from_folder_of(model, path), *stamp};
    if (keeps_digests) file->digest = digest_of_file(path);
    inodes.emplace((*stamp)[0], (*stamp)[1]);
    runs_python = runs_python || path.extension() == ".py";
  }
  if (!file) return;
  file->may_be_output = file->may_be_output && may_be_output;
  scenarios.back().insert(&*file);
}

void InputFiles::add(const Setting& setting, const AggregateSpec& aggregate, const Model& model) {
  for (const Setting& item : setting.items) add(item, aggregate, model);
  if (setting.text.empty()) return;
  const fs::path folder = setting.folder.empty() ? aggregate.place.file->folder : setting.folder;
  add(folder / setting.text, model, true);
}

void InputFiles::add_command(const std::vector<std::string>& command, const Model& model) {
  for (const std::string& word : command) {
    const std::size_t start = word.starts_with("--") ? word.find('=') + 1 : 0;
    add(fs::path(model.file->folder) / word.substr(start), model, !word.ends_with(".py"));
  }
  try {
    add(find_executable(command.front(), context.programs), model, false);
  } catch (const Error&) {
    // It may be on another machine. If not, the check of the model will say so.
    return;
  }
}

// A model file is read once, so a later change to it does no harm.
void InputFiles::add_source(const fs::path& path, const Model& model) {
  const auto [place, is_new] = model_texts.try_emplace(path.lexically_proximate(model.file->folder));
  const std::optional<Stamp> stamp = is_new ? stamp_of(path) : std::nullopt;
  if (!stamp) return;
  inodes.emplace((*stamp)[0], (*stamp)[1]);
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  place->second = std::move(text).str();
}

void InputFiles::add_those_of(const Model& model) {
  scenarios.emplace_back();
  if (model.text && !model.files.empty())
    model_texts[fs::path(model.files.front()).lexically_proximate(model.file->folder)] = *model.text;
  for (const std::string& path : model.files) add_source(path, model);
  if (const Translation* translation = model.file->translation.get()) {
    for (const std::string& path : translation->originals) protect(path);
  }
  const AggregateSpec* previous = nullptr;
  for (const AggregateSpec& aggregate : model.aggregates) {
    for (const std::string& variable : aggregate.environment)
      add(fs::path(model.file->folder) / variable.substr(variable.find('=') + 1), model, true);
    // The standard types declare all theirs.
    if (aggregate.command.empty() && !aggregate.attach) continue;
    for (const Setting& setting : aggregate.params) add(setting, aggregate, model);
    if (!aggregate.command.empty() && (previous == nullptr || previous->command != aggregate.command))
      add_command(aggregate.command, model);
    previous = &aggregate;
  }
}

void InputFiles::add_declared(const std::set<std::string>& paths, const Model& model) {
  for (const std::string& path : paths) add(path, model, false);
}

void InputFiles::protect(const fs::path& path) {
  if (const std::optional<Stamp> stamp = stamp_of(path)) inodes.emplace((*stamp)[0], (*stamp)[1]);
}

bool InputFiles::includes(const fs::path& output) const {
  const std::optional<Stamp> stamp = stamp_of(output);
  if (!stamp) return false;
  std::error_code unknown;
  const fs::path target = fs::canonical(output, unknown);
  // What a script imports cannot be seen.
  return inodes.contains({(*stamp)[0], (*stamp)[1]}) || is_shipped(target, context.programs) ||
         (runs_python && target.extension() == ".py");
}

std::map<std::string, std::uint64_t> InputFiles::digests() const {
  const std::lock_guard lock(guard);
  std::map<std::string, std::uint64_t> found;
  for (const auto& [path, file] : files) {
    if (file && file->digest && !file->is_output) found[file->name] = *file->digest;
  }
  return found;
}

std::vector<std::string> InputFiles::shipped() const {
  const std::lock_guard lock(guard);
  std::vector<std::string> names;
  for (const auto& [path, file] : files) {
    if (file && is_shipped(file->path, context.programs)) names.push_back(file->name);
  }
  return names;
}

std::vector<fs::path> InputFiles::own_paths() const {
  const std::lock_guard lock(guard);
  std::vector<fs::path> paths;
  for (const auto& [path, file] : files) {
    if (file && !is_shipped(file->path, context.programs)) paths.push_back(path);
  }
  return paths;
}

std::uint64_t InputFiles::generation() const {
  const std::lock_guard lock(guard);
  return rewrites;
}

void InputFiles::review(File& file) {
  const std::optional<Stamp> stamp = stamp_of(file.path);
  const bool is_first_run = std::exchange(file.may_be_output, false);
  if (file.is_output || stamp == file.stamp) return;
  file.is_output = is_first_run;
  if (file.is_output) return;
  if (!stamp || !file.digest || digest_of_file(file.path) != *file.digest)
    throw InputChanged(quote(file.path.lexically_normal().string()) + " was changed while the model ran");
  file.stamp = *stamp;
  file.rewritten_in = ++rewrites;
}

bool InputFiles::review(std::size_t scenario, std::uint64_t generation_at_start) {
  const std::lock_guard lock(guard);
  bool steady = true;
  for (File* file : scenarios[scenario]) {
    review(*file);
    steady = steady && file->rewritten_in <= generation_at_start;
  }
  return steady;
}

}  // namespace aggsim::coordinator
