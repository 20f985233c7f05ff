#include "coordinator/common/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <aggsim/error.hpp>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace aggsim::coordinator {
namespace {

// A connection, and a pipe for its output.
constexpr std::size_t descriptors_a_host = 2;
constexpr std::size_t descriptors_a_run = 24;

}  // namespace

void system_failure(const std::string& what, int code) {
  throw Error(what + ": " + std::generic_category().message(code));
}

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) system_failure("cannot make a pipe", errno);
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
}

void reserve_descriptors(std::size_t hosts, std::size_t jobs, std::size_t further) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  std::error_code unknown;
  const auto in_use = std::distance(std::filesystem::directory_iterator("/proc/self/fd", unknown), {});
  const std::size_t needed =
      static_cast<std::size_t>(in_use) + jobs * (descriptors_a_run + descriptors_a_host * hosts + further);
  if (needed <= limit.rlim_max) return;
  throw Error(
      fmt::format("{} processes need {} open files, but the limit is {}; raise it with `ulimit -n {}`, or {}",
                  hosts * jobs, needed, limit.rlim_max, needed,
                  jobs > 1 ? "lower --jobs" : "put aggregates together with --group all"));
}

}  // namespace aggsim::coordinator
