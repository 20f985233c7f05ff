#include "coordinator/launch/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace aggsim::coordinator {
namespace {

constexpr std::size_t longest_line = 8192;
constexpr std::size_t lines_kept = 12;
// As much as a pipe holds, so that one read takes all that a dead process has left.
constexpr std::size_t read_size = 64 << 10;

}  // namespace

Process::Process(const Command& command, pid_t group, LineSink sink, int input) : on_line(std::move(sink)) {
  Pipe ends;
  id = spawn(command, {.input = input, .output = ends.writing.get(), .errors = ends.writing.get()}, group);
  pipe = std::move(ends.reading);
  fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  if (status()) return;
  kill(id, SIGKILL);
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Process::end_line() {
  if (line.ends_with('\r')) line.pop_back();
  on_line(line);
  if (tail.size() == lines_kept) tail.pop_front();
  tail.push_back(std::exchange(line, {}));
}

void Process::read_output() {
  if (drained) return;
  std::array<char, read_size> bytes;
  const ssize_t count = read(pipe.get(), bytes.data(), bytes.size());
  for (ssize_t i = 0; i < count; ++i) {
    if (bytes[i] != '\n') line += bytes[i];
    if (bytes[i] == '\n' || line.size() == longest_line) end_line();
  }
  drained = count == 0;
  if ((count == 0 || ended) && !line.empty()) end_line();
}

std::optional<int> Process::status() {
  int value = 0;
  if (!ended && waitpid(id, &value, WNOHANG) == id) {
    ended = value;
    read_output();
  }
  return ended;
}

std::optional<int> Process::wait_until(std::chrono::steady_clock::time_point deadline) {
  while (!status() && std::chrono::steady_clock::now() < deadline) {
    // A process is reaped a moment after its output ends. Its children may keep the pipe open for longer.
    const timespec pause{0, drained ? 100'000 : 5'000'000};
    pollfd readable{drained ? -1 : pipe.get(), POLLIN, 0};
    if (ppoll(&readable, 1, &pause, nullptr) > 0) read_output();
  }
  return ended;
}

void Process::terminate() {
  if (!status()) kill(id, SIGTERM);
}

}  // namespace aggsim::coordinator
