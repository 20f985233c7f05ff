#include "coordinator/capture/capturer.hpp"

#include <capture.pb.h>
#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "coordinator/binding/deployment.hpp"
#include "coordinator/capture/entry_file.hpp"
#include "coordinator/capture/message_filter.hpp"
#include "coordinator/hosts/host_set.hpp"

namespace aggsim::coordinator::capture {
namespace {

constexpr std::chrono::milliseconds flush_interval{250};

}  // namespace

// One file. The run's thread adds to it, and another flushes it.
class Capturer::Recording {
 public:
  Recording(const std::string& file_path, const captured::Header& header, std::vector<std::string> names)
      : path(file_path), members(std::move(names)), writer(std::in_place, file_path) {
    writer->add(EntryKind::header, header);
  }

  void take(const v1::Envelope& message) {
    if (!filter.admits(message)) return;
    attempt([&] {
      if (message.has_advance()) writer->begin_window();
      writer->add(EntryKind::message, message);
    });
  }

  void flush() {
    attempt([&] { writer->flush(); });
  }

  void finish(const RunResult& result) {
    captured::Ending ending;
    ending.set_complete(result.ending != Ending::failed && result.ending != Ending::interrupted);
    if (std::ranges::find_first_of(members, result.suspects) != members.end())
      ending.set_own_failure(result.error);
    attempt([&] {
      writer->add(EntryKind::ending, ending);
      writer->flush();
      writer.reset();
    });
  }

  const std::string& file() const { return path; }
  const std::string& fault() const { return error; }

 private:
  template <class Step>
  void attempt(const Step& step) {
    const std::lock_guard lock(guard);
    try {
      if (writer) step();
    } catch (const Error& failure) {
      error = failure.what();
      writer.reset();
    }
  }

  std::string path;
  std::vector<std::string> members;  // The aggregates in its process.
  MessageFilter filter;
  std::mutex guard;  // Of what follows.
  std::optional<EntryWriter> writer;
  std::string error;
};

std::string file_name_of(const Model& model, std::uint32_t aggregate) {
  constexpr std::size_t longest_stem = 230;
  const std::string& name = model.aggregates[aggregate].name;
  if (name.size() <= longest_stem) return name + ".capture";
  std::size_t size = longest_stem;
  while ((name[size] & 0xC0) == 0x80) --size;  // Within a character of UTF-8.
  return fmt::format("{}-{}.capture", name.substr(0, size), aggregate);
}

Capturer::Capturer(const Model& running, const std::filesystem::path& model_file,
                   std::filesystem::path out_folder, RunOptions& options)
    : model(running), model_path(model_file), folder(std::move(out_folder)) {
  options.on_hosts = [this, captured = options.captured](const Deployment& deployment, HostSet& host_set) {
    start(captured, deployment, host_set);
  };
}

Capturer::~Capturer() = default;

void Capturer::start(const std::vector<std::uint32_t>& captured, const Deployment& deployment,
                     HostSet& host_set) {
  flusher = {};
  recordings.clear();
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    const HostPlan& plan = deployment.hosts[host].plan;
    if (!plan.program.captured) continue;
    std::vector<std::string> members;
    members.reserve(plan.aggregates.size());
    for (const std::uint32_t index : plan.aggregates) members.push_back(model.aggregates[index].name);
    std::vector<std::shared_ptr<Recording>> own;
    for (const std::uint32_t index : captured) {
      if (!std::ranges::binary_search(plan.aggregates, index)) continue;
      const AggregateSpec& aggregate = model.aggregates[index];
      captured::Header header;
      header.set_aggregate(aggregate.name);
      for (const std::string& word : aggregate.command) header.add_command(word);
      for (const std::string& variable : aggregate.environment) header.add_environment(variable);
      header.set_attached(aggregate.attach);
      header.set_model_file(model_path);
      header.set_working_folder(model.file->folder);
      header.set_capture_folder(std::filesystem::canonical(folder));
      own.push_back(std::make_shared<Recording>(folder / file_name_of(model, index), header, members));
      recordings.push_back(own.back());
    }
    host_set.set_tap(host, [own](const v1::Envelope& message) {
      for (const auto& recording : own) recording->take(message);
    });
  }
  flusher = std::jthread([this](const std::stop_token& stop) {
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, flush_interval, [&] { return stop.stop_requested(); })) {
      for (const auto& recording : recordings) recording->flush();
    }
  });
}

std::vector<std::string> Capturer::finish(const RunResult& result, std::vector<std::string>& faults) {
  flusher = {};
  std::vector<std::string> paths;
  for (const auto& recording : recordings) {
    recording->finish(result);
    if (recording->fault().empty()) {
      paths.push_back(recording->file());
    } else {
      faults.push_back(recording->fault() + "; `aggsim replay --partial` replays what it has");
    }
  }
  return paths;
}

}  // namespace aggsim::coordinator::capture
