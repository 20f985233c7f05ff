#include "coordinator/experiment/saved_records.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <sstream>

namespace aggsim::coordinator {
namespace {

constexpr Journal::Key names_key{0, UINT64_MAX};
constexpr Journal::Key rows_key{0, UINT64_MAX - 1};

}  // namespace

SavedRecords::SavedRecords(const std::string& path, const ExperimentModels& models) : journal(path) {
  for (std::size_t at = 0; at < models.scenarios.size(); ++at)
    digests.push_back(digest_of_records(*models.scenarios[at], models.digests[at]));
  const std::set<std::uint64_t> wanted(digests.begin(), digests.end());
  // A run's entry follows its rows, so one that is whole has them all.
  journal.scan([&](Journal::Key key, Journal::Offset offset) {
    if (wanted.contains(key.scenario)) runs[key] = offset;
    if (key != names_key) return;
    written_names.clear();
    std::istringstream lines(journal.read(offset));
    for (std::string name; std::getline(lines, name);) {
      if (is_name(name)) written_names.push_back(name);
    }
  });
}

void SavedRecords::discard() {
  journal.clear();
  runs.clear();
  set_names(std::exchange(written_names, {}));
}

void SavedRecords::set_names(const std::vector<std::string>& names) {
  if (names == written_names) return;
  journal.append(names_key, fmt::format("{}", fmt::join(names, "\n")));
  written_names = names;
}

std::uint64_t SavedRecords::add_rows(std::string_view rows) {
  const std::lock_guard lock(guard);
  return journal.append(rows_key, rows);
}

void SavedRecords::add(std::size_t scenario, const RunResult& run, const std::vector<Chunks>& chunks) {
  const std::string bytes = encode_records(run, chunks);
  const Journal::Key key{digests[scenario], run.replication};
  const std::lock_guard lock(guard);
  if (!chunks.empty() || !runs.contains(key)) runs[key] = journal.append(key, bytes);
}

bool SavedRecords::has_rows(std::size_t scenario, std::uint64_t replication) const {
  RunResult run{.replication = replication};
  return !read(scenario, run).empty();
}

std::vector<Chunks> SavedRecords::read(std::size_t scenario, RunResult& run) const {
  std::unique_lock lock(guard);
  const auto found = runs.find({digests[scenario], run.replication});
  if (found == runs.end()) return {};
  const Journal::Offset offset = found->second;
  lock.unlock();
  return decode_records(journal.read(offset), run);
}

}  // namespace aggsim::coordinator
