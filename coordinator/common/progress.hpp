#pragma once

#include <chrono>
#include <string>

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator {

// Tells the user what a slow step is doing: as progress if the observer shows that, and else in a message
// now and then. A quick step shows nothing.
class Progress {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  // `engine` must outlive it.
  explicit Progress(const EngineContext& engine) : context(engine) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Whether it is time for a new text.
  bool due(Moment now = std::chrono::steady_clock::now()) const { return now >= next; }
  void working(const std::string& text);
  // It waits for the user, so no message is needed.
  void standing(const std::string& text) { show(text); }
  // Nothing has happened since `since`.
  void waiting(const std::string& text, Moment since);

 private:
  void show(const std::string& text);

  const EngineContext& context;
  Moment start = std::chrono::steady_clock::now();
  Moment next_plain_line = start + std::chrono::seconds(5);
  Moment next = start + std::chrono::milliseconds(300);
  std::chrono::seconds silence{10};
  bool shown = false;
};

}  // namespace aggsim::coordinator
