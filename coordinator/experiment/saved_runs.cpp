#include "coordinator/experiment/saved_runs.hpp"

#include <algorithm>

#include "coordinator/experiment/plan.hpp"
#include "coordinator/experiment/saved_form.hpp"

namespace aggsim::coordinator {
namespace {

constexpr Journal::Key identity_key{0, UINT64_MAX};
constexpr Journal::Key failure_key{0, UINT64_MAX - 1};

void note(std::uint64_t replication, Journal::Offset offset, std::vector<Journal::Offset>& offsets) {
  if (replication >= limits::replications) return;
  if (replication >= offsets.size()) offsets.resize(replication + 1);
  offsets[replication] = offset;
}

}  // namespace

SavedRuns::SavedRuns(const std::string& path, const ExperimentModels& models)
    : journal(path), wanted(identity_of(models.unswept)), inputs(models.inputs), digests(models.digests) {
  for (const std::uint64_t digest : digests) offsets.try_emplace(digest);
  wanted.inputs = inputs.digests();
}

bool SavedRuns::scan() {
  return journal.scan([&](Journal::Key key, Journal::Offset offset) {
    if (key == identity_key) {
      stored = decode_identity(journal.read(offset));
    } else if (key == failure_key) {
      has_failure = true;
    } else if (offsets.contains(key.scenario)) {
      note(key.replication, offset, offsets[key.scenario]);
      if (stored) versions[key.scenario] = stored->version;
    }
  });
}

void SavedRuns::load() {
  const bool whole = scan();
  if (!stored) return;
  // Those are a part of the version.
  if (stored->version != wanted.version) {
    for (const std::string& program : inputs.shipped()) stored->inputs.erase(program);
  }
  if (const std::string other = difference(*stored, wanted); !other.empty()) {
    throw FolderRefused("holds the results of " + other +
                        "; name another folder, or add --overwrite to discard them");
  }
  if (!whole)
    inputs.engine_context().say("warning: some of the saved runs are damaged, and will be made again");
}

std::optional<SavedRuns::Unconfirmed> SavedRuns::unconfirmed(std::size_t scenario) const {
  const std::lock_guard lock(guard);
  const auto version = versions.find(digests[scenario]);
  if (version == versions.end() || version->second == wanted.version) return std::nullopt;
  const std::vector<Journal::Offset>& known = offsets.at(digests[scenario]);
  const auto first = std::ranges::find_if(known, [](Journal::Offset offset) { return offset != 0; });
  if (first == known.end()) return std::nullopt;
  return Unconfirmed{static_cast<std::uint64_t>(first - known.begin()), version->second};
}

bool SavedRuns::has(std::size_t scenario, std::uint64_t replication) const {
  const std::lock_guard lock(guard);
  const std::vector<Journal::Offset>& known = offsets.at(digests[scenario]);
  return replication < known.size() && known[replication] != 0;
}

RunResult SavedRuns::read(std::size_t scenario, std::uint64_t replication, const Model& model) const {
  std::unique_lock lock(guard);
  const Journal::Offset offset = offsets.at(digests[scenario]).at(replication);
  lock.unlock();
  return decode_run(journal.read(offset), model, replication);
}

std::vector<std::uint64_t> SavedRuns::first_saved(std::size_t scenario, std::uint64_t count) const {
  const std::lock_guard lock(guard);
  const std::vector<Journal::Offset>& known = offsets.at(digests[scenario]);
  std::vector<std::uint64_t> found;
  for (std::uint64_t replication = 0; replication < known.size() && found.size() < count; ++replication) {
    if (known[replication] != 0) found.push_back(replication);
  }
  return found;
}

void SavedRuns::add(std::size_t scenario, const RunResult& run) {
  sign();
  const std::string bytes = encode(run);
  const std::lock_guard lock(guard);
  note(run.replication, journal.append({digests[scenario], run.replication}, bytes),
       offsets[digests[scenario]]);
}

void SavedRuns::note_failure() {
  const std::lock_guard lock(guard);
  if (!stored && !std::exchange(has_failure, true)) journal.append(failure_key, "");
}

void SavedRuns::sign() {
  const std::lock_guard lock(guard);
  if (is_signed) return;
  // By now a run has shown which files the model writes. Those of other sweeps stay on record.
  wanted.inputs = inputs.digests();
  if (stored) wanted.inputs.insert(stored->inputs.begin(), stored->inputs.end());
  if (stored != wanted) journal.append(identity_key, encode(wanted));
  stored = wanted;
  is_signed = true;
}

void SavedRuns::flush_now_and_then() {
  if (std::chrono::steady_clock::now() - flushed < std::chrono::seconds(2)) return;
  flush();
  flushed = std::chrono::steady_clock::now();
}

}  // namespace aggsim::coordinator
