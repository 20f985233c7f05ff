#include <deque>

#include "types.hpp"

namespace shop {
namespace {

using namespace aggsim;

class Combined : public Shop {
  Input<Entity> in{this, "in", [this](Entity customer) { line.push_back(std::move(customer)); }};
  Event call{this, "call", &Combined::haircut};
  When can_call{this, "can_call", call, [this] { return idle > 0 && !line.empty(); }};
  std::deque<Entity> line;
  std::size_t idle = 0;

  void on_setup() override { idle = barbers(); }
  Process haircut() {
    Entity customer = std::move(line.front());
    line.pop_front();
    --idle;
    co_await hold(service(customer));
    ++idle;
    out.send(std::move(customer));
  }
};

}  // namespace

AggregateType combined_type() {
  return type_of<Combined>("combined", "A shop in which a condition starts a process.");
}

}  // namespace shop
