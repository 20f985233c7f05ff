#pragma once

#include <aggsim/time.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The two messages of a window as plain values, so that the kernel and the synchronisation need no
// Protocol Buffers. proto/aggsim/v1/protocol.proto says what each field means.
namespace aggsim {

struct Signal {
  Tag tag;                   // Of an input, when it arrives. Of an output, when it was sent.
  std::uint32_t port = 0;    // Counted through all the host's inputs, or all its outputs.
  std::uint32_t sender = 0;  // Of an input, the rank of the sender's name.
  std::uint32_t size = 0;    // Of its payload.
};

struct Signals {
  std::vector<Signal> list;
  std::string payloads;  // One after another.

  void add(Tag tag, std::uint32_t port, std::uint32_t sender, std::string_view payload) {
    add_row(tag, port, sender, static_cast<std::uint32_t>(payload.size()));
    payloads.append(payload);
  }
  // For a signal whose payload is appended separately.
  [[gnu::flatten]] void add_row(Tag tag, std::uint32_t port, std::uint32_t sender, std::uint32_t size) {
    Signal& signal = list.emplace_back();
    signal.tag = tag;
    signal.port = port;
    signal.sender = sender;
    signal.size = size;
  }
  void clear() {
    list.clear();
    payloads.clear();
  }
  // The bytes that each signal counts against a budget, besides its payload.
  static constexpr std::size_t overhead = 24;
  std::size_t bytes() const { return payloads.size() + overhead * list.size(); }
};

struct Advance {
  Tag horizon;
  Tag open_horizon;  // Ignored unless it is after `horizon`.
  Signals inputs;
  std::size_t budget_bytes = SIZE_MAX;
  double budget_seconds = 1e9;
};

struct Report {
  Signals outputs;
  std::optional<Tag> last;
  Tag next = Tag::never();
  Tag quiet_until;  // (0, 0) promises nothing.
  // Only in a watched run.
  Tag ahead;
  std::string last_view;
};

// What a link does to a real value, between two units.
struct Conversion {
  static constexpr std::string_view array_type = "aggsim.v1.Reals";

  double scale = 1;
  double offset = 0;
  bool of_array = false;  // The link carries array_type, and each element is converted.

  bool changes() const { return scale != 1 || offset != 0; }
  double operator()(double value) const { return value * scale + offset; }
  // Appends the serialised message in the other unit. Throws Error if the payload is malformed.
  void append_converted(std::string_view payload, std::string& bytes) const;
};

}  // namespace aggsim
