#include "aggregates/sdk/host/host_segment.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <cstdlib>
#include <thread>

#include "proto/wire/connection_info.hpp"

namespace aggsim::host {
namespace {

// Opened for reading too, a pipe raises no SIGPIPE.
int open_named_by(const char* variable) {
  const char* path = std::getenv(variable);
  return path != nullptr ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

}  // namespace

std::unique_ptr<HostSegment> HostSegment::open(std::string_view token) {
  const int file = open_named_by(wire::segment_variable);
  if (file < 0) return nullptr;
  // In another namespace of processes, the path may lead to any file.
  wire::Segment::Mapping mapped;
  if (fcntl(file, F_GET_SEALS) > 0 && lseek(file, 0, SEEK_END) == wire::Segment::total_bytes)
    mapped = wire::Segment::map(file);
  close(file);
  const int notify_pipe = mapped && mapped->has_token(token) ? open_named_by(wire::notify_variable) : -1;
  return notify_pipe >= 0 ? std::make_unique<HostSegment>(std::move(mapped), notify_pipe) : nullptr;
}

HostSegment::~HostSegment() { close(pipe); }

void HostSegment::wait(std::uint64_t received) {
  const auto last = static_cast<std::uint32_t>(received);
  const auto has_come = [&] { return memory->sent != last || has_ended; };
  if (spinner.spin_until(has_come)) return;
  may_sleep = true;
  while (!has_come()) memory->sleep_while_sent_is(last);
  may_sleep = false;
}

std::optional<std::string_view> HostSegment::take(std::uint64_t received) {
  taken = static_cast<std::uint32_t>(received + 1);
  if (memory->advance.number != taken) {
    taken.reset();
    return std::nullopt;
  }
  const std::optional<std::string_view> bytes = memory->copy(memory->advance, buffer);
  if (!bytes) throw Error("this host's shared memory has been overwritten");
  return bytes;
}

void HostSegment::publish(std::uint32_t number, std::string_view envelope) {
  memory->publish(memory->report, number, envelope);
  const std::uint32_t id = memory->notify;
  // If this fails, the coordinator still finds the report in its next sweep.
  if (id != 0) std::ignore = write(pipe, &id, sizeof id);
}

// Only the coordinator may change the futex's word, so a wake-up can come just before the sleep, and be lost.
void HostSegment::end_waits() {
  for (has_ended = true; may_sleep; std::this_thread::sleep_for(std::chrono::milliseconds(1))) memory->wake();
}

}  // namespace aggsim::host
