#pragma once

#include "coordinator/experiment/saved_form.hpp"
#include "coordinator/experiment/saved_runs.hpp"

namespace aggsim::coordinator {

// The rows of each run's records, kept in a journal until they are put in order, and for resuming. Jobs may
// share it. Methods throw Error if the file fails.
class SavedRecords {
 public:
  SavedRecords(const std::string& path, const ExperimentModels& models);

  // Drops all but the names.
  void discard();
  // The records whose files in the folder are aggsim's.
  const std::vector<std::string>& names() const { return written_names; }
  void set_names(const std::vector<std::string>& names);

  // Gives the place of those rows, for `add`.
  std::uint64_t add_rows(std::string_view rows);
  // With no chunks, only the series of its recorded signals are kept.
  void add(std::size_t scenario, const RunResult& run, const std::vector<Chunks>& chunks);

  bool has_rows(std::size_t scenario, std::uint64_t replication) const;
  // Fills in what the run lacks of its records, and gives their chunks. It does nothing if none are saved.
  std::vector<Chunks> read(std::size_t scenario, RunResult& run) const;
  std::string read_rows(std::uint64_t chunk) const { return journal.read(chunk); }

 private:
  Journal journal;
  std::vector<std::uint64_t> digests;
  std::vector<std::string> written_names;

  mutable std::mutex guard;  // Of what follows, and of appending.
  std::map<Journal::Key, Journal::Offset> runs;
};

}  // namespace aggsim::coordinator
