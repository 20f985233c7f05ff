#pragma once

#include "coordinator/conform/inputs.hpp"
#include "coordinator/conform/subject.hpp"

namespace aggsim::coordinator::conform {

// What every trial of one type shares: its Setup, its ports, and the inputs that it is given.
struct Scene {
  // Sets the type up in `subject`, and notes what it had to make up. Throws Obstacle if the parameters will
  // not do, and what Subject throws.
  Scene(Subject& subject, const v1::Hello::Type& type, const ConformOptions& conform_options,
        Verdict& verdict);

  const ConformOptions& options;
  v1::Envelope setup;
  MessageKinds kinds;
  PortSet ports;
  std::vector<MadeUpInput> inputs;
};

}  // namespace aggsim::coordinator::conform
