#include "coordinator/common/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aggsim::coordinator {

Progress::~Progress() {
  if (shown) context.observer->on_progress("");
}

void Progress::show(const std::string& text) {
  next = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  if (!context.reports_progress) return;
  shown = true;
  context.observer->on_progress(text);
}

void Progress::working(const std::string& text) {
  constexpr Moment::duration longest_gap = std::chrono::minutes(5);
  show(text);
  const Moment now = std::chrono::steady_clock::now();
  if (!context.reports_progress || context.observer->shows_progress() || now < next_plain_line) return;
  next_plain_line = now + std::min(now - start, longest_gap);
  context.say(text);
}

void Progress::waiting(const std::string& text, Moment since) {
  const auto waited =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - since);
  const std::string line = fmt::format("{} ({} s)", text, waited.count());
  show(line);
  if (waited < silence || (context.observer->shows_progress() && context.reports_progress)) return;
  silence *= 3;
  context.say(line);
}

}  // namespace aggsim::coordinator
