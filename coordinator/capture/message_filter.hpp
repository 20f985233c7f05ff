#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <optional>

namespace aggsim::coordinator::capture {

// Chooses the messages that decide what a host does, and its answers to them. Snapshots change nothing.
class MessageFilter {
 public:
  bool admits(const v1::Envelope& message) {
    using Body = v1::Envelope;
    const auto asks_for = [&](Body::BodyCase answer) {
      awaited = answer;
      return true;
    };
    if (has_failed) return false;
    switch (message.body_case()) {
      case Body::kSetup:
        return asks_for(Body::kReady);
      case Body::kAdvance:
        return asks_for(Body::kReport);
      case Body::kFinish:
        return asks_for(Body::kResults);
      case Body::kConnect:
        return true;
      case Body::kFailure:
        has_failed = true;
        return true;
      case Body::kSnapshot:
        ++snapshots;
        return false;
      default:
        break;
    }
    if (message.has_results() && snapshots > 0) {
      --snapshots;
      return false;
    }
    if (!awaited || message.body_case() != *awaited) return false;
    awaited.reset();
    return true;
  }

 private:
  std::optional<v1::Envelope::BodyCase> awaited;
  int snapshots = 0;  // That have yet to be answered.
  bool has_failed = false;
};

}  // namespace aggsim::coordinator::capture
