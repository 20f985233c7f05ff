#pragma once

#include <cstdio>
#include <memory>

#include "coordinator/experiment/saved_records.hpp"
#include "coordinator/model/out_files.hpp"

namespace aggsim::coordinator {

// The folder of --out, held for one run or experiment.
class Folder {
 public:
  // Makes it if need be. Throws FolderRefused if it has other files, other results or an input, is in use, or
  // cannot be written. With `overwrite`, other results of aggsim's are discarded. Without, `confirm` is
  // called with the saved runs, and may refuse them too.
  Folder(const std::string& folder_path, const ExperimentModels& models, bool overwrite,
         const std::function<void(SavedRuns&)>& confirm);

  // Opens one that holds results of that models, to write their tables and report again.
  Folder(const std::string& folder_path, const ExperimentModels& models);

  SavedRuns& runs() { return *saved; }
  // Null if the model has none.
  SavedRecords* records() { return record_names.empty() ? nullptr : saved_records.get(); }
  // Call it before the file of any record is written.
  void claim_record_files();
  // Counts a capture among the files that it may write. Unlike those, it outlasts later runs.
  void claim_capture(const std::string& name) { captures.push_back(name); }
  std::filesystem::path path_of(const std::string& name) const { return path / name; }
  // Whether that is one of the files that it may write, by any path or link.
  bool owns(const std::filesystem::path& file) const;

  // Appears under its name, whole, when it is closed. Every method throws Error if it cannot be written.
  class File {
   public:
    File(Folder& owner, const char* file_name);
    ~File();
    void write(std::string_view text);
    void close();

   private:
    [[noreturn]] void fail() const;

    Folder& folder;
    const char* name;
    std::filesystem::path draft;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream;
  };

  void write(const char* name, std::string_view text);
  // Notes a file that is up to date, though it was not written through `File`.
  void keep(const std::string& name) { written.push_back(name); }
  // Removes the files of earlier runs that have not been written again, so that all tell of the same.
  void remove_stale_files();

 private:
  std::filesystem::path draft_of(const std::string& name) const;
  std::vector<std::filesystem::path> own_files() const;
  void open(const ExperimentModels& models, bool overwrite);

  void open_records(const ExperimentModels& models, bool overwrite);
  void check_record_files() const;

  std::filesystem::path path;
  std::vector<std::string> record_names;
  std::vector<std::string> captures;
  std::unique_ptr<SavedRuns> saved;
  std::unique_ptr<SavedRecords> saved_records;
  std::vector<std::string> written;
};

}  // namespace aggsim::coordinator
