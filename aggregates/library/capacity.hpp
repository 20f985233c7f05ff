#pragma once

#include <aggsim/handler.hpp>
#include <aggsim/param.hpp>
#include <memory>

namespace aggsim::library {

// How many channels or units there are: a fixed number, or what a roster gives.
class Capacity {
 public:
  struct Rules {
    std::int64_t least = 1;  // Of a fixed number.
    bool may_be_unlimited = false;
    std::string kind;  // Its key in the parameter, if that is a map of kinds.
  };

  Capacity();
  ~Capacity();

  // From on_setup. It reports mistakes, and is then unlimited. A roster has the level `on_shift`, and calls
  // `on_change` after the work that ends at that tag.
  void read(Aggregate* owner, const Parameter& parameter, const Setting& setting, const Rules& rules,
            Handler<> on_change);
  // From on_start.
  void start();

  bool has_roster() const { return shifts != nullptr; }
  // It has its new value from the start of a tag, and so before `on_change` is called.
  std::int64_t now() { return shifts ? on_shift() : greatest; }
  std::int64_t most() const { return greatest; }
  std::int64_t most_from_now() const;

 private:
  class Shifts;

  void read_roster(Aggregate* owner, const Parameter& parameter, const Setting& map, const std::string& kind,
                   Handler<> on_change);
  std::int64_t on_shift();

  std::int64_t greatest = 0;
  std::unique_ptr<Shifts> shifts;
};

}  // namespace aggsim::library
