#include "types.hpp"

namespace shop {
namespace {

using namespace aggsim;

class Processes : public Shop {
  Input<Entity> in{this, "in", &Processes::visit};
  Resource chairs{this, "chairs"};

  void on_setup() override { chairs.set_capacity(barbers()); }
  Process visit(Entity customer) {
    const auto chair = co_await chairs.seize();
    co_await hold(service(customer));
    out.send(std::move(customer));
  }
};

}  // namespace

AggregateType processes_type() {
  return type_of<Processes>("processes", "A shop, with a process for each customer.");
}

}  // namespace shop
