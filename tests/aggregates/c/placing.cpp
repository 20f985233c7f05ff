// Each signal schedules three events, two of them beside another. Each event sends its number.
#include <aggsim/event.hpp>
#include <aggsim/ports.hpp>
#include <aggsim/serve.hpp>

using namespace aggsim;

class Placing : public Aggregate {
  Input<Entity> in{this, "in", &Placing::place};
  Output<Real> out{this, "out"};
  Event low{this, "low", [this] { out.send(0); }, -1};
  Event middle{this, "middle", [this] { out.send(1); }};
  Event high{this, "high", [this] { out.send(2); }, 1};

  void place(const Entity&) {
    middle.after(unit().one());
    low.before(middle);
    high.after(middle);
  }
};

int main(int argc, char** argv) { return serve<Placing>(argc, argv); }
