#include "coordinator/transport/segments.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_polled = 32;

std::string path_of(const Descriptor& file) { return fmt::format("/proc/{}/fd/{}", getpid(), file.get()); }

}  // namespace

OwnedSegment::OwnedSegment(Segments& all, std::string host_token, void* its_owner)
    : segments(all),
      belongs_to(its_owner),
      token(std::move(host_token)),
      id(++all.last_id),
      file(memfd_create("aggsim-segment", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // Without the seals a host could truncate it, and the coordinator's next read would raise SIGBUS.
  if (file && fchmod(file.get(), S_IRUSR | S_IWUSR) == 0 &&
      ftruncate(file.get(), wire::Segment::total_bytes) == 0 &&
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
    memory = wire::Segment::map(file.get());
  if (!memory) system_failure("cannot make its shared memory; run without --transport shared", errno);
  token.copy(memory->token.data(), memory->token.size());
  segments.by_id[id] = this;
}

OwnedSegment::~OwnedSegment() {
  stop_waiting();
  segments.by_id.erase(id);
}

std::string OwnedSegment::path() const { return path_of(file); }

std::string& OwnedSegment::buffer() { return segments.buffer; }

void OwnedSegment::publish(std::uint32_t number, std::string_view envelope) {
  stop_waiting();
  is_damaged = is_damaged || !is_intact();
  checksum = memory->publish(memory->advance, stored = number, envelope);
  is_awaited = true;
  segments.polled.push_back(this);
  announce(number);
  if (segments.polled.size() > most_polled) segments.ask_for_notifications(most_polled / 2);
}

void OwnedSegment::announce(std::uint64_t number) {
  const std::uint32_t before = std::exchange(sent, static_cast<std::uint32_t>(number));
  if (memory->sent.exchange(sent) != before) is_damaged = true;
  if (memory->sleeping != 0) memory->wake();
}

bool OwnedSegment::is_intact() const {
  const std::uint32_t reported = memory->report.number;
  return memory->advance.number == stored && memory->advance.checksum == checksum && memory->sent == sent &&
         memory->notify == (notifies ? id : 0) && (reported == answered || reported == stored) &&
         memory->has_token(token);
}

std::optional<std::string_view> OwnedSegment::take() {
  const bool can_be_read = !is_damaged && is_intact();
  stop_waiting();
  answered = stored;
  return can_be_read ? memory->copy(memory->report, buffer()) : std::nullopt;
}

void OwnedSegment::stop_waiting() {
  is_awaited = false;
  std::erase(segments.polled, this);
  if (!std::exchange(notifies, false)) return;
  memory->notify = 0;
  --segments.notifying;
}

Segments::Segments() { fcntl(pipe.reading.get(), F_SETFL, O_NONBLOCK); }

std::string Segments::notify_path() const { return path_of(pipe.writing); }

void Segments::poll(OwnedSegment& segment) {
  if (std::ranges::count(polled, &segment) == 0) polled.push_back(&segment);
}

void Segments::read_notifications() {
  std::array<std::uint32_t, most_polled> ids{};
  const ssize_t size = std::max<ssize_t>(read(descriptor(), ids.data(), sizeof ids), 0);
  for (const std::uint32_t id : std::span(ids.data(), size / sizeof ids[0])) {
    const auto found = by_id.find(id);
    if (found != by_id.end() && found->second->is_awaited && found->second->is_ready()) poll(*found->second);
  }
}

OwnedSegment* Segments::first_ready() const {
  const auto found = std::ranges::find_if(polled, &OwnedSegment::is_ready);
  return found != polled.end() ? *found : nullptr;
}

// Each side writes its own word and then reads the other's, so one of them sees that the report is there.
void Segments::ask_for_notifications(std::size_t left_polled) {
  const auto end = polled.end() - static_cast<std::ptrdiff_t>(left_polled);
  const auto will_notify = [&](OwnedSegment* segment) {
    if (segment->is_ready()) return false;
    if (!std::exchange(segment->notifies, true)) ++notifying;
    segment->memory->notify = segment->id;
    return !segment->is_ready();
  };
  polled.erase(std::remove_if(polled.begin(), end, will_notify), end);
}

bool Segments::prepare_to_sleep() {
  ask_for_notifications(0);
  return polled.empty();
}

void Segments::sweep() {
  for (const auto& [id, segment] : by_id) {
    segment->is_damaged = segment->is_damaged || !segment->is_intact();
    if (segment->is_ready()) poll(*segment);
    // Its word `sleeping` may have been cleared before the last announcement.
    if (std::exchange(segment->swept, segment->sent) != segment->sent) segment->memory->wake();
  }
}

}  // namespace aggsim::coordinator
