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
struct Subject {
  const Model& unswept;  // With no sweep applied.
  std::vector<const Model*> scenarios;
  InputFiles& inputs;
};

// The finished runs of one model, kept in a journal. A scenario is known there by the digest of its
// model, so it is found again in whatever sweep it stands. Jobs may share it.
class SavedRuns {
 public:
  // A scenario is then named by its index in the subject.
  SavedRuns(const std::string& path, const Subject& subject);

  // One of these two comes first. `load` throws FolderRefused if the runs are of something else.
  void load();
  void discard() { journal.clear(); }
  // Whether it says whose results the folder holds.
  bool has_identity() const { return stored.has_value(); }

  bool has(std::size_t scenario, std::uint64_t replication) const;
  RunResult read(std::size_t scenario, std::uint64_t replication, const Model& model) const;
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
  std::unordered_map<std::uint64_t, std::string> versions;  // That saved each scenario's latest run.
  // By the scenario's digest, and then by replication; 0 for a run that is not there.
  std::unordered_map<std::uint64_t, std::vector<Journal::Offset>> offsets;
};

}  // namespace aggsim::coordinator
