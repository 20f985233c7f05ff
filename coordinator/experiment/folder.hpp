#pragma once

#include <array>
#include <cstdio>
#include <memory>

#include "coordinator/experiment/saved_runs.hpp"

namespace aggsim::coordinator {

// The files that --out may write.
namespace out_file {
inline constexpr const char* results = "results.json";
inline constexpr const char* report = "report.html";
inline constexpr const char* statistics = "statistics.csv";
inline constexpr const char* estimates = "estimates.csv";
inline constexpr const char* replications = "replications.csv";
inline constexpr const char* series = "series.csv";
inline constexpr const char* histograms = "histograms.csv";
inline constexpr std::array all{results, report, statistics, estimates, replications, series, histograms};
inline constexpr const char* saved_runs = "runs.saved";
}  // namespace out_file

// The folder of --out, held for one run or experiment.
class Folder {
 public:
  // Makes it if need be. Throws FolderRefused if it has other files, other results or an input, is in use, or
  // cannot be written. With `overwrite`, other results of aggsim's are discarded. Without, `confirm` is
  // called with the saved runs, and may refuse them too.
  Folder(const std::string& folder_path, const Subject& subject, bool overwrite,
         const std::function<void(SavedRuns&)>& confirm);

  SavedRuns& runs() { return *saved; }
  std::filesystem::path path_of(const char* name) const { return path / name; }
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
  // Removes the files of earlier runs that have not been written again, so that all tell of the same.
  void remove_stale_files();

 private:
  std::filesystem::path draft_of(const char* name) const;
  std::vector<std::filesystem::path> own_files() const;
  void open(const Subject& subject, bool overwrite);

  std::filesystem::path path;
  std::unique_ptr<SavedRuns> saved;
  std::vector<std::string> written;
};

}  // namespace aggsim::coordinator
