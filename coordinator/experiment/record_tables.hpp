#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"
#include "coordinator/records/record_file.hpp"
#include "coordinator/records/recorder.hpp"

// The files of a model's records in the folder of --out. All here throws Error if one cannot be written.
namespace aggsim::coordinator {

// Those of a single run, which are written as it goes.
class RecordTables {
 public:
  RecordTables(const Model& recorded, Folder& target);
  // In a plain folder.
  RecordTables(const Model& recorded, std::filesystem::path folder_path)
      : model(recorded), path(std::move(folder_path)), files(model.records.size()) {}

  // Empty if the model has no records. It must not outlive this.
  RecordSink sink();
  // Adds its warnings to the run's.
  void finish(RunResult& run);
  // Removes them, for a run that may have read a file while it changed.
  void discard();

 private:
  RecordFile& file_of(std::size_t record, const RecordPart& part);

  const Model& model;
  Folder* folder = nullptr;
  std::filesystem::path path;
  std::vector<std::unique_ptr<RecordFile>> files;
};

// Those of an experiment, from its saved rows, by scenario and replication. Adds its warnings to the
// result's.
void write_records(ExperimentResult& result, Folder& folder);

}  // namespace aggsim::coordinator
