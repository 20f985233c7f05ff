#pragma once

#include <aggsim/error.hpp>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "coordinator/common/context.hpp"
#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

// A file that the model reads is no longer what it was.
struct InputChanged : Error {
  using Error::Error;
};

// The files that models read: their own, those that their aggregates declare, and any that a command or its
// parameters name. Once all are added, jobs may share it.
class InputFiles {
 public:
  // Without digests, a file that is written again counts as changed, whatever it then holds.
  InputFiles(const EngineContext& engine, bool with_digests) : context(engine), keeps_digests(with_digests) {}

  const EngineContext& engine_context() const { return context; }

  // For each scenario in turn: the first before any host starts, and the second when they are set up.
  void add_those_of(const Model& model);
  void add_declared(const std::set<std::string>& paths, const Model& model);

  // A file that is read once, before any run, such as the table of --scenarios.
  void protect(const std::filesystem::path& path);

  // Whether writing there would replace one of them, by any path or link.
  bool includes(const std::filesystem::path& output) const;
  // The text of each model file, by its path from the top model's folder.
  const std::map<std::string, std::string>& sources() const { return model_texts; }
  // By their paths from the model's folder. Those that the model itself writes are left out.
  std::map<std::string, std::uint64_t> digests() const;
  // The paths of those that come with aggsim.
  std::vector<std::string> shipped() const;
  // The absolute paths of the others, but for the model files.
  std::vector<std::filesystem::path> own_paths() const;

  // Take this before a run, and give it to `review` afterwards.
  std::uint64_t generation() const;
  // False if one of the scenario's files was written meanwhile, but is now as it was: the run must be made
  // again. Throws InputChanged if it is not.
  bool review(std::size_t scenario, std::uint64_t generation_at_start);

 private:
  // Device and inode; then size, and the times of the last change to its contents and to its inode.
  using Stamp = std::array<std::int64_t, 7>;

  struct File {
    std::filesystem::path path;
    std::string name;
    Stamp stamp;
    std::optional<std::uint64_t> digest;
    // A command may be given a file in order to write it. Its first run shows whether it does.
    bool may_be_output = true;
    bool is_output = false;
    std::uint64_t rewritten_in = 0;  // A generation.
  };

  static std::optional<Stamp> stamp_of(const std::filesystem::path& path);
  void add(const std::filesystem::path& path, const Model& model, bool may_be_output);
  void add(const Setting& setting, const AggregateSpec& aggregate, const Model& model);
  void add_command(const std::vector<std::string>& command, const Model& model);
  void add_source(const std::filesystem::path& path, const Model& model);
  void review(File& file);

  const EngineContext& context;
  bool keeps_digests;
  bool runs_python = false;
  std::map<std::string, std::string> model_texts;
  std::set<std::pair<std::int64_t, std::int64_t>> inodes;
  std::vector<std::set<File*>> scenarios;

  mutable std::mutex guard;                          // Of all that follows.
  std::map<std::string, std::optional<File>> files;  // By path. Absent for a text that names no file.
  std::uint64_t rewrites = 0;
};

}  // namespace aggsim::coordinator
