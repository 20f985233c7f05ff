#include "coordinator/launch/spawn.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "coordinator/common/descriptor.hpp"
#include "coordinator/launch/python.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

std::vector<char*> environment_with(const std::vector<std::string>& added) {
  std::vector<char*> all = pointers_to(added);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(added, [&](const std::string& one) { return one.starts_with(name); })) {
      all.push_back(*entry);
    }
  }
  all.push_back(nullptr);
  return all;
}

bool is_executable(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

pid_t spawn(const Command& command, Streams streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const int stream : {streams.input, streams.output, streams.errors}) {
    if (stream >= 0) {
      posix_spawn_file_actions_adddup2(&actions, stream, number++);
    } else {
      posix_spawn_file_actions_addopen(&actions, number++, "/dev/null", O_RDWR, 0);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, number);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> words = pointers_to(command.words);
  words.push_back(nullptr);
  pid_t id = 0;
  const int code = posix_spawnp(&id, words[0], &actions, &attributes, words.data(),
                                environment_with(command.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code == 0) return id;
  const std::string subject = "cannot start " + quote(command.words[0]);
  if (code == ENOEXEC)
    throw Error(subject +
                ": it is no program for this machine; a script needs a first line such as #!/bin/sh");
  if (code == ENOENT && is_executable(command.words[0])) {
    throw Error(subject +
                ": the interpreter on its first line does not exist, or that line ends in a carriage return");
  }
  system_failure(subject, code);
}

void become(const Command& command) {
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  std::vector<char*> words = pointers_to(command.words);
  words.push_back(nullptr);
  execvpe(words[0], words.data(), environment_with(command.environment).data());
  const int code = errno;
  system_failure("cannot start " + quote(command.words[0]), code);
}

std::string describe_exit(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

std::string environment_variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string find_executable(const std::string& word, const std::string& programs) {
  if (word.find('/') != std::string::npos) {
    if (is_executable(word) || is_python_script(word)) return word;
    std::error_code missing;
    if (!fs::exists(word, missing))
      throw Error("the command " + quote(word) + " does not exist; check its path, or build it");
    if (fs::is_directory(word, missing)) throw Error("the command " + quote(word) + " is a folder");
    throw Error("the command " + quote(word) + " is not executable; allow it with chmod +x");
  }
  if (const fs::path beside = fs::path(programs) / word; !programs.empty() && is_executable(beside))
    return beside;
  std::istringstream folders(environment_variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_executable(fs::path(folder) / word)) return fs::absolute(fs::path(folder) / word);
  }
  throw Error("the command " + quote(word) + " is neither beside aggsim nor on PATH; " +
              (word.find(' ') != std::string::npos
                   ? "write a command with arguments as a list, such as [python3, pump.py]"
                   : "for a file beside the model, write ./" + word));
}

}  // namespace aggsim::coordinator
