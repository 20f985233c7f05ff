#include "coordinator/run/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/run/console.hpp"

namespace aggsim::coordinator {
namespace {

thread_local bool muted = false;

}  // namespace

Progress::~Progress() {
  if (shown) console::show_progress("");
}

void Progress::mute_this_thread() { muted = true; }

void Progress::show(const std::string& text) {
  next = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  if (muted) return;
  shown = true;
  console::show_progress(text);
}

void Progress::working(const std::string& text) {
  constexpr Moment::duration longest_gap = std::chrono::minutes(5);
  show(text);
  const Moment now = std::chrono::steady_clock::now();
  if (muted || console::is_terminal() || now < next_plain_line) return;
  next_plain_line = now + std::min(now - start, longest_gap);
  console::say(text);
}

void Progress::waiting(const std::string& text, Moment since) {
  const auto waited =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - since);
  const std::string line = fmt::format("{} ({} s)", text, waited.count());
  show(line);
  if (waited < silence || (console::is_terminal() && !muted)) return;
  silence *= 3;
  console::say(line);
}

}  // namespace aggsim::coordinator
