#include "tools/cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "coordinator/common/output_file.hpp"
#include "coordinator/common/text_format.hpp"
#include "tools/cli/signals.hpp"

namespace aggsim::cli {
namespace {

class Console : public Observer {
 public:
  void on_message(std::string_view line) override {
    const std::lock_guard lock(guard);
    redraw(std::string(line) + '\n', progress);
  }

  // Once, however many replications there are.
  void on_hint(std::string_view line) override {
    const std::lock_guard lock(guard);
    if (hints.emplace(line).second) redraw(std::string(line) + '\n', progress);
  }

  bool shows_progress() const override { return is_terminal; }

  void on_progress(std::string_view text) override {
    if (!is_terminal) return;
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const std::lock_guard lock(guard);
    // A line that wrapped could not be cleared.
    redraw("", std::string(coordinator::cut_to_width(text, size.ws_col > 0 ? size.ws_col - 1 : 79)));
  }

 private:
  // Clears the progress line, prints `lines`, and draws the new one.
  void redraw(const std::string& lines, std::string new_progress) {
    errors.write_all((progress.empty() ? "" : "\r\033[K") + lines + new_progress);
    progress = std::move(new_progress);
  }

  bool is_terminal = isatty(STDERR_FILENO) != 0;
  coordinator::DescriptorWriter errors{STDERR_FILENO, signal_stop_token()};
  std::mutex guard;
  std::string progress;
  std::set<std::string> hints;
};

}  // namespace

const coordinator::EngineContext& engine_context() {
  static const coordinator::EngineContext context{
      signal_stop_token(), std::make_shared<Console>(),
      std::filesystem::read_symlink("/proc/self/exe").parent_path()};
  return context;
}

void console::say(std::string_view line) { engine_context().say(line); }

void console::show_progress(std::string_view text) { engine_context().observer->on_progress(text); }

}  // namespace aggsim::cli
