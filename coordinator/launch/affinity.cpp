#include "coordinator/launch/affinity.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// None, if the process has gone.
std::vector<fs::path> threads_of(pid_t process) {
  std::vector<fs::path> threads;
  std::error_code gone;
  for (fs::directory_iterator entry("/proc/" + std::to_string(process) + "/task", gone), end; entry != end;
       entry.increment(gone)) {
    threads.push_back(entry->path());
  }
  return threads;
}

void allow(pid_t process, const cpu_set_t& cores) {
  for (const fs::path& thread : threads_of(process))
    sched_setaffinity(std::stoi(thread.filename()), sizeof cores, &cores);
}

}  // namespace

OneCore::OneCore() {
  const int core = sched_getcpu();
  if (core < 0) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  std::vector<pid_t> processes{getpid()};
  for (const fs::path& thread : threads_of(getpid())) {
    std::ifstream children(thread / "children");
    for (pid_t child = 0; children >> child;) processes.push_back(child);
  }
  for (const pid_t process : processes) {
    cpu_set_t allowed;
    if (sched_getaffinity(process, sizeof allowed, &allowed) != 0 || !CPU_ISSET(core, &allowed)) continue;
    moved.push_back({process, allowed});
    allow(process, only);
  }
}

OneCore::~OneCore() {
  for (const auto& [process, allowed] : moved) allow(process, allowed);
}

bool OneCore::makes_a_difference() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

}  // namespace aggsim::coordinator
