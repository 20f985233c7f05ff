#pragma once

#include <set>
#include <vector>

#include "aggregates/library/station/job.hpp"

namespace aggsim::library {

// A station's channels, where they differ: by being down, or by what they did before. Each operation takes
// log n.
class Channels {
 public:
  // Makes sure that so many exist. Otherwise one is made when it is first taken.
  void make(std::size_t count) {
    while (all.size() < count) {
      free.insert(free.end(), static_cast<std::uint32_t>(all.size()));
      all.emplace_back();
    }
  }

  // Whether one of the first `open` is up and has no job.
  bool has_free(std::int64_t open) const {
    return (free.empty() ? all.size() : *free.begin()) < static_cast<std::size_t>(open);
  }
  Job* job_on(std::uint32_t channel) const { return all[channel].job; }

  // The job gets the lowest that is free.
  void take(Job& job) {
    if (free.empty()) make(all.size() + 1);
    job.channel = *free.begin();
    all[job.channel].job = &job;
    update(job.channel);
  }
  [[gnu::noinline]] void vacate(const Job& job) {
    all[job.channel].job = nullptr;
    update(job.channel);
  }
  void set_down(std::uint32_t channel, bool is_down) {
    all[channel].is_down = is_down;
    update(channel);
  }

  // The entity that the channel started last.
  std::optional<Entity>& last_on(std::uint32_t channel) { return all[channel].last; }

 private:
  struct Channel {
    Job* job = nullptr;
    bool is_down = false;
    std::optional<Entity> last;
    std::set<std::uint32_t>::node_type entry;  // Of `free`, while it is not in there.
  };

  void update(std::uint32_t index) {
    Channel& channel = all[index];
    if (channel.job == nullptr && !channel.is_down) {
      free.insert(std::move(channel.entry));
    } else if (channel.entry.empty()) {
      channel.entry = free.extract(index);
    }
  }

  std::vector<Channel> all;
  std::set<std::uint32_t> free;
};

}  // namespace aggsim::library
