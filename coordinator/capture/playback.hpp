#pragma once

#include "coordinator/capture/capture.hpp"
#include "coordinator/capture/lone_host.hpp"

namespace aggsim::coordinator::capture {

struct Verdict {
  bool agrees = false;
  std::string text;  // Lines for the user, with no break after the last.
};

// Takes a host that has just said `hello` through the capture. `setup` is the captured one, with today's
// paths. With `single_tags`, each window holds one tag. Throws Refused or Interrupted.
Verdict play_back(const Capture& capture, v1::Setup setup, const v1::Hello& hello, LoneHost& host,
                  bool single_tags);

}  // namespace aggsim::coordinator::capture
