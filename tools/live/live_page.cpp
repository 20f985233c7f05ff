#include "tools/live/live_page.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "coordinator/model/entity_names.hpp"
#include "tools/live/growing_charts.hpp"
#include "tools/live/panels.hpp"
#include "tools/report/shared_files.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr const char* live_frame =
#include "live.html.inc"
    ;
constexpr const char* live_style =
#include "live.css.inc"
    ;
// Each may use those before it.
constexpr const char* live_scripts =
#include "controls.js.inc"
#include "graph.js.inc"
#include "growing_charts.js.inc"
#include "live.js.inc"
#include "panel.js.inc"
    ;

constexpr std::chrono::milliseconds longest_poll{500};
constexpr std::size_t most_drawings_kept = 16;
constexpr std::size_t most_charted_aggregates = 4;

template <class Number>
std::optional<Number> number_in(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> speed_in(const std::string& text) {
  if (text == "full") return std::nullopt;
  const std::optional<double> speed = number_in<double>(text);
  if (speed && std::isfinite(*speed) && *speed > 0) return speed;
  throw Error("a speed is \"full\" or a number above 0, not " + quote(text));
}

void write_progress(const ShownRun& run, JsonWriter& json) {
  static constexpr std::array states{"starting", "running", "pausing", "paused", "ended"};
  const Clock& clock = run.model.clock;
  const RunMonitor::Status& status = run.status;
  json.key("version").value(status.version);
  json.key("state").value(states.at(static_cast<std::size_t>(status.state)));
  if (status.result) json.key("ending").value(name_of(status.result->ending));
  json.key("speed").value(status.orders.speed);
  if (status.orders.pause_at) json.key("pauseAt").value(run.show(*status.orders.pause_at));
  json.key("time").value(clock.unit.count(run.frame.time));
  json.key("unitSeconds").value(clock.unit.one().seconds());
  if (clock.until) json.key("until").value(clock.unit.count(*clock.until));
  json.key("modelTime").value(run.show(run.frame.time));
  if (clock.origin) json.key("realTime").value(real_time(*clock.origin, run.frame.time));
  json.key("machineSeconds").value(status.machine_seconds);
}

}  // namespace

// What a request names. At most one of `aggregate`, `entity` and `array` is set.
struct LivePage::Choice {
  std::string name;
  std::optional<std::uint32_t> aggregate;
  std::optional<std::uint64_t> entity;
  std::optional<std::size_t> array;
  std::vector<std::uint32_t> charted;
};

LivePage::LivePage(Model watched, RunMonitor& run_monitor, std::string run_command)
    : model(std::move(watched)), monitor(run_monitor), command(std::move(run_command)), graph(model) {}

Server::Reply LivePage::answer(const Server::Request& request) {
  if (!request.is_post && request.path != "state") return file(request.path);
  if (!monitor.look().frame) return {.body = "The run has not started yet.", .status = 503};
  if (!request.is_post) return {state(request), "application/json"};
  try {
    obey(request);
    return {.status = 204};
  } catch (const Error& error) {
    return {.body = error.what(), .status = 400};
  }
}

Server::Reply LivePage::file(const std::string& name) const {
  if (name.empty())
    return {Html(live_frame, report::brief(model.name), report::brief(model.name)).str(), "text/html"};
  if (name == "style.css") return {fmt::format("{}{}", report::style_sheet(), live_style), "text/css"};
  if (name == "chart.js") return {std::string(report::chart_library()), "text/javascript"};
  if (name == "live.js") return {report::time_chart_scripts() + live_scripts, "text/javascript"};
  return {.body = "There is no such file.", .status = 404};
}

void LivePage::obey(const Server::Request& request) {
  if (request.path == "pause") return monitor.pause();
  if (request.path == "resume") return monitor.resume();
  if (request.path == "step") return monitor.step();
  if (request.path == "speed") return monitor.set_speed(speed_in(request["value"]));
  if (request.path != "run-to") throw Error("there is no order " + quote(request.path));
  const std::string text(trim(request["value"]));
  const Clock& clock = model.clock;
  const Time time = is_date(text, clock) ? next_time_of_date(text, clock) : parse_time(text, clock);
  if (const Time now = monitor.look().frame->time; time < now) {
    throw Error(fmt::format(
        "the run is at {} and cannot go back; to see an earlier time, start it again with --paused",
        clock.unit.show(now)));
  }
  monitor.run_to(time);
}

