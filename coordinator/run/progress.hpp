#pragma once

#include <chrono>
#include <string>

namespace aggsim::coordinator {

// Tells the user what a slow step is doing: in the progress line on a terminal, and elsewhere in a plain
// line now and then. A quick step shows nothing.
class Progress {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Whether it is time for a new text.
  bool due(Moment now = std::chrono::steady_clock::now()) const { return now >= next; }
  void working(const std::string& text);
  // Nothing has happened since `since`.
  void waiting(const std::string& text, Moment since);

  // For a thread whose runs are only a part of what the progress line shows.
  static void mute_this_thread();

 private:
  void show(const std::string& text);

  Moment start = std::chrono::steady_clock::now();
  Moment next_plain_line = start + std::chrono::seconds(5);
  Moment next = start + std::chrono::milliseconds(300);
  std::chrono::seconds silence{10};
  bool shown = false;
};

}  // namespace aggsim::coordinator
