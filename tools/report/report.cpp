#include "tools/report/report.hpp"

#include "coordinator/results/summary.hpp"

namespace aggsim::report {
namespace {

std::string page_of(const std::string& text) {
  std::string page = "<!doctype html>\n<meta charset=\"utf-8\">\n<title>aggsim</title>\n<pre>";
  for (const char c : text) page += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return page + "</pre>\n";
}

}  // namespace

std::string render_report(const coordinator::Model&, const coordinator::RunResult& result) {
  return page_of(coordinator::summarise(result));
}

std::string render_report(const coordinator::ExperimentResult& experiment) {
  std::string text;
  for (const coordinator::ScenarioResult& scenario : experiment.scenarios) {
    if (scenario.sample) text += scenario.label + "\n" + coordinator::summarise(*scenario.sample);
  }
  return page_of(text);
}

}  // namespace aggsim::report
