#pragma once

#include <aggsim/condition.hpp>
#include <aggsim/event.hpp>
#include <functional>
#include <map>
#include <unordered_map>

namespace aggsim {

// One condition and one service procedure for many like components, which are known by their numbers:
//
//   GroupedEvent start{this, "start", [this] { return !line.empty(); }, &Shop::seat};
//   start.link(barber);   // Calls seat(barber) once, when it is that barber's turn and the line has someone.
//
// A scan makes one test for the whole group: "a component is linked, and `test`". That condition is linked
// when the group is made. A scan that serves it goes through the components that were linked by then, in
// order of linking. It unlinks one, calls the procedure, and tests again before the next; the first false
// test ends its turn. A component that is linked meanwhile waits for the scan to repeat.
class GroupedEvent {
 public:
  GroupedEvent(Aggregate* aggregate, Symbol name, std::function<bool()> test, Handler<std::size_t> procedure,
               int priority = 0);

  // Linking twice, or unlinking what is not linked, does nothing.
  void link(std::size_t component);
  void unlink(std::size_t component);

  bool is_linked(std::size_t component) const { return turns.contains(component); }
  // How many components are linked.
  std::size_t size() const { return turns.size(); }

 private:
  void serve();

  Aggregate* owner;
  std::function<bool()> holds;
  Handler<std::size_t> service;
  std::map<std::uint64_t, std::size_t> components;       // By turn.
  std::unordered_map<std::size_t, std::uint64_t> turns;  // By component.
  std::uint64_t next_turn = 0;
  Event event;
  When condition;
};

}  // namespace aggsim
