#include "coordinator/run/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <atomic>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "coordinator/run/interrupt.hpp"

namespace aggsim::coordinator {
namespace {

constexpr int poll_ms = 100;
constexpr int polls_after_interrupt = 5;
constexpr std::size_t output_buffer_bytes = 64 << 10;

// False if it has been given up.
bool await_room(int descriptor) {
  static std::atomic<int> stalled = -1;
  pollfd writable{descriptor, POLLOUT, 0};
  for (int left = polls_after_interrupt; left > 0; left -= interrupted() ? 1 : 0) {
    if (poll(&writable, 1, stalled == descriptor ? 0 : poll_ms) > 0) return true;
  }
  stalled = descriptor;
  return false;
}

}  // namespace

int write_all(int descriptor, std::string_view text) {
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0) return errno;
  // A pipe that has room takes so much without blocking. Its flags are shared with other processes.
  const bool may_block = !S_ISREG(facts.st_mode) && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  while (!text.empty()) {
    if (!await_room(descriptor)) return EINTR;
    const ssize_t count = write(descriptor, text.data(),
                                may_block ? std::min<std::size_t>(text.size(), PIPE_BUF) : text.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) return errno;
    if (count > 0) text.remove_prefix(count);
  }
  return 0;
}

OutputFile::OutputFile(std::string file_path, std::string contents)
    : path(std::move(file_path)), what(std::move(contents)) {
  while (
      !(file = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666)))) {
    const int code = errno;
    // A named pipe opens only once it has a reader.
    if (std::error_code unknown; code != ENXIO || !std::filesystem::is_fifo(path, unknown)) fail(code);
    if (interrupted()) throw Interrupted();
    poll(nullptr, 0, poll_ms / 10);
  }
}

// What a failed run had sent is kept as far as it can be.
OutputFile::~OutputFile() { write_all(file.get(), buffer); }

void OutputFile::write(std::string_view text) {
  buffer += text;
  if (buffer.size() >= output_buffer_bytes) flush();
}

void OutputFile::flush() {
  if (buffer.empty()) return;
  const int code = write_all(file.get(), buffer);
  buffer.clear();
  if (code != 0) fail(code);
}

void OutputFile::fail(int code) const {
  if (code == EINTR) throw Interrupted();
  system_failure("cannot write " + what + " to " + quote(path), code);
}

}  // namespace aggsim::coordinator
