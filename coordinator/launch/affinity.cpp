#include "coordinator/launch/affinity.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "proto/wire/connection_info.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

fs::path proc_folder(pid_t process) { return "/proc/" + std::to_string(process); }

// The numbers among the names in a folder of /proc. None, if its process has gone.
std::vector<pid_t> ids_in(const fs::path& folder) {
  std::vector<pid_t> ids;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    if (const pid_t id = std::atoi(entry->path().filename().c_str()); id > 0) ids.push_back(id);
  }
  return ids;
}

std::vector<pid_t> threads_of(pid_t process) { return ids_in(proc_folder(process) / "task"); }

bool has_cores(pid_t thread, const cpu_set_t& cores) {
  cpu_set_t allowed;
  return sched_getaffinity(thread, sizeof allowed, &allowed) == 0 && CPU_EQUAL(&allowed, &cores);
}

// 0 if it has gone.
pid_t parent_of(pid_t process) {
  std::ifstream status(proc_folder(process) / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::atoi(line.c_str() + line.find(':') + 1);
  }
  return 0;
}

}  // namespace

OneCore::OneCore(const Scratch& hosts) : scratch(hosts) {
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof usual, &usual) != 0) return;
  CPU_SET(core, &only);
  confined_before = confined_threads();
  std::vector<pid_t> processes{getpid()};
  for (const pid_t thread : threads_of(getpid())) {
    std::ifstream children(proc_folder(getpid()) / "task" / std::to_string(thread) / "children");
    for (pid_t child = 0; children >> child;) processes.push_back(child);
  }
  for (const pid_t process : processes) {
    for (const pid_t thread : threads_of(process)) {
      if (has_cores(thread, usual)) sched_setaffinity(thread, sizeof only, &only);
    }
  }
}

// One that is set free may just have started another.
OneCore::~OneCore() {
  std::set<pid_t> done = std::move(confined_before);
  for (std::size_t before = SIZE_MAX; std::exchange(before, done.size()) != done.size();) {
    for (const pid_t thread : confined_threads()) {
      if (done.insert(thread).second) sched_setaffinity(thread, sizeof usual, &usual);
    }
  }
}

std::set<pid_t> OneCore::confined_threads() const {
  std::set<pid_t> confined;
  for (const pid_t process : ids_in("/proc")) {
    // The cheap tests come first, since a machine may have thousands of processes.
    const bool is_known = process == getpid() || getpgid(process) == scratch.group();
    if (!is_known && !(has_cores(process, only) && stems_from_hosts(process))) continue;
    for (const pid_t thread : threads_of(process)) {
      if (has_cores(thread, only)) confined.insert(thread);
    }
  }
  return confined;
}

bool OneCore::stems_from_hosts(pid_t process) const {
  for (pid_t ancestor = process; ancestor > 1; ancestor = parent_of(ancestor)) {
    if (getpgid(ancestor) == scratch.group()) return true;
  }
  // A daemon has left both its group and its parent, but it keeps its environment.
  const std::string mark = std::string(wire::scratch_variable) + "=" + scratch.folder();
  std::ifstream environment(proc_folder(process) / "environ");
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == mark) return true;
  }
  return false;
}

bool OneCore::makes_a_difference() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

}  // namespace aggsim::coordinator
