#include "coordinator/run/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <mutex>
#include <string>

#include "coordinator/results/columns.hpp"
#include "coordinator/run/output.hpp"

namespace aggsim::coordinator::console {
namespace {

std::mutex guard;
std::string progress;

// Clears the progress line, prints `lines`, and draws the new one.
void redraw(const std::string& lines, std::string new_progress) {
  const std::string text = (progress.empty() ? "" : "\r\033[K") + lines + new_progress;
  write_all(STDERR_FILENO, text);
  progress = std::move(new_progress);
}

}  // namespace

void say(std::string_view line) {
  const std::lock_guard lock(guard);
  redraw(std::string(line) + '\n', progress);
}

bool is_terminal() {
  static const bool answer = isatty(STDERR_FILENO) != 0;
  return answer;
}

void show_progress(std::string_view text) {
  if (!is_terminal()) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::lock_guard lock(guard);
  // A line that wrapped could not be cleared.
  redraw("", std::string(cut_to_width(text, size.ws_col > 0 ? size.ws_col - 1 : 79)));
}

}  // namespace aggsim::coordinator::console
