#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace aggsim::wire {

// The shared memory of one host and its coordinator, as docs/protocol.md lays it out. It holds one envelope
// at a time: an Advance, and then its Report. Neither side may trust what the other can write.
struct Segment {
  static constexpr std::size_t total_bytes = 512 << 10;
  static constexpr std::size_t capacity = total_bytes - 192;

  // Which envelope is in `data`. The numbers are the low 32 bits of those of the coordinator's envelopes.
  struct Slot {
    std::atomic<std::uint32_t> number;  // Of the Advance, also for its Report. It is written last.
    std::atomic<std::uint32_t> size;
    std::atomic<std::uint64_t> checksum;
  };

  // Written by the coordinator.
  alignas(64) Slot advance;
  std::atomic<std::uint32_t> sent;    // Its last envelope, by either way. The host's futex.
  std::atomic<std::uint32_t> notify;  // If not 0, the host writes it to the pipe once the Report is stored.
  // Written by the host.
  alignas(64) Slot report;
  std::atomic<std::uint32_t> sleeping;
  // Written once.
  alignas(64) std::array<char, 32> token;
  alignas(64) std::array<char, capacity> data;

  struct Unmap {
    void operator()(Segment* segment) const;
  };
  using Mapping = std::unique_ptr<Segment, Unmap>;
  // Null if that fails.
  static Mapping map(int descriptor);

  bool has_token(std::string_view wanted) const {
    return std::string_view(token.data(), token.size()) == wanted;
  }
  // Stores an envelope that fits, and gives its checksum. That must come from memory that no one else can
  // write.
  std::uint64_t publish(Slot& slot, std::uint32_t number, std::string_view envelope);
  // Copies the envelope to `buffer`, and gives it. Nothing if it is not what was published.
  std::optional<std::string_view> copy(const Slot& slot, std::string& buffer) const;

  // May return early.
  void sleep_while_sent_is(std::uint32_t number);
  void wake();
};

}  // namespace aggsim::wire
