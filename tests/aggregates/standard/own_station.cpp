// A host that serves the standard types too, and whose own type has the name of one of them.
#include <aggsim/entity.hpp>
#include <aggsim/event.hpp>
#include <aggsim/library.hpp>
#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>

using namespace aggsim;

class Station : public Aggregate {
  Input<Entity> in{this, "in", &Station::arrive};
  Output<Entity> out{this, "out"};
  Param<Duration> service{this, "service", "time to serve one entity, however many there are"};
  Events<Entity> done{this, "done", &Station::finish};

  void arrive(Entity entity) { done.after(service(), std::move(entity)); }
  void finish(Entity entity) { out.send(std::move(entity)); }
};

int main(int argc, char** argv) { return serve_with_standard_types<Station>(argc, argv); }
