#include <fmt/format.h>

#include <aggsim/condition.hpp>
#include <aggsim/event.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {
namespace {

[[noreturn, gnu::noinline]] void time_out_of_range(const Aggregate& owner, Duration delay) {
  if (delay > Duration()) throw Error("an event is scheduled past 1e18 s, the end of model time");
  throw Error(fmt::format("an event is scheduled for {}, which is in the past",
                          owner.unit().show(owner.now() + delay)));
}

[[gnu::noinline]] void schedule_after(Aggregate& owner, Occurrence& event, Duration delay) {
  event.cancel();
  const Tag due = owner.tag().after(delay);
  if (delay < Duration() || delay.ns() > max_nanoseconds || due.time().ns() > max_nanoseconds)
    time_out_of_range(owner, delay);
  owner.node().calendar.add(event, due);
}

// Placing beside an event that is due now adds work to the present tag, which could go on for ever.
void check_neighbour(Aggregate& owner, const Occurrence& event, const Occurrence& other, Tag due) {
  if (&event == &other) throw Error("an event cannot be placed beside itself");
  if (!other.pending()) throw Error("an event is placed beside one that is not scheduled");
  if (due > owner.tag()) return;
  kernel::Node& node = owner.node();
  if (std::exchange(node.placing_at, owner.tag()) != owner.tag()) node.placed_now = 0;
  if (++node.placed_now > owner.clock().max_microsteps) {
    throw Error(fmt::format("more than max_microsteps ({}) events were placed beside those due at one tag",
                            owner.clock().max_microsteps));
  }
}

}  // namespace

Occurrence::~Occurrence() {
  cancel();
  if (linked != nullptr) owner->node().scanner->unlink_all(*this);
}

void Occurrence::after(Duration delay) {
  // The usual case needs no call: a time and a delay of 63 bits each. That gains 4% of instructions.
  const auto narrow = static_cast<std::int64_t>(delay.ns());
  if (narrow <= 0 || static_cast<std::uint64_t>(delay.ns() >> 64) != 0 || pending() ||
      !owner->tag().is_narrow()) [[unlikely]] {
    return schedule_after(*owner, *this, delay);
  }
  const std::uint64_t due = static_cast<std::uint64_t>(owner->tag().narrow_ns()) + narrow;
  owner->node().calendar.add(*this, Tag(Time::from_ns(due)));
}

void Occurrence::at(Time time) { after(time - owner->now()); }

void Occurrence::before(Occurrence& other) {
  check_neighbour(*owner, *this, other, other.due_tag);
  cancel();
  owner->node().calendar.add_before(*this, other);
}

void Occurrence::after(Occurrence& other) {
  check_neighbour(*owner, *this, other, other.due_tag);
  cancel();
  kernel::Calendar::add_after(*this, other);
}

void Occurrence::cancel() {
  if (pending()) owner->node().calendar.remove(*this);
}

void Occurrence::set_priority(int priority) {
  if (!std::in_range<std::int16_t>(priority)) {
    throw Error(fmt::format("an event's priority must be from -32768 to 32767, not {}", priority));
  }
  rank = static_cast<std::int16_t>(priority);
}

LateEvent::LateEvent(Aggregate* aggregate, Symbol name, Handler<> action, Band its_band, Sends sends)
    : Event(aggregate, name, std::move(action)), band(its_band) {
  if (sends == Sends::yes) owner->node().sends_late = true;
}

void LateEvent::at_end_of_instant() {
  cancel();
  owner->node().calendar.add(*this,
                             std::max(Tag::start_of(band, owner->now()), owner->tag().next_microstep()));
}

void Timer::every(Period period) {
  gap = period;
  origin = owner->now();
  ticks = 1;
  after(period.at(1).since_start());
}

void Timer::every(Period period, Time first) {
  gap = period;
  origin = first;
  ticks = 0;
  at(first);
}

void Timer::happen() {
  // Under a step longer than the period, the next tick may already be overdue.
  if (gap) at(std::max(owner->now(), origin + gap->at(++ticks).since_start()));
  Event::happen();
}

Condition::~Condition() {
  if (has_events()) owner->node().scanner->unlink_all(*this);
}

void Condition::link(Occurrence& event) {
  std::unique_ptr<kernel::Scanner>& scanner = owner->node().scanner;
  if (!scanner) scanner = std::make_unique<kernel::Scanner>();
  scanner->link(*this, event);
}

void Condition::unlink(Occurrence& event) {
  if (has_events()) owner->node().scanner->unlink(*this, event);
}

}  // namespace aggsim
