// Processes that work together: machines take jobs, break down, and share one fitter.
#include <aggsim/sdk.hpp>

using namespace aggsim;

class Workshop : public Aggregate {
  Inbox<Entity> in{this, "in"};
  Output<Entity> out{this, "out"};
  Param<int> machines{this, "machines", "how many machines there are"};
  EntityParam<Duration> service{this, "service", "machine time that a job needs"};
  Param<Duration> life{this, "life", "time from the start of a job, or a repair, to a breakdown"};
  Param<Duration> repair{this, "repair", "time to mend a machine"};
  Resource fitter{this, "fitter", 1};
  Count breakdowns{this, "breakdowns"};

  void on_start() override {
    for (int left = machines(); left > 0; --left) start(machine());
  }

  Process machine() {
    for (;;) {
      Entity job = co_await in.take();
      Duration left = service(job);
      while (left > Duration()) co_await run_or_break(left);
      out.send(std::move(job));
    }
  }

  // A reference is safe here, because the caller awaits this process.
  Process run_or_break(Duration& left) {
    const Task work = start(cut(left));
    const bool finished = co_await work.join({.timeout = life()});
    if (finished) co_return;
    work.interrupt("breakdown");
    co_await work;
    breakdowns.add();
    const auto turn = co_await fitter.seize();
    co_await hold(repair());
  }

  static Process cut(Duration& left) {
    try {
      co_await hold(left);
      left = Duration();
    } catch (const Interrupted& interrupted) {
      left = interrupted.left;
    }
  }
};

int main(int argc, char** argv) { return serve<Workshop>(argc, argv); }
