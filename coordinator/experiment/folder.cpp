#include "coordinator/experiment/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// A hidden file, such as .gitkeep, does not make a folder someone else's.
void check_is_empty(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == out_file::saved_runs) continue;
    throw FolderRefused("holds " + quote(name) +
                        ", and no saved runs to show that it is aggsim's; name a new or empty folder");
  }
}

std::vector<std::string> record_names_of(const ExperimentModels& models) {
  std::vector<std::string> names;
  for (const RecordSpec& record : models.scenarios.front()->records) names.push_back(record.name);
  return names;
}

}  // namespace

Folder::Folder(const std::string& folder_path, const ExperimentModels& models, bool overwrite,
               const std::function<void(SavedRuns&)>& confirm)
    : path(folder_path), record_names(record_names_of(models)) {
  const std::string folder = "--out: the folder " + quote(folder_path);
  std::error_code missing;
  if (fs::exists(path, missing) && !fs::is_directory(path, missing))
    throw FolderRefused("--out takes a folder, and " + quote(folder_path) + " is a file");
  try {
    open(models, overwrite);
    confirm(*saved);
  } catch (const FolderRefused& refusal) {
    throw FolderRefused(folder + " " + refusal.what());
  } catch (const fs::filesystem_error& error) {
    throw FolderRefused(folder + " cannot be used: " + error.code().message());
  } catch (const Error& error) {
    throw FolderRefused(folder + " cannot be used: " + error.what());
  }
}

Folder::Folder(const std::string& folder_path, const ExperimentModels& models)
    : path(folder_path),
      record_names(record_names_of(models)),
      saved(std::make_unique<SavedRuns>(path / out_file::saved_runs, models)) {
  saved->scan();
  open_records(models, false);
}

fs::path Folder::draft_of(const std::string& name) const { return path / fmt::format(".{}.part", name); }

std::vector<fs::path> Folder::own_files() const {
  std::vector<fs::path> files{path / out_file::saved_runs, path / out_file::saved_records};
  for (const char* name : out_file::all) files.insert(files.end(), {path / name, draft_of(name)});
  for (const std::string& name : record_names)
    files.insert(files.end(), {path / (name + ".csv"), draft_of(name + ".csv")});
  for (const std::string& name : captures) files.push_back(path / name);
  return files;
}

void Folder::open_records(const ExperimentModels& models, bool overwrite) {
  const fs::path file = path / out_file::saved_records;
  if (record_names.empty() && !fs::exists(file)) return;
  try {
    saved_records = std::make_unique<SavedRecords>(file, models);
  } catch (const FolderRefused&) {
    if (!overwrite) throw;
    fs::remove(file);
    saved_records = std::make_unique<SavedRecords>(file, models);
  }
  // An earlier record that the model now reads has become the user's file.
  std::vector<std::string> names = saved_records->names();
  std::erase_if(names,
                [&](const std::string& name) { return models.inputs.includes(path / (name + ".csv")); });
  saved_records->set_names(names);
}

void Folder::check_record_files() const {
  for (const std::string& name : record_names) {
    if (!fs::exists(path / (name + ".csv")) || std::ranges::count(saved_records->names(), name) > 0) continue;
    throw FolderRefused(fmt::format(
        "holds a {}.csv that aggsim did not write, and which the record of that name would replace; move it, "
        "or add --overwrite",
        name));
  }
}

void Folder::claim_record_files() {
  std::vector<std::string> names = saved_records->names();
  for (const std::string& name : record_names) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  saved_records->set_names(names);
}

void Folder::open(const ExperimentModels& models, bool overwrite) {
  for (const fs::path& file : own_files()) {
    if (!models.inputs.includes(file)) continue;
    throw FolderRefused("holds " + quote(file.filename().string()) +
                        ", which the model reads and the results would replace; name another folder");
  }
  fs::create_directories(path);
  if (!fs::exists(path / out_file::saved_runs)) check_is_empty(path);
  saved = std::make_unique<SavedRuns>(path / out_file::saved_runs, models);
  if (overwrite) {
    open_records(models, true);
    remove_stale_files();
    if (saved_records) saved_records->discard();
    return saved->discard();
  }
  saved->load();
  // A run that only failed leaves no identity, so that its model can be mended.
  if (!saved->has_identity() && !saved->holds_only_failure() && fs::exists(path / out_file::series)) {
    throw FolderRefused(
        fmt::format("holds results, and its {} no longer says whose; name another folder, or add --overwrite "
                    "to discard them",
                    out_file::saved_runs));
  }
  open_records(models, false);
  check_record_files();
  if (saved_records && !saved->has_identity()) saved_records->discard();
}

bool Folder::owns(const fs::path& file) const {
  std::error_code missing;
  // A link may lead to a file that is yet to be written.
  fs::path target = fs::absolute(file);
  for (int links = 0; links < 40 && fs::is_symlink(target, missing); ++links)
    target = target.parent_path() / fs::read_symlink(target, missing);
  const bool is_inside = fs::equivalent(target.parent_path(), path, missing);
  return std::ranges::any_of(own_files(), [&](const fs::path& own) {
    return (is_inside && own.filename() == target.filename()) || fs::equivalent(file, own, missing);
  });
}

void Folder::write(const char* name, std::string_view text) {
  File file(*this, name);
  file.write(text);
  file.close();
}

void Folder::remove_stale_files() {
  for (const char* name : out_file::all) {
    if (std::ranges::find(written, name) == written.end()) fs::remove(path / name);
  }
  if (!saved_records) return;
  std::vector<std::string> names = saved_records->names();
  std::erase_if(names, [&](const std::string& name) {
    const bool is_stale = std::ranges::find(written, name + ".csv") == written.end();
    if (is_stale) fs::remove(path / (name + ".csv"));
    return is_stale;
  });
  saved_records->set_names(names);
}

Folder::File::File(Folder& owner, const char* file_name)
    : folder(owner),
      name(file_name),
      draft(owner.draft_of(file_name)),
      stream(std::fopen(draft.c_str(), "we"), &std::fclose) {
  if (!stream) fail();
}

Folder::File::~File() { unlink(draft.c_str()); }

void Folder::File::fail() const {
  const int code = errno;
  system_failure("cannot write " + quote(folder.path_of(name).string()), code);
}

void Folder::File::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream.get()) != text.size()) fail();
}

void Folder::File::close() {
  if (std::fclose(stream.release()) != 0 || std::rename(draft.c_str(), folder.path_of(name).c_str()) != 0)
    fail();
  folder.written.emplace_back(name);
}

}  // namespace aggsim::coordinator
