#include "coordinator/launch/slurm.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view granted_mark = "aggsim-granted ";
// salloc keeps the job for as long as this runs, which is until its input ends.
constexpr const char* holder =
    R"(echo "aggsim-granted $SLURM_JOB_ID $SLURM_JOB_CPUS_PER_NODE"; read -r _; :)";

auto in(std::chrono::milliseconds time) { return std::chrono::steady_clock::now() + time; }

std::string partition_in(const std::vector<std::string>& options) {
  std::string partition = environment_variable("SALLOC_PARTITION");
  for (const std::string& option : options) {
    for (const std::string_view start : {"--partition=", "-p"}) {
      if (option.starts_with(start)) partition = option.substr(start.size());
    }
  }
  return partition;
}

// A job that asks for more than its partition has would wait for ever, and hosts can share processors.
std::size_t within_partition(std::size_t processors, const std::string& partition, pid_t group) {
  // Each line is such as "batch* 12/20/0/32": the star marks the default, and the last figure is the total.
  const auto read = [&](std::string_view line) {
    const bool chosen = partition.empty()
                            ? line.find("* ") != std::string_view::npos
                            : line.starts_with(partition + " ") || line.starts_with(partition + "* ");
    const std::size_t total =
        std::strtoul(std::string(line.substr(line.rfind('/') + 1)).c_str(), nullptr, 10);
    if (chosen && total > 0) processors = std::min(processors, total);
  };
  Process({{"sinfo", "--noheader", "--format=%P %C"}}, group, read).wait_until(in(5s));
  return processors;
}

bool sets_size(const std::string& option) {
  return std::ranges::any_of(std::initializer_list<const char*>{"--ntasks", "-n", "--nodes", "-N"},
                             [&](const char* start) { return option.starts_with(start); });
}

}  // namespace

void check_slurm_version(const std::vector<std::string>& srun_options, const Process::LineSink& say) {
  constexpr std::pair least(22, 5);
  std::pair<int, int> version;
  std::string shown;
  // "slurm-wlm 22.05.8".
  const auto read = [&](std::string_view line) {
    const std::string last_word(line.substr(line.rfind(' ') + 1));
    if (line.starts_with("slurm") &&
        std::sscanf(last_word.c_str(), "%d.%d", &version.first, &version.second) == 2)
      shown = last_word;
  };
  Process({{"srun", "--version"}}, 0, read).wait_until(in(5s));
  if (shown.empty() || version >= least) return;
  const std::string problem = fmt::format(
      "this is Slurm {}, and before 22.05 the steps of a job do not share its memory, so a host can wait for "
      "ever to start",
      shown);
  if (std::ranges::none_of(srun_options, [](const std::string& one) { return one.starts_with("--mem"); }))
    throw Error(problem +
                "; use a later Slurm or --launcher ssh, or give each host its part, as in --srun mem=200M");
  say("warning: " + problem + " if the job has too little for all");
}

bool Allocation::surrounds_this_process() { return !environment_variable("SLURM_JOB_ID").empty(); }

Allocation::Allocation(const ResourceRequest& need, const std::vector<std::string>& options,
                       const Process::LineSink& say) {
  if (surrounds_this_process()) {
    if (!options.empty()) say("warning: --salloc has no effect, since aggsim already runs in a Slurm job");
    take(environment_variable("SLURM_JOB_ID"), environment_variable("SLURM_JOB_CPUS_PER_NODE"));
    return;
  }
  const pid_t group = scratch.emplace().group();
  Command command{{"salloc", "--job-name=aggsim"}};
  if (std::ranges::none_of(options, sets_size)) {
    const std::size_t tasks = within_partition(need.processors, partition_in(options), group);
    command.words.push_back(fmt::format("--ntasks={}", tasks));
  }
  if (!need.machines.empty())
    command.words.push_back(fmt::format("--nodelist={}", fmt::join(need.machines, ",")));
  command.words.insert(command.words.end(), options.begin(), options.end());
  command.words.insert(command.words.end(), {"/bin/sh", "-c", holder});
  const auto hear = [this, say](std::string_view line) {
    if (!line.starts_with(granted_mark)) return say(line);
    std::istringstream words{std::string(line.substr(granted_mark.size()))};
    std::string id;
    std::string processors;
    words >> id >> processors;
    take(id, processors);
  };
  Pipe pipe;
  salloc = std::make_unique<Process>(command, group, hear, pipe.reading.get());
  lifeline = std::move(pipe.writing);
}

Allocation::~Allocation() {
  if (!salloc) return;
  lifeline = Descriptor();
  // A job that still waits is withdrawn at a signal. One that has just been granted ends with its holder.
  if (!granted()) salloc->terminate();
  salloc->wait_until(in(10s));
}

// Slurm writes "72(x2),36" for two nodes of 72 and one of 36.
void Allocation::take(std::string job_id, const std::string& processors_of_nodes) {
  job = std::move(job_id);
  std::istringstream runs(processors_of_nodes);
  for (std::string run; std::getline(runs, run, ',');) {
    const std::size_t times = run.find('x');
    nodes.insert(nodes.end(), times == std::string::npos ? 1 : std::strtoul(&run[times + 1], nullptr, 10),
                 Node{std::strtoul(run.c_str(), nullptr, 10)});
  }
}

void Allocation::wait() {
  const std::optional<int> status = salloc ? salloc->wait_until(in(50ms)) : std::nullopt;
  if (!status || granted()) return;
  std::string text = "Slurm gave no allocation: salloc " + describe_exit(*status) + "; see --salloc";
  for (const std::string& line : salloc->last_lines()) text += "\n  " + line;
  throw Error(text);
}

void Allocation::avoid(const std::string& node) {
  if (node.empty() || std::ranges::count(avoided, node) > 0) return;
  avoided.push_back(node);
  if (avoided.size() >= nodes.size()) avoided.erase(avoided.begin());
}

std::vector<std::string> Allocation::place(const std::string& machine) {
  std::vector<std::string> options{"--jobid=" + job};
  if (!machine.empty() && std::ranges::count(avoided, machine) == 0) {
    options.push_back("--nodelist=" + machine);
  } else if (!avoided.empty()) {
    options.push_back(fmt::format("--exclude={}", fmt::join(avoided, ",")));
  } else if (nodes.size() > 1) {
    const auto least_used = std::ranges::min_element(nodes, [](const Node& one, const Node& other) {
      return one.hosts * other.processors < other.hosts * one.processors;
    });
    ++least_used->hosts;
    options.push_back(fmt::format("--relative={}", least_used - nodes.begin()));
  }
  return options;
}

}  // namespace aggsim::coordinator
