#include "coordinator/experiment/progress_bar.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

std::string show_span(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::string progress_text(std::uint64_t done, std::uint64_t expected, std::uint64_t made, double seconds,
                          bool may_grow) {
  constexpr std::uint64_t width = 20;
  const std::string text = fmt::format("[{:-<{}}] {} of {}", std::string(width * done / expected, '#'), width,
                                       show_count(done), count_of(expected, "run"));
  if (made == 0) return fmt::format("{}, {} so far", text, show_span(seconds));
  const double left = seconds * static_cast<double>(expected - done) / static_cast<double>(made);
  return fmt::format("{}, {} {} left", text,
                     may_grow ? "and more if the choice stays open; at least" : "about", show_span(left));
}

double ProgressBar::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void ProgressBar::show(std::uint64_t done, std::uint64_t expected, std::uint64_t made, std::uint64_t failed) {
  if (!progress.due()) return;
  const std::string text = progress_text(done, expected, made, seconds(), may_grow) +
                           (failed > 0 ? "; " + show_count(failed) + " failed" : "");
  progress.working(text);
}

}  // namespace aggsim::coordinator
