#pragma once

#include "coordinator/binding/deployment.hpp"
#include "coordinator/conform/conform.hpp"

namespace aggsim::coordinator::conform {

struct TestInput {
  Tag tag;
  std::uint32_t port;
  std::string payload;
  // A rank. Unless it is given, each input has a sender of its own, after the aggregate under test.
  std::uint32_t sender = port + 1;
};

// Signals for each of those inputs, of its own message type, in the order of rule 4. They are the same at
// every call, and hold the awkward cases: time 0, several at one tag, and several microsteps of one time.
std::vector<TestInput> generate_inputs(const PortList& inputs, const ConformOptions& options);

}  // namespace aggsim::coordinator::conform
