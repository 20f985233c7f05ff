#pragma once

#include "tools/live/drawing.hpp"
#include "tools/live/server.hpp"

namespace aggsim::live {

// Answers the requests of the live page of one run. Any thread may call it.
class LivePage {
 public:
  // `run_monitor` must outlive it. `run_command` repeats the run.
  LivePage(coordinator::Model watched, coordinator::RunMonitor& run_monitor, std::string run_command);

  Server::Reply answer(const Server::Request& request);

 private:
  struct Choice;
  using NumberedDrawing = std::pair<std::size_t, std::shared_ptr<const Drawing>>;

  Server::Reply file(const std::string& name) const;
  void obey(const Server::Request& request);
  Choice choice_in(const Server::Request& request) const;
  std::string state(const Server::Request& request);
  NumberedDrawing drawing_with(std::optional<std::size_t> box, const std::string& known);

  coordinator::Model model;
  coordinator::RunMonitor& monitor;
  std::string command;
  report::FoldedGraph graph;
  std::mutex drawings_guard;
  std::map<std::size_t, std::shared_ptr<const Drawing>> drawings;  // The latest few, by their numbers.
};

}  // namespace aggsim::live
