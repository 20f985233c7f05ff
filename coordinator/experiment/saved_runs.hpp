#pragma once

#include <chrono>
#include <mutex>
#include <unordered_map>

#include "coordinator/experiment/identity.hpp"
#include "coordinator/experiment/input_files.hpp"
#include "coordinator/experiment/journal.hpp"
#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

// What a folder's results are to be of.
struct ExperimentModels {
  const Model& unswept;  // With no sweep applied.
  std::vector<const Model*> scenarios;
  InputFiles& inputs;
  std::vector<std::uint64_t> digests;  // Of each scenario's model.
};

// The finished runs of one model, kept in a journal. A scenario is known there by the digest of its
// model, so it is found again in whatever sweep it stands. Jobs may share it.
class SavedRuns {
 public:
  // A scenario is then named by its index in the models.
  SavedRuns(const std::string& path, const ExperimentModels& models);

  // One of these three comes first. `load` throws FolderRefused if the runs are of something else, and `scan`
  // takes them as they are, and says whether all are whole.
  void load();
  bool scan();
  void discard() { journal.clear(); }
  // Whether it says whose results the folder holds.
  bool has_identity() const { return stored.has_value(); }

  // Whether the folder's tables are only the partial ones of a run that failed.
  bool holds_only_failure() const { return has_failure && !stored; }
  void note_failure();

  bool has(std::size_t scenario, std::uint64_t replication) const;
  RunResult read(std::size_t scenario, std::uint64_t replication, const Model& model) const;
  // The first so many of the scenario's runs that are saved. Runs are taken up in order, so those in its
  // estimates are the first.
  std::vector<std::uint64_t> first_saved(std::size_t scenario, std::uint64_t count) const;
  void add(std::size_t scenario, const RunResult& run);
  // Records whose results the folder holds, as the first `add` does.
  void sign();

  // A run that another version of aggsim saved, and that version.
  struct Unconfirmed {
    std::uint64_t replication;
    std::string version;
  };
  // One of the scenario's runs, unless this version has saved or confirmed any.
  std::optional<Unconfirmed> unconfirmed(std::size_t scenario) const;

  const std::vector<std::uint64_t>& scenario_digests() const { return digests; }

  // For one thread to call often.
  void flush_now_and_then();
  void flush() const { journal.flush(); }

 private:
  Journal journal;
  Identity wanted;
  const InputFiles& inputs;
  std::vector<std::uint64_t> digests;
  std::chrono::steady_clock::time_point flushed = std::chrono::steady_clock::now();

  mutable std::mutex guard;  // Of all that follows, and of appending.
  std::optional<Identity> stored;
  bool is_signed = false;
  bool has_failure = false;
  std::unordered_map<std::uint64_t, std::string> versions;  // That saved each scenario's latest run.
  // By the scenario's digest, and then by replication; 0 for a run that is not there.
  std::unordered_map<std::uint64_t, std::vector<Journal::Offset>> offsets;
};

}  // namespace aggsim::coordinator
