#include "coordinator/capture/relocation.hpp"

#include <algorithm>

#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/ssp/import.hpp"

namespace aggsim::coordinator::capture {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

// What the aggregate is known to need in the model's folder, by paths from there. If nothing, the model file.
std::vector<fs::path> landmarks_of(const Capture& capture) {
  const captured::Header& header = capture.header;
  const fs::path model_file = header.model_file();
  std::vector<fs::path> paths;
  const auto add = [&](const fs::path& path) {
    const fs::path relative = path.is_absolute() ? path.lexically_relative(model_file.parent_path()) : path;
    if (!relative.empty() && *relative.begin() != "..") paths.push_back(relative);
  };
  for (int word = 0; word < header.command_size(); ++word) {
    const std::string& text = header.command(word);
    if (text.starts_with('/') || (word > 0 && text.ends_with(".py"))) add(text);
  }
  for (const v1::Ready::Aggregate& aggregate : capture.ready.aggregates())
    std::ranges::for_each(aggregate.files(), add);
  if (paths.empty()) add(model_file);
  return paths;
}

// Where anyone may put a file, as in /tmp, none is taken for the user's program.
bool is_public(const fs::path& folder) {
  std::error_code unknown;
  return (fs::status(folder, unknown).permissions() & fs::perms::others_write) != fs::perms::none;
}

}  // namespace

Relocation::Relocation(const Capture& replayed, const std::string& model_folder, const EngineContext& context)
    : capture(replayed) {
  if (std::error_code unknown; !model_folder.empty() && !fs::is_directory(model_folder, unknown))
    throw Refused("--folder takes the model's folder, and " + quote(model_folder) + " is none");
  folder = fs::canonical(model_folder.empty() ? find_model_folder() : fs::path(model_folder));
  const fs::path model_file = folder / fs::path(capture.header.model_file()).filename();
  if (!ssp::is_system_file(model_file)) return;
  Mistakes mistakes;
  system = ssp::import_system(model_file, context.stop, mistakes);
  if (!system) {
    throw Refused("the capture's FMUs are in an SSP system, whose folder --folder can name; " +
                  mistakes.lines().front());
  }
  folder = system->folder;
}

// The original comes last, so that a copy of a project replays its own files.
fs::path Relocation::find_model_folder() const {
  const fs::path original = fs::path(capture.header.model_file()).parent_path();
  const fs::path here = fs::canonical(capture.path).parent_path();
  const fs::path alongside =
      (here / original.lexically_relative(capture.header.capture_folder())).lexically_normal();
  std::vector<fs::path> candidates{alongside};
  for (fs::path above = here; above.has_relative_path(); above = above.parent_path())
    candidates.push_back(above);
  candidates.push_back(fs::current_path());
  if (here != capture.header.capture_folder()) std::erase_if(candidates, is_public);
  candidates.push_back(original);
  const std::vector<fs::path> landmarks = landmarks_of(capture);
  const auto merit = [&](const fs::path& candidate) {
    const auto has = [&](const fs::path& path) { return is_present(candidate / path); };
    return is_present(candidate) ? std::ranges::count_if(landmarks, has) : -1;
  };
  const fs::path& best = *std::ranges::max_element(candidates, {}, merit);
  return is_present(best) ? best : here;
}

std::string Relocation::moved(const std::string& path) const {
  if (!path.starts_with('/')) return path;
  const fs::path relative = fs::path(path).lexically_relative(capture.header.working_folder());
  const fs::path now = relative == "." ? folder : (folder / relative).lexically_normal();
  // One outside the model's folder may have moved with it, as ../build/pump, or not, as /usr/bin/python3.
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  return is_outside && !is_present(now) ? path : now.string();
}

Command Relocation::command() const {
  const captured::Header& header = capture.header;
  Command command{{}, folder, {header.environment().begin(), header.environment().end()}};
  for (const std::string& word : header.command()) command.words.push_back(moved(word));
  if (command.words.empty()) command.words = {standard_host};
  return command;
}

void Relocation::move_paths(v1::Setting& setting) const {
  setting.set_folder(moved(setting.folder()));
  for (v1::Setting& item : *setting.mutable_items()) move_paths(item);
}

v1::Setup Relocation::setup() const {
  v1::Setup setup = capture.setup;
  for (v1::Setup::Aggregate& aggregate : *setup.mutable_aggregates()) {
    aggregate.set_folder(moved(aggregate.folder()));
    for (v1::Setting& setting : *aggregate.mutable_params()) move_paths(setting);
  }
  return setup;
}

}  // namespace aggsim::coordinator::capture
