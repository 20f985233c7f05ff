#include "coordinator/experiment/record_tables.hpp"

#include <fmt/format.h>

namespace aggsim::coordinator {
namespace {

std::unique_ptr<RecordFile> open_record(const RecordSpec& record, Folder& folder) {
  folder.claim_record_files();
  folder.keep(record.name + ".csv");
  return std::make_unique<RecordFile>(folder.path_of(record.name + ".csv"));
}

// Calls `visit(scenario, run, chunks)` for each counted run, of which it has only the records.
template <class Visit>
void each_recorded_run(const ExperimentResult& result, Folder& folder, const Visit& visit) {
  for (std::size_t scenario = 0; scenario < result.scenarios.size(); ++scenario) {
    for (const std::uint64_t replication :
         folder.runs().first_saved(scenario, result.scenarios[scenario].replications)) {
      RunResult run{.replication = replication};
      const std::vector<Chunks> chunks = folder.records()->read(scenario, run);
      if (chunks.size() != result.scenarios[scenario].model.records.size())
        throw Error(
            fmt::format("the records of some runs are missing from {}; run the experiment again to make them",
                        out_file::saved_records));
      visit(scenario, run, chunks);
    }
  }
}

}  // namespace

RecordTables::RecordTables(const Model& recorded, Folder& target)
    : RecordTables(recorded, target.path_of("")) {
  folder = &target;
}

RecordFile& RecordTables::file_of(std::size_t record, const RecordPart& part) {
  std::unique_ptr<RecordFile>& file = files[record];
  if (file) return *file;
  file = folder != nullptr ? open_record(model.records[record], *folder)
                           : std::make_unique<RecordFile>(path / (model.records[record].name + ".csv"));
  RecordLayout layout;
  layout.add(part);
  file->begin({}, layout);
  return *file;
}

RecordSink RecordTables::sink() {
  if (files.empty()) return {};
  return [this](std::size_t record, const RecordPart& part, std::string_view rows) {
    file_of(record, part).append("", part, rows);
  };
}

void RecordTables::finish(RunResult& run) {
  for (std::size_t record = 0; record < run.records.size(); ++record) {
    RecordLayout layout;
    layout.add(run.records[record]);
    layout.warn(model.records[record].name, run.warnings);
    file_of(record, run.records[record]).finish(layout);
  }
}

void RecordTables::discard() {
  std::error_code missing;
  for (std::size_t record = 0; record < files.size(); ++record) {
    if (files[record]) std::filesystem::remove(path / (model.records[record].name + ".csv"), missing);
  }
}

void write_records(ExperimentResult& result, Folder& folder) {
  const std::vector<RecordSpec>& records = result.scenarios.front().model.records;
  if (records.empty()) return;
  std::vector<RecordLayout> layouts(records.size());
  each_recorded_run(result, folder, [&](std::size_t, const RunResult& run, const std::vector<Chunks>&) {
    for (std::size_t record = 0; record < records.size(); ++record) layouts[record].add(run.records[record]);
  });
  std::vector<std::unique_ptr<RecordFile>> files;
  for (std::size_t record = 0; record < records.size(); ++record) {
    layouts[record].warn(records[record].name, result.warnings);
    files.emplace_back(open_record(records[record], folder))
        ->begin({"scenario", "replication"}, layouts[record]);
  }
  each_recorded_run(
      result, folder, [&](std::size_t scenario, const RunResult& run, const std::vector<Chunks>& chunks) {
        const std::string start = fmt::format("{},{},", scenario + 1, run.replication + 1);
        for (std::size_t record = 0; record < records.size(); ++record) {
          for (const std::uint64_t chunk : chunks[record])
            files[record]->append(start, run.records[record], folder.records()->read_rows(chunk));
        }
      });
}

}  // namespace aggsim::coordinator
