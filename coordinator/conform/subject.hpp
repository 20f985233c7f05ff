#pragma once

#include "coordinator/conform/conform.hpp"
#include "coordinator/conform/verdict.hpp"
#include "coordinator/run/fleet.hpp"

namespace aggsim::coordinator::conform {

// The host has sent a Failure, as any may. The text is its own.
struct Refusal : Error {
  using Error::Error;
};

// One process of the command under test. It is never waited for without a bound. Every method may throw
// Fault, Refusal or Interrupted, after which it is fit only to be destroyed.
class Subject {
 public:
  explicit Subject(const ConformOptions& conform_options);

  const v1::Hello& hello() const { return fleet.hello(0); }
  bool can(v1::Capability capability) const { return fleet.can(0, capability); }

  void tell(v1::Envelope message) { fleet.send(0, message); }
  v1::Envelope ask(v1::Envelope question, v1::Envelope::BodyCase wanted);
  // Expects it to be there still, and then to exit with status 0.
  void say_goodbye();

 private:
  MachineClock::time_point deadline() const;

  const ConformOptions& options;
  Fleet fleet;
};

// For an Error that came of reading one of its messages.
Fault malformed(const Error& error);

}  // namespace aggsim::coordinator::conform
