#pragma once

#include <aggsim/v1/protocol.pb.h>

#include "coordinator/binding/deployment.hpp"

namespace aggsim::coordinator::capture {

// The ports of one host, by its own numbers.
class PortTable {
 public:
  struct Port {
    std::string name;  // "desk.out".
    const MessageKind* kind;
    int aggregate;  // Its place in Setup.
  };

  // Throws Error for a Ready that no correct host sends.
  PortTable(const v1::Setup& setup, const v1::Ready& ready);
  PortTable(const PortTable&) = delete;
  PortTable& operator=(const PortTable&) = delete;

  std::vector<Port> inputs;
  std::vector<Port> outputs;

 private:
  MessageKinds kinds;
};

// From the numbers that ports had in a capture to those that they have now, since their author may have added
// some or changed their order.
class PortMapping {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  // `links` is the capture's. Throws Error, in words that follow the aggregate's name, if a port that they
  // link is gone or carries another message.
  PortMapping(const PortTable& before, const PortTable& now, const v1::Connect& links);

  const v1::Connect& connect() const { return mapped; }
  std::uint32_t input(std::uint32_t captured) const { return inputs[captured]; }
  // `absent` for one that had no link, and is gone.
  std::uint32_t output(std::uint32_t captured) const { return outputs[captured]; }

 private:
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> outputs;
  v1::Connect mapped;
};

}  // namespace aggsim::coordinator::capture
