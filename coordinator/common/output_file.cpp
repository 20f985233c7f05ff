#include "coordinator/common/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator {
namespace {

constexpr int poll_ms = 100;
constexpr int polls_after_interrupt = 5;
constexpr std::size_t output_buffer_bytes = 64 << 10;

}  // namespace

bool DescriptorWriter::wait_until_writable() {
  pollfd writable{descriptor, POLLOUT, 0};
  for (int left = polls_after_interrupt; left > 0; left -= stop.stop_requested() ? 1 : 0) {
    if (poll(&writable, 1, stalled ? 0 : poll_ms) > 0) return true;
  }
  stalled = true;
  return false;
}

int DescriptorWriter::write_all(std::string_view text) {
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0) return errno;
  // A pipe that has room takes so much without blocking. Its flags are shared with other processes.
  const bool may_block = !S_ISREG(facts.st_mode) && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  while (!text.empty()) {
    if (!wait_until_writable()) return EINTR;
    const ssize_t count = write(descriptor, text.data(),
                                may_block ? std::min<std::size_t>(text.size(), PIPE_BUF) : text.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) return errno;
    if (count > 0) text.remove_prefix(count);
  }
  return 0;
}

OutputFile::OutputFile(std::string file_path, std::string contents, const std::stop_token& stop)
    : path(std::move(file_path)),
      what(std::move(contents)),
      file(open_file(stop)),
      writer(file.get(), stop) {}

Descriptor OutputFile::open_file(const std::stop_token& stop) const {
  while (true) {
    Descriptor opened(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666));
    if (opened) return opened;
    const int code = errno;
    // A named pipe opens only once it has a reader.
    if (std::error_code unknown; code != ENXIO || !std::filesystem::is_fifo(path, unknown)) fail(code);
    if (stop.stop_requested()) throw Interrupted();
    poll(nullptr, 0, poll_ms / 10);
  }
}

// What a failed run had sent is kept as far as it can be.
OutputFile::~OutputFile() { writer.write_all(buffer); }

void OutputFile::write(std::string_view text) {
  buffer += text;
  if (buffer.size() >= output_buffer_bytes) flush();
}

void OutputFile::flush() {
  if (buffer.empty()) return;
  const int code = writer.write_all(buffer);
  buffer.clear();
  if (code != 0) fail(code);
}

void OutputFile::fail(int code) const {
  if (code == EINTR) throw Interrupted();
  system_failure("cannot write " + what + " to " + quote(path), code);
}

}  // namespace aggsim::coordinator
