#include "coordinator/results/deadlock.hpp"
#include "tools/live/panels.hpp"
#include "tools/report/words.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

Html buttons_for(const ShownRun& run, const std::vector<std::uint32_t>& aggregates) {
  constexpr std::size_t most_named = 12;
  std::vector<Html> names;
  for (const std::uint32_t aggregate : aggregates) {
    if (names.size() < most_named) names.push_back(ShownRun::button(run.name_of(aggregate)));
  }
  return joined(names, aggregates.size());
}

Html delay_alert(const ShownRun& run, const Delay& delay) {
  return Html(R"(<aside id="delay"><h2>The run is waiting</h2><p>The process of {} is {}, at {} or later. )"
              "Until it answers, the page shows the run as it stood at {}.</p></aside>",
              buttons_for(run, delay.aggregates), delay.is_restart ? "being restarted" : "busy",
              run.show(delay.time), run.show(run.frame.time));
}

Html failure_alert(const ShownRun& run) {
  const FailurePlace& place = run.status.failure;
  Html leads;
  if (!place.aggregates.empty()) leads.add("Look into {}", buttons_for(run, place.aggregates));
  if (place.entity != 0) leads.add(", and at the path of the entity {}", run.entity_button(place.entity));
  return Html(
      R"(<aside class="alert" id="failure"><h2>The run failed</h2><p class="error">{}</p><p>{}</p></aside>)",
      run.status.result->error, leads);
}

Html deadlock_alert(const ShownRun& run, const Deadlock& deadlock) {
  const std::vector<std::vector<std::string>> cells = deadlock_rows(deadlock, run.model.clock.unit);
  Html rows;
  for (std::size_t row = 1; row < cells.size(); ++row) {
    const std::string& name = cells[row][0];
    rows.add("<tr><th>{}</th><td>{}</td><td>{}</td><td>{}</td></tr>",
             name.find('#') != std::string::npos ? ShownRun::button(name) : Html("{}", name), cells[row][1],
             cells[row][2], cells[row][3]);
  }
  return Html(R"(<aside class="alert" id="deadlock"><h2>{}</h2>{}</aside>)",
              report::capitalised(describe_deadlock(deadlock, run.model.clock.unit)),
              titled_table("", cells[0], rows));
}

}  // namespace

Html alerts(const ShownRun& run) {
  const RunResult* result = run.status.result.get();
  Html html;
  if (result == nullptr && run.status.delay) html += delay_alert(run, *run.status.delay);
  if (result != nullptr && result->ending == Ending::failed) html += failure_alert(run);
  if (const std::optional<Deadlock>& deadlock = run.deadlock()) html += deadlock_alert(run, *deadlock);
  Html items;
  for (const std::string& warning : result != nullptr ? result->warnings : run.frame.warnings) {
    if (!warning.starts_with("deadlock since")) items.add("<li>{}</li>", warning);
  }
  if (!items.empty()) html.add(R"(<aside id="warnings"><h2>Warnings</h2><ul>{}</ul></aside>)", items);
  return html;
}

}  // namespace aggsim::live
