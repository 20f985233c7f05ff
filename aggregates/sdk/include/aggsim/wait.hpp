#pragma once

#include <aggsim/statistics.hpp>
#include <coroutine>
#include <functional>
#include <map>
#include <memory>
#include <optional>

// What all the waits of a process share. process.hpp gives their order rules.
namespace aggsim {

// `co_await desk.seize({.priority = 2, .timeout = 5min})`
struct WaitOptions {
  int priority = 0;  // The higher goes first. From -32768 to 32767.
  std::optional<Duration> timeout;
};

namespace methods {

class Runner;
class Line;

// The operand of a co_await. It lies in the process's frame for as long as the process waits.
class [[nodiscard]] Wait {
 public:
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

  bool await_ready() const { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> frame) {
    return begin(*frame.promise().runner);
  }
  // Whether it was met before its time-out. Throws Interrupted.
  bool await_resume() const;

 protected:
  // Throws Error for a priority out of range.
  explicit Wait(const WaitOptions& how);
  ~Wait() = default;

  // Meets the wait if that can be done now.
  virtual bool attempt() { return false; }
  // These two put it where whatever can meet it will find it, and take it away with no other effect.
  virtual void enter() {}
  virtual void leave() {}
  // It ends unmet, by its time-out or an interrupt.
  virtual void give_up() { leave(); }
  // The calendar or a scan has served the process while it waited. Says whether that meets the wait.
  virtual bool conclude();
  // The priority of the time-out in the calendar.
  virtual int timeout_priority() const;

  // Packed, because a frame has room for every wait that its process may make.
  Runner* runner = nullptr;
  Duration timeout;
  std::int16_t priority;
  bool has_timeout;

 private:
  friend class Runner;
  friend class Line;
  enum class Outcome : std::uint8_t { met, timed_out, interrupted };

  // Says whether the process must be suspended.
  bool begin(Runner& process);

  Outcome outcome = Outcome::met;
};

class Request;

// Requests in order of priority, then of coming. Only the first can be granted.
class Line {
 public:
  Line();
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  // Makes the tally `wait`, the level `length` and the count `abandoned`, each after the prefix, once.
  void keep_statistics(Aggregate* aggregate, const std::string& prefix);
  // Granting a request of either line may make room for one of the other.
  void oppose(Line& other);

  // Grants requests until the first cannot be granted; if it granted any, the opposite line does the same,
  // and so on by turns.
  void serve();
  std::size_t size() const { return requests.size(); }

 private:
  friend class Request;
  using Requests = std::multimap<int, Request*, std::greater<>>;
  struct Statistics;

  bool grant_at_once(Request& request);
  bool grant_waiting();
  void add(Request& request);
  void remove(Request& request);
  void abandon(Request& request);

  Requests requests;
  Line* opposite = nullptr;
  std::unique_ptr<Statistics> statistics;
};

// A wait that takes its turn in a Line.
class Request : public Wait {
 public:
  // Grants it if it would be first in its line and can be granted. This needs no process.
  bool attempt() final { return line.grant_at_once(*this); }

 protected:
  Request(Line& its_line, const WaitOptions& how) : Wait(how), line(its_line) {}
  ~Request() = default;

  // Does what is asked, if that is possible now.
  virtual bool grant() = 0;
  // Once it has been granted and stands in no line, so that this may change any line.
  virtual void after_grant() {}

 private:
  friend class Line;

  void enter() final { line.add(*this); }
  void leave() final { line.remove(*this); }
  void give_up() final { line.abandon(*this); }

  Line& line;
  Time since;
  Line::Requests::iterator place;
};

}  // namespace methods
}  // namespace aggsim
