#include "tests/rules/random_model.hpp"

#include <algorithm>

namespace rules {
namespace {

constexpr int sample_event = 0;

Duration ns(int count) { return Duration::from_ns(count); }

Character random_character(Dice& dice, bool may_step) {
  Character character{dice.seed(), {}, 10 + dice.below(100), dice.one_in(2)};
  for (int& priority : character.priorities) priority = dice.below(3) - 1;
  if (dice.one_in(4)) character.sample_period = ns(1 + dice.below(9));
  if (may_step && dice.one_in(2))
    character.step = aggsim::Period(ns(1 + dice.below(6)), dice.one_in(3) ? 0.4 : 0);
  return character;
}

}  // namespace

void Script::see(const World& world, std::uint64_t what) {
  for (const auto part : {what, static_cast<std::uint64_t>(world.present().time().ns()),
                          std::uint64_t{world.present().microstep()}}) {
    memory = (memory ^ part ^ (memory >> 29)) * 0x9e3779b97f4a7c15U + 1;
  }
}

int Script::draw(int choices) {
  memory = memory * 6364136223846793005U + 1442695040888963407U;
  return static_cast<int>((memory >> 33) % choices);
}

void Script::act(World& world) {
  for (int actions = 1 + draw(4); actions > 0 && fuel > 0; --actions, --fuel) {
    const int event = 1 + draw(event_count - 1);
    const int other = 1 + draw(event_count - 1);
    const int choice = draw(12);
    if (choice < 4 && !character.sample_period) {
      world.send(draw(output_count), draw(1 << 30));
    } else if (choice == 7 && event <= late_event_count) {
      world.schedule_late(event);
    } else if (choice < 8) {
      world.schedule(event, ns(draw(3) == 0 ? 0 : draw(12)));
    } else if (choice == 8 && event != other && world.pending(other)) {
      world.place(event, other, draw(2) == 0);
    } else if (choice == 9) {
      world.cancel(event);
    } else if (character.uses_conditions) {
      const int condition = draw(condition_count);
      world.set_link(condition, event, draw(4) > 0);
      tokens.at(condition) += draw(3);
      alarm = world.present().time() + ns(draw(8));
    }
  }
}

void Script::sample(World& world) {
  world.send(draw(output_count), draw(1 << 30));
  if (--fuel <= 0) return;
  world.schedule(sample_event, *character.sample_period);
  world.promise_quiet(world.present().time() + *character.sample_period);
}

void Script::start(World& world) {
  if (character.sample_period) sample(world);
  act(world);
  act(world);
}

void Script::happen(World& world, int event) {
  see(world, event);
  if (event == sample_event) return sample(world);
  // Every event uses tokens up, so a scan settles, and one event can make another's condition lapse.
  for (int& count : tokens) count = std::max(count - 1, 0);
  act(world);
}

void Script::receive(World& world, int input, std::uint32_t value) {
  see(world, std::uint64_t{value} << 8 | (event_count + input));
  act(world);
}

bool Script::holds(const World& world, int condition) const {
  return tokens.at(condition) > 0 && (condition > 0 || world.present().time() >= alarm);
}

Model random_model(std::uint64_t seed) {
  Dice dice(seed);
  Model model;
  // Only a large model has its horizons passed on piecemeal.
  const int size = dice.one_in(8) ? 20 + dice.below(30) : 1 + dice.below(7);
  const bool steps = dice.one_in(3);
  if (steps || dice.one_in(2)) model.until = Time(ns(dice.below(120)));
  for (int i = 0; i < size; ++i) model.aggregates.push_back(random_character(dice, steps));
  const bool chain = dice.one_in(4);
  const int instant_links = dice.below(4);
  for (int count = size + dice.below(2 * static_cast<std::size_t>(size)); count > 0; --count) {
    const int from = dice.below(size);
    const int to = chain ? std::min(from + 1 + dice.below(2), size - 1) : dice.below(size);
    model.links.push_back({from, dice.below(output_count), to, dice.below(input_names.size()),
                           ns(dice.below(3) < instant_links ? 0 : 1 + dice.below(10))});
  }
  for (int count = dice.one_in(3) ? 1 + dice.below(3) : 0; count > 0; --count) {
    model.links.push_back({dice.below(size), dice.below(output_count), std::nullopt, 0,
                           ns(dice.one_in(3) ? 0 : dice.below(40))});
  }
  return model;
}

}  // namespace rules
