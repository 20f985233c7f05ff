#include "coordinator/launch/threads.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <aggsim/error.hpp>
#include <latch>
#include <system_error>
#include <thread>
#include <vector>

namespace aggsim::coordinator {
namespace {

// Its own, and two of ZeroMQ's.
constexpr std::size_t threads_a_job = 3;
constexpr std::size_t bytes_a_job = 8 << 20;

bool can_have(std::size_t thread_count, std::size_t bytes) {
  std::latch release(1);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  void* memory = MAP_FAILED;
  try {
    while (threads.size() < thread_count) threads.emplace_back([&] { release.wait(); });
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  } catch (const std::exception&) {
    memory = MAP_FAILED;
  }
  release.count_down();
  return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

}  // namespace

bool memory_is_limited() {
  rlimit address_space{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &address_space);
  getrlimit(RLIMIT_DATA, &data);
  return address_space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

void reserve_threads(std::size_t jobs) {
  // malloc would otherwise reserve 64 MiB of addresses for each thread.
  if (memory_is_limited()) mallopt(M_ARENA_MAX, 1);
  if (can_have(threads_a_job * jobs, bytes_a_job * jobs)) return;
  throw Error(
      fmt::format("there is not enough memory (address space) for {} threads, or no more are allowed; "
                  "{}raise the limits of "
                  "`ulimit -v` and `ulimit -u`",
                  threads_a_job * jobs, jobs > 1 ? "lower --jobs, or " : ""));
}

}  // namespace aggsim::coordinator
