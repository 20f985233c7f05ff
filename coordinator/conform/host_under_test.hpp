#pragma once

#include "coordinator/conform/check_results.hpp"
#include "coordinator/conform/conform.hpp"
#include "coordinator/hosts/host_set.hpp"

namespace aggsim::coordinator::conform {

// The host has sent a Failure, as any may. The text is its own.
struct ReportedFailure : Error {
  using Error::Error;
};

// The host has found a mistake in a Setup.
struct RefusedSetup : ReportedFailure {
  using ReportedFailure::ReportedFailure;
};

// One process of the command under test. It is never waited for without a bound. Every method may throw
// CheckFailed, ReportedFailure or Interrupted, after which it is fit only to be destroyed.
class HostUnderTest {
 public:
  explicit HostUnderTest(const ConformOptions& conform_options);

  const v1::Hello& hello() const { return host_set.hello(0); }
  bool can(v1::Capability capability) const { return host_set.can(0, capability); }

  void tell(v1::Envelope message) { host_set.send(0, message); }
  v1::Envelope ask(v1::Envelope question, v1::Envelope::BodyCase wanted);
  // Expects it to be there still, and then to exit with status 0.
  void say_goodbye();

 private:
  MachineClock::time_point deadline() const;

  const ConformOptions& options;
  HostSet host_set;
};

// For an Error that came of reading one of its messages.
CheckFailed malformed(const Error& error);

}  // namespace aggsim::coordinator::conform
