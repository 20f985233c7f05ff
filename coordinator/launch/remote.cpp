#include "coordinator/launch/remote.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <csignal>
#include <sstream>

#include "coordinator/launch/shell.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::string_view start_mark = "aggsim-started ";
constexpr int ssh_failed = 255;
constexpr int not_found = 127;

// It is one command, so the shell reads all of it first, and leaves the rest of its input to the watcher.
// sshd and Slurm make the shell the leader of a process group, which is how the host's children go too.
// Only the host gets the variables, since a model's own could upset the shell and its helpers.
constexpr const char* script = R"({{
exec 2>&1 3<&0 </dev/null
connect={address} origin="{origin}"
case $origin in *:*) origin="[$origin]";; esac
[ {port} = 0 ] || [ -z "$origin" ] || connect="tcp://$origin:{port}"
echo "aggsim-started $connect {node}"
missing() {{ printf '%s; nothing is copied, so it must be on this machine too\n' "$1"; exit 127; }}
folder={folder} beside={beside} program={program}
cd "$folder" 2>/dev/null || missing "the folder \"$folder\" does not exist, or cannot be entered"
case $program in
  */*) [ -f "$program" ] && [ -x "$program" ] || missing "the command \"$program\" is missing, or not executable";;
  *) if [ -f "$beside/$program" ] && [ -x "$beside/$program" ]; then program=$beside/$program
     elif found=$(command -v -- "$program"); then program=$found
     else missing "the command \"$program\" is neither in \"$beside\" nor on PATH"
     fi;;
esac
{{
  while timeout {silence} sh -c 'read -r _' <&3; do :; done
  trap '' TERM; kill -TERM -$$; sleep 1; kill -KILL -$$
}} >/dev/null 2>&1 &
(set -- "$program" {arguments}; export {variables} AGGSIM_CONNECT="$connect"; exec "$@") 3<&-
status=$?
trap '' TERM; kill -TERM -$$ $! 2>/dev/null
exit $status
}}
)";

template <class Iterator>
std::string shell_words(Iterator first, Iterator last) {
  std::string text;
  for (; first != last; ++first) text += shell_word(*first) + " ";
  return text;
}

std::string script_for(const RemoteCommand& remote_command, const ShellTemplate& shell) {
  const auto& [words, folder, variables] = remote_command.command;
  return fmt::format(script, fmt::arg("variables", shell_words(variables.begin(), variables.end())),
                     fmt::arg("address", shell_word(remote_command.address)),
                     fmt::arg("origin", shell.origin), fmt::arg("node", shell.node),
                     fmt::arg("port", remote_command.port_at_origin), fmt::arg("folder", shell_word(folder)),
                     fmt::arg("beside", shell_word(remote_command.programs)),
                     fmt::arg("program", shell_word(words.front())),
                     fmt::arg("arguments", shell_words(words.begin() + 1, words.end())),
                     fmt::arg("silence", remote_command.silence_seconds));
}

}  // namespace

Remote::Remote(ShellTemplate way, const RemoteCommand& remote_command, Launcher::Turn start_turn)
    : shell(std::move(way)), turn(std::move(start_turn)) {
  const std::string text = script_for(remote_command, shell);
  Pipe pipe;
  const int end = pipe.writing.get();
  const auto size = static_cast<int>(text.size());
  fcntl(end, F_SETFL, O_NONBLOCK);
  if (fcntl(end, F_GETPIPE_SZ) < size) fcntl(end, F_SETPIPE_SZ, size);
  if (write(end, text.data(), text.size()) != size)
    throw Error("its command is too long; put the arguments in a file");
  far_input = std::move(pipe.reading);
  input = std::make_shared<Descriptor>(std::move(pipe.writing));
}

std::unique_ptr<Process> Remote::open(pid_t group, Process::LineSink sink) {
  const Descriptor reading = std::move(far_input);
  return std::make_unique<Process>(shell.command, group, std::move(sink), reading.get());
}

// A login script may have left its last line unended.
bool Remote::is_start_line(std::string_view line) { return line.find(start_mark) != std::string_view::npos; }

void Remote::note_start(std::string_view line) {
  std::istringstream(std::string(line.substr(line.find(start_mark) + start_mark.size()))) >> told_address >>
      node_name;
  turn.reset();
}

bool Remote::ran_host(int wait_status) { return wait_status != W_EXITCODE(not_found, 0); }

std::optional<int> Remote::host_status(int wait_status) const {
  const int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : ssh_failed;
  if (!has_started() || status == ssh_failed) return std::nullopt;
  // A shell gives 128 and the signal's number for a child that was killed.
  const bool killed = status > 128 && status - 128 < NSIG;
  return killed ? W_EXITCODE(0, status - 128) : wait_status;
}

std::string Remote::describe_exit(int wait_status) const {
  if (const std::optional<int> status = host_status(wait_status))
    return ran_host(wait_status) ? coordinator::describe_exit(*status) : "did not start";
  return fmt::format("{} ({} {})", has_started() ? "lost its connection" : "did not start",
                     shell.command.words.front(), coordinator::describe_exit(wait_status));
}

}  // namespace aggsim::coordinator
