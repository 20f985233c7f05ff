// The smallest whole aggregate: a single server with a line, by events.
#include <aggsim/sdk.hpp>
#include <deque>

using namespace aggsim;

class Queue : public Aggregate {
  Input<Entity> in{this, "in", &Queue::arrive};
  Output<Entity> out{this, "out"};
  Param<Duration> service{this, "service", "time to serve one entity"};
  Level inside{this, "inside"};
  Event done{this, "done", &Queue::finish};
  std::deque<Entity> line;  // The front one is in service.

  void arrive(Entity entity) {
    line.push_back(std::move(entity));
    inside.add(1);
    if (!done.pending()) done.after(service());
  }
  void finish() {
    out.send(std::move(line.front()));
    line.pop_front();
    inside.add(-1);
    if (!line.empty()) done.after(service());
  }
};

int main(int argc, char** argv) { return serve<Queue>(argc, argv); }
