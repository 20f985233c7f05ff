#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/shell.hpp"
#include "proto/core/entity_logs.hpp"
#include "tools/live/activity.hpp"
#include "tools/live/entity_words.hpp"
#include "tools/live/panels.hpp"
#include "tools/report/words.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr std::size_t most_statistics_listed = 100;
constexpr std::size_t most_outputs_listed = 40;

Html residents_table(const ShownRun& run, const AggregateView& view) {
  Html rows;
  for (const AggregateView::Resident& resident : view.residents) {
    rows.add(R"(<tr><th>{}</th><td>{}<div>{}</div></td></tr>)", run.entity_button(resident.id),
             describe_resident(run, resident, view.time),
             EntityContents(run, resident.entity).attribute_list());
  }
  if (rows.empty()) return Html(R"(<div class="part"><h3>Entities here</h3><p class="note">None.</p></div>)");
  const bool has_more = view.resident_count > view.residents.size();
  return titled_table(
      "Entities here", {"Entity", "Now, and its attributes"}, rows,
      has_more ? fmt::format("The first {} of {}.", view.residents.size(), show_count(view.resident_count))
               : "");
}

// Holders that are here have been named already.
Html holdings_table(const ShownRun& run, const AggregateView& view) {
  Html rows;
  for (const AggregateView::Holding& holding : view.holdings) {
    if (std::ranges::count(view.residents, holding.id, &AggregateView::Resident::id) == 0)
      rows.add("<tr><th>{}</th><td>{}</td></tr>", run.entity_button(holding.id), holding.units);
  }
  return titled_table("Held by entities that are elsewhere", {"Entity", "Holds"}, rows);
}

Html departures_table(const ShownRun& run, std::uint32_t aggregate) {
  Html rows;
  for (const AggregateView::Move& move :
       run.frame.aggregates[aggregate].moves | std::views::reverse | std::views::take(most_moves_shown)) {
    rows.add("<tr><th>{}</th><td>at {} to {}<div>{}</div></td></tr>", run.entity_button(move.id),
             run.show(move.tag.time()), run.receiver_buttons(run.links_from(aggregate, move.output)),
             EntityContents(run, move.entity).attribute_list());
  }
  return titled_table("Last to leave", {"Entity", "Left, with its attributes"}, rows);
}

std::string figures_in_words(const NamedFigures& statistic, Unit unit) {
  const Figures& figures = statistic.figures;
  if (figures.kind == Figures::Kind::count) return show_count(figures.count);
  const report::Scale scale(statistic.name, figures.kind, figures.of_durations, unit, figures.unit);
  std::string first = figures.kind == Figures::Kind::level ? "now " + scale.show(figures.last)
                                                           : count_of(figures.count, "value");
  if (!figures.mean) return first;
  return fmt::format("{}; mean {}, from {} to {}", first, scale.show(figures.mean), scale.show(figures.min),
                     scale.show(figures.max));
}

Html statistics_table(const ShownRun& run, std::uint32_t aggregate) {
  const std::vector<NamedFigures> statistics = run.statistics_of(aggregate);
  if (!run.frame.aggregates[aggregate].has_statistics && !run.status.result) {
    return Html(
        R"(<div class="part"><h3>Statistics</h3><p class="note">Its host cannot give a snapshot, so they )"
        "come when the run ends.</p></div>");
  }
  Html rows;
  for (const NamedFigures& statistic : statistics | std::views::take(most_statistics_listed))
    rows.add("<tr><th>{}</th><td>{}</td></tr>", report::brief(statistic.name),
             figures_in_words(statistic, run.model.clock.unit));
  const bool has_more = statistics.size() > most_statistics_listed;
  return titled_table(
      "Statistics", {"Name", "Figures"}, rows,
      has_more ? fmt::format("The first {} of {}.", most_statistics_listed, show_count(statistics.size()))
               : "");
}

Html outputs_table(const ShownRun& run, std::uint32_t aggregate) {
  const AggregateView& view = run.frame.aggregates[aggregate];
  std::map<std::uint32_t, std::vector<std::size_t>> linked;
  for (const std::size_t link : run.links_from(aggregate))
    linked[run.status.outline->link_outputs[link]].push_back(link);
  Html rows;
  for (const auto& [output, links] : linked | std::views::take(most_outputs_listed)) {
    const auto value = std::ranges::find(view.values, output, &AggregateView::Value::output);
    rows.add("<tr><th>{}</th><td>{} to {}{}</td></tr>", run.outputs_of(aggregate)[output].name,
             show_count(run.sent(aggregate, output)), run.receiver_buttons(links),
             value != view.values.end() ? "; the last was " + run.show(aggregate, *value) : "");
  }
  return titled_table("Linked outputs", {"Output", "Signals"}, rows);
}

Html replay_advice(const std::string& name, const std::string& command) {
  return Html(
      R"(<div class="part"><h3>Run it alone</h3><p class="note">Capture all that it is given, and replay that, )"
      "also under a debugger.</p><pre>{} --capture {} --out captured\naggsim replay {}</pre></div>",
      command, shell_word(name), shell_word("captured/" + name + ".capture"));
}

}  // namespace

Panel aggregate_panel(const ShownRun& run, std::uint32_t aggregate, const std::string& command) {
  const AggregateSpec& spec = run.model.aggregates[aggregate];
  const AggregateView& view = run.frame.aggregates[aggregate];
  const Activity activity(run, {&aggregate, 1});
  Html html(R"(<h2 tabindex="-1">{} <b class="mark">{}</b></h2><p class="note">{}, at {}:{}</p><p>{}</p>)",
            report::brief(spec.name), activity.mark,
            report::brief(run.status.outline->aggregates[aggregate].type), spec.place.file->path,
            std::to_string(spec.place.line), activity.text());
  if (view.time < run.frame.time)
    html.add(R"(<p class="note">This is how it stood at {}, when its process last answered.</p>)",
             run.show(view.time));
  for (const std::string& warning : view.warnings) html.add(R"(<p class="warning">{}</p>)", warning);
  if (view.is_in_full) {
    html.add("{}{}{}{}", residents_table(run, view), holdings_table(run, view),
             statistics_table(run, aggregate), departures_table(run, aggregate));
  }
  html.add("{}{}", outputs_table(run, aggregate), replay_advice(spec.name, command));
  return {html, {aggregate}};
}

}  // namespace aggsim::live
