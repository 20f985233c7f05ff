#include "aggregates/fmu/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace aggsim::fmu {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void no_folder(const fs::path& parent, int cause) {
  throw Error(fmt::format("cannot be unpacked in {}: {}; set TMPDIR to another folder", parent.string(),
                          std::strerror(cause)));
}

fs::path make_folder(const fs::path& parent, const char* pattern) {
  std::string path = fs::absolute(parent / pattern);
  if (mkdtemp(path.data()) == nullptr) no_folder(parent, errno);
  return path;
}

// Starts a shell that removes the folder once this process has ended, however it ends: it reads a pipe that
// only this process holds open. Gives 0, or an errno.
int remove_after_exit(const fs::path& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::array<const char*, 5> words{"/bin/sh", "-c", R"(trap '' HUP INT TERM; read -r _; rm -rf -- "$0")",
                                   folder.c_str(), nullptr};
  const int fault =
      posix_spawn(nullptr, words[0], &actions, &attributes, const_cast<char**>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  return fault;
}

// The coordinator removes its scratch folder, but gives one only to hosts on its own machine.
fs::path make_parent() {
  if (const char* scratch = std::getenv("AGGSIM_SCRATCH"); scratch != nullptr && *scratch != 0)
    return scratch;
  const char* chosen = std::getenv("TMPDIR");
  fs::path own = make_folder(chosen != nullptr && *chosen != 0 ? chosen : "/tmp", "aggsim-XXXXXX");
  if (const int fault = remove_after_exit(own)) {
    fs::remove(own);
    no_folder(own, fault);
  }
  return own;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  static const fs::path parent = make_parent();
  place = make_folder(parent, "fmu-XXXXXX");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(place, ignored);
}

}  // namespace aggsim::fmu
