#pragma once

#include "coordinator/conform/host_under_test.hpp"
#include "coordinator/conform/inputs.hpp"

namespace aggsim::coordinator::conform {

// What every trial of one type shares: its Setup, its ports, and the inputs that it is given.
struct Fixture {
  // Sets the type up in `host`, and notes what it had to make up. Throws NotTestable if the parameters will
  // not do, and what HostUnderTest throws.
  Fixture(HostUnderTest& host, const v1::Hello::Type& type, const ConformOptions& conform_options,
          CheckResults& checks);

  const ConformOptions& options;
  v1::Envelope setup;
  MessageKinds kinds;
  PortSet ports;
  std::vector<TestInput> inputs;
};

}  // namespace aggsim::coordinator::conform
