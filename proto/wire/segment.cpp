#include "proto/wire/segment.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

namespace aggsim::wire {
namespace {

static_assert(sizeof(Segment) == Segment::total_bytes);

// 1, plus the 64-bit words, the last of which is filled with zeros.
std::uint64_t checksum_of(std::string_view bytes) {
  const auto word_at = [&](std::size_t at, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, size);
    return word;
  };
  std::array<std::uint64_t, 4> sums{1};
  std::size_t at = 0;
  for (; at + sizeof sums <= bytes.size(); at += sizeof sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += word_at(at + 8 * i, 8);
  }
  for (; at + 8 <= bytes.size(); at += 8) sums[0] += word_at(at, 8);
  return sums[0] + sums[1] + sums[2] + sums[3] + word_at(at, bytes.size() - at);
}

}  // namespace

void Segment::Unmap::operator()(Segment* segment) const { munmap(segment, total_bytes); }

Segment::Mapping Segment::map(int descriptor) {
  void* const memory = mmap(nullptr, total_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, total_bytes, MADV_DONTFORK);
  return Mapping(static_cast<Segment*>(memory));
}

std::uint64_t Segment::publish(Slot& slot, std::uint32_t number, std::string_view envelope) {
  const std::uint64_t checksum = checksum_of(envelope);
  envelope.copy(data.data(), data.size());
  slot.size.store(static_cast<std::uint32_t>(envelope.size()), std::memory_order_relaxed);
  slot.checksum.store(checksum, std::memory_order_relaxed);
  slot.number = number;
  return checksum;
}

std::optional<std::string_view> Segment::copy(const Slot& slot, std::string& buffer) const {
  const std::size_t size = slot.size;
  if (size > capacity) return std::nullopt;
  if (buffer.size() < size) buffer.resize(size);
  std::memcpy(buffer.data(), data.data(), size);
  const std::string_view envelope(buffer.data(), size);
  return checksum_of(envelope) == slot.checksum ? std::optional(envelope) : std::nullopt;
}

// std::atomic::wait serves only within one process.
void Segment::sleep_while_sent_is(std::uint32_t number) {
  sleeping = 1;
  syscall(SYS_futex, &sent, FUTEX_WAIT, number, nullptr);
  sleeping.store(0, std::memory_order_relaxed);
}

void Segment::wake() { syscall(SYS_futex, &sent, FUTEX_WAKE, 1); }

}  // namespace aggsim::wire
