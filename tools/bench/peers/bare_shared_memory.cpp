// What shared memory alone can do: a parent asks four child processes, with 64 bytes each way.
//   bare_shared_memory ring N YIELDS     asks one at a time, and prints round trips a second
//   bare_shared_memory rounds N YIELDS   asks all four and awaits all four, and prints rounds a second
// A waiter yields the processor up to YIELDS times, and then sleeps on a futex.
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>

namespace {

constexpr int children = 4;

using Message = std::array<char, 64>;

// One direction.
struct alignas(64) Mailbox {
  void send(const Message& sent) {
    message = sent;
    ++count;
    if (sleeping != 0) syscall(SYS_futex, &count, FUTEX_WAKE, 1);
  }
  Message receive(int yields) {
    for (; count == taken && yields > 0; --yields) sched_yield();
    while (count == taken) {
      sleeping = 1;
      syscall(SYS_futex, &count, FUTEX_WAIT, taken, nullptr);
      sleeping = 0;
    }
    ++taken;
    return message;
  }

  std::atomic<unsigned> count;
  std::atomic<unsigned> sleeping;
  unsigned taken;
  Message message;
};

struct Child {
  Mailbox questions;
  Mailbox answers;
};

// Until a message does not begin with 0.
void echo(Child& child, int yields) {
  for (Message message = child.questions.receive(yields); message[0] == 0;
       message = child.questions.receive(yields))
    child.answers.send(message);
}

double ask(Child* all, bool all_at_once, long count, int yields) {
  const int asked = all_at_once ? children : 1;
  const auto start = std::chrono::steady_clock::now();
  for (long turn = 0; turn < count; ++turn) {
    for (int i = 0; i < asked; ++i) all[(turn + i) % children].questions.send({});
    for (int i = 0; i < asked; ++i) all[(turn + i) % children].answers.receive(yields);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  for (int i = 0; i < children; ++i) all[i].questions.send({1});
  return static_cast<double>(count) / took.count();
}

}  // namespace

int main(int argc, char** argv) {
  void* memory =
      mmap(nullptr, children * sizeof(Child), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (argc != 4 || memory == MAP_FAILED) return 2;
  auto* all = static_cast<Child*>(memory);
  const int yields = std::stoi(argv[3]);
  for (int i = 0; i < children; ++i) {
    if (fork() != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    echo(all[i], yields);
    return 0;
  }
  std::printf("%.0f\n", ask(all, std::string(argv[1]) == "rounds", std::stol(argv[2]), yields));
  while (wait(nullptr) > 0) {
  }
  return 0;
}