LivePage::Choice LivePage::choice_in(const Server::Request& request) const {
  Choice choice{std::string(trim(request["chosen"]))};
  choice.aggregate = aggregate_named(model, choice.name);
  choice.entity = entity_named(model, choice.name);
  // The name of an array stands for its box too.
  for (const std::string& name : {choice.name, choice.name + "[*]"}) {
    const std::optional<std::size_t> box = graph.box_named(name);
    if (!choice.aggregate && box && graph.boxes()[*box].name == name) choice.array = box;
  }
  for (const auto& [key, name] : request.parameters) {
    const std::optional<std::uint32_t> index = key == "chart" ? aggregate_named(model, name) : std::nullopt;
    if (index && !choice.aggregate && choice.charted.size() < most_charted_aggregates)
      choice.charted.push_back(*index);
  }
  return choice;
}

// The one that the page has, unless that lacks the box.
LivePage::NumberedDrawing LivePage::drawing_with(std::optional<std::size_t> box, const std::string& known) {
  const std::lock_guard lock(drawings_guard);
  const auto fits = [&](const auto& entry) { return !box || entry.second->has_box(*box); };
  auto found = drawings.find(number_in<std::size_t>(known).value_or(0));
  if (found == drawings.end() || !fits(*found)) found = std::ranges::find_if(drawings, fits);
  if (found != drawings.end()) return *found;
  const std::size_t number = drawings.empty() ? 1 : drawings.rbegin()->first + 1;
  if (drawings.size() == most_drawings_kept) drawings.erase(drawings.begin());
  return *drawings.emplace(number, std::make_shared<const Drawing>(model, graph, box)).first;
}

std::string LivePage::state(const Server::Request& request) {
  const Choice choice = choice_in(request);
  Focus focus{choice.charted};
  if (choice.aggregate) focus.aggregates.push_back(*choice.aggregate);
  if (choice.entity) focus.entities.push_back(*choice.entity);
  const RunMonitor::Status status =
      monitor.look(focus, number_in<std::uint64_t>(request["after"]).value_or(0), longest_poll);
  const ShownRun run(model, graph, status);
  const bool entity_is_shown =
      choice.entity &&
      (run.frame.is_last || std::ranges::count(run.frame.focus.entities, *choice.entity) > 0);
  const Panel panel = choice.aggregate  ? aggregate_panel(run, *choice.aggregate, command)
                      : entity_is_shown ? entity_panel(run, *choice.entity)
                      : choice.entity   ? Panel{Html(R"(<h2 tabindex="-1">{}</h2>)", choice.name)}
                      : choice.array    ? array_panel(run, graph.boxes()[*choice.array])
                                        : overview_panel(run, choice.name);
  const std::vector<std::uint32_t>& wanted =
      panel.aggregates.empty() ? status.failure.aggregates : panel.aggregates;
  const auto [number, drawing] = drawing_with(
      wanted.empty() ? std::nullopt : std::optional(graph.box_of(wanted.front())), request["drawing"]);

  std::string text;
  JsonWriter json(text, 0);
  json.begin_object();
  write_progress(run, json);
  json.key("alerts").value(alerts(run).str());
  json.key("panel").value(panel.html.str());
  json.key("drawing").value(number);
  if (request["drawing"] != std::to_string(number)) json.key("figure").value(drawing->figure().str());
  drawing->write_state(run, panel.aggregates, panel.links, json);
  json.key("charts").begin_list();
  if (choice.aggregate) write_charts(run, *choice.aggregate, false, json);
  for (const std::uint32_t aggregate : choice.charted) write_charts(run, aggregate, true, json);
  json.end();
  json.end();
  return text;
}

}  // namespace aggsim::live
