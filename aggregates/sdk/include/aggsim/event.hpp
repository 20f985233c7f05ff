#pragma once

#include <aggsim/handler.hpp>
#include <aggsim/symbol.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace aggsim {

namespace kernel {
class Calendar;
class Scanner;
struct ConditionLinks;
}  // namespace kernel

// Something that can stand in its aggregate's calendar, once, and can be linked to conditions. Derive
// from it for a new kind of event. Destroying it cancels and unlinks it, even from within `happen`.
class Occurrence {
 public:
  explicit Occurrence(Aggregate* aggregate) : owner(aggregate) {}
  Occurrence(const Occurrence&) = delete;
  Occurrence& operator=(const Occurrence&) = delete;

  // Each of these four schedules it, or moves it if it is pending. With no delay, or at the present time,
  // it is due in the next microstep (rule 2). The past is an error.
  void after(Duration delay);
  void at(Time time);
  // Directly beside another, which must be pending (rule 3). It does not follow if the other then moves.
  void before(Occurrence& other);
  void after(Occurrence& other);

  // Does nothing unless it is pending.
  void cancel();
  bool pending() const { return place != not_pending; }
  // When it was last scheduled for. A fixed step may serve it later.
  Time due() const { return due_tag.time(); }

  // Within one tag, and within one scan, the higher goes first. From -32768 to 32767; 0 unless set.
  // A pending event keeps its place until it is scheduled again.
  void set_priority(int priority);
  int priority() const { return rank; }

 protected:
  ~Occurrence();
  virtual void happen() = 0;

  Aggregate* owner;

 private:
  friend class kernel::Calendar;
  friend class kernel::Scanner;
  static constexpr std::uint32_t not_pending = UINT32_MAX;

  Tag due_tag;
  // Those placed beside one another form a chain, whose first stands for them all in the calendar.
  Occurrence* previous = nullptr;
  Occurrence* next = nullptr;
  kernel::ConditionLinks* linked = nullptr;
  std::uint32_t place = not_pending;
  std::int16_t rank = 0;
};

// A named event: `Event done{this, "done", &Queue::finish};` and then `done.after(service())`.
class Event : public Occurrence {
 public:
  Event(Aggregate* aggregate, Symbol name, Handler<> action, int priority = 0)
      : Occurrence(aggregate), handler(std::move(action)), event_name(name) {
    set_priority(priority);
  }
  virtual ~Event() = default;

  Symbol name() const { return event_name; }

 protected:
  void happen() override { handler(*owner); }

 private:
  Handler<> handler;
  Symbol event_name;
};

// An event for the end of an instant, when all that ordinary events cause at that time has settled.
class LateEvent final : public Event {
 public:
  // Whether its handler may send. Hosts that such a signal can reach must be prepared for its microstep.
  enum class Sends { no, yes };

  // It must be a member of its aggregate.
  LateEvent(Aggregate* aggregate, Symbol name, Handler<> action, Band its_band, Sends sends = Sends::yes);

  // Schedules it for the start of its band at the present time or, from there on, for the next microstep.
  void at_end_of_instant();

 private:
  Band band;
};

// An event that repeats until it is cancelled. Tick k lies at k times the unrounded period (rule 1).
class Timer final : public Event {
 public:
  using Event::Event;

  // The first tick is one period from now.
  void every(Period period);
  // The first tick is at `first`.
  void every(Period period, Time first);
  // Inside the handler, the timer is already pending, and `due()` gives the next tick.

 private:
  void happen() override;

  std::optional<Period> gap;
  Time origin;
  Nanoseconds ticks = 0;
};

// An event that may be pending many times over, each time with a value for its handler:
// `Events<Entity> leave{this, "leave", &Belt::depart};` and then `leave.after(trip(), std::move(part))`.
template <class T>
class Events {
  struct Entry;

 public:
  // Names one scheduled event. It is safe to keep once that has happened or been cancelled.
  class Ticket {
   public:
    Ticket() = default;
    bool pending() const { return entry != nullptr && entry->use == use; }
    // These two need it to be pending.
    Time due() const { return entry->due(); }
    T& value() const { return *entry->value; }

   private:
    friend class Events;
    explicit Ticket(Entry& scheduled) : entry(&scheduled), use(scheduled.use) {}

    Entry* entry = nullptr;
    std::uint64_t use = 0;
  };

  Events(Aggregate* aggregate, Symbol name, Handler<T> action, int priority = 0)
      : owner(aggregate), handler(std::move(action)), events_name(name), rank(priority) {}
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  Ticket after(Duration delay, T value) {
    spare_entry().after(delay);
    return fill(std::move(value));
  }
  Ticket at(Time time, T value) {
    spare_entry().at(time);
    return fill(std::move(value));
  }
  // Gives the value back, if the event was still pending.
  std::optional<T> cancel(const Ticket& ticket) {
    if (!ticket.pending()) return std::nullopt;
    ticket.entry->cancel();
    return release(*ticket.entry);
  }

  std::size_t pending() const { return entries.size() - spare.size(); }
  // Calls `visit` with the value of each pending event, in no particular order.
  void each(const std::invocable<const T&> auto& visit) const {
    for (const std::unique_ptr<Entry>& entry : entries) {
      if (const std::optional<T>& value = entry->value) visit(*value);
    }
  }
  Symbol name() const { return events_name; }

 private:
  struct Entry final : Occurrence {
    explicit Entry(Events& all) : Occurrence(all.owner), events(all) { set_priority(all.rank); }
    void happen() override { events.handler(*events.owner, events.release(*this)); }

    Events& events;
    std::optional<T> value;
    std::uint64_t use = 0;
  };

  Entry& spare_entry() {
    if (spare.empty()) spare.push_back(entries.emplace_back(std::make_unique<Entry>(*this)).get());
    return *spare.back();
  }
  Ticket fill(T value) {
    Entry& entry = *spare.back();
    spare.pop_back();
    entry.value.emplace(std::move(value));
    return Ticket(entry);
  }
  T release(Entry& entry) {
    T value = std::move(*entry.value);
    entry.value.reset();
    ++entry.use;
    spare.push_back(&entry);
    return value;
  }

  Aggregate* owner;
  Handler<T> handler;
  std::vector<Entry*> spare;
  std::vector<std::unique_ptr<Entry>> entries;
  Symbol events_name;
  int rank;
};

}  // namespace aggsim
