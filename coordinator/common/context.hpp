#pragma once

#include <aggsim/observer.hpp>
#include <exception>
#include <memory>
#include <stop_token>
#include <string>

namespace aggsim::coordinator {

// Thrown where a stop is requested before there is any result.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// What the engine takes from the program that calls it. It has no global state of its own.
struct EngineContext {
  std::stop_token stop;
  std::shared_ptr<Observer> observer = std::make_shared<Observer>();
  std::string programs;  // The installed tree's folder `bin`.
  // Off where the runs are only a part of what the progress line shows.
  bool reports_progress = true;

  bool interrupted() const { return stop.stop_requested(); }
  void throw_if_interrupted() const {
    if (interrupted()) throw Interrupted();
  }
  void say(std::string_view line) const { observer->on_message(line); }
};

}  // namespace aggsim::coordinator
