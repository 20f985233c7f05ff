#pragma once

#include <string_view>

namespace aggsim {

// Receives what a simulation has to say while it works. The engine writes to no terminal itself.
// Calls come on the thread that called the simulation, and must not call that simulation again.
class Observer {
 public:
  virtual ~Observer() = default;

  // One line: a host's output, or a notice such as whom the run waits for. By default it goes to stderr.
  virtual void on_message(std::string_view line);
  // A hint about the model, which each run of it repeats.
  virtual void on_hint(std::string_view /*line*/) {}

  // If so, `on_progress` is called several times a second during a slow step. If not, progress comes now
  // and then as a message.
  virtual bool shows_progress() const { return false; }
  // Replaces the last such text. An empty one removes it.
  virtual void on_progress(std::string_view /*text*/) {}

  // Called about ten times a second while the simulation waits for hosts: the place to request a stop.
  virtual void on_poll() {}
};

}  // namespace aggsim
