#include "coordinator/launch/scratch.hpp"

#include <sys/wait.h>

#include <aggsim/error.hpp>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "coordinator/launch/spawn.hpp"

namespace aggsim::coordinator {
namespace {

// An ipc address holds 107 bytes, of which our own folder and socket take some.
constexpr std::size_t longest_parent = 80;

// Its read ends when the coordinator does. It runs in the background, so every child of the coordinator is a
// host.
constexpr const char* cleanup_script = R"(exec 3<&0; trap '' HUP INT TERM
{ read -r _ <&3; kill -TERM 0; sleep 2; rm -rf -- "$0"; kill -KILL 0; } &)";

}  // namespace

Scratch::Scratch() {
  const char* chosen = std::getenv("TMPDIR");
  const bool fits =
      chosen != nullptr && chosen[0] == '/' && std::string_view(chosen).size() <= longest_parent;
  const std::string parent = fits ? chosen : "/tmp";
  path = parent + "/aggsim-XXXXXX";
  if (mkdtemp(path.data()) == nullptr)
    system_failure("cannot make a folder in " + quote(parent) + " (set TMPDIR)", errno);
  try {
    Pipe pipe;
    group_id = spawn({{"/bin/sh", "-c", cleanup_script, path}, "/"}, {.input = pipe.reading.get()}, 0);
    lifeline = std::move(pipe.writing);
  } catch (const Error&) {
    std::filesystem::remove(path);
    throw;
  }
  while (waitpid(group_id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

Scratch::~Scratch() {
  killpg(group_id, SIGKILL);
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace aggsim::coordinator
