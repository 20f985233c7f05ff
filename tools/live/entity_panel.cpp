#include <algorithm>

#include "coordinator/model/entity_names.hpp"
#include "tools/live/entity_words.hpp"
#include "tools/live/panels.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr std::size_t most_moves_listed = 200;
constexpr std::size_t most_members_listed = 20;

// All that a frame says of one entity.
class EntityPanel {
 public:
  EntityPanel(const ShownRun& shown, std::uint64_t entity) : run(shown), id(entity) {
    for (std::uint32_t aggregate = 0; aggregate < run.frame.aggregates.size(); ++aggregate) gather(aggregate);
    std::ranges::stable_sort(path, {}, [](const Step& step) { return step.move->tag; });
    if (contents.empty() && !path.empty()) contents = path.back().move->entity;
    if (!is_anywhere) add_last_sighting();
  }

  Panel finish() && {
    const EntityContents known(run, contents);
    panel.html = Html(
        R"(<h2 tabindex="-1">{} <b class="mark">{}</b></h2><p class="note">An entity{}</p><ul id="doing">{}</ul>)",
        entity_name(run.model, id), id == run.status.failure.entity ? "failed" : "",
        known.is_known ? ", made at " + run.show(known.created) : "", facts);
    panel.html.add("{}{}", attributes_table(known), path_table());
    std::ranges::sort(panel.links);
    return std::move(panel);
  }

 private:
  struct Step {
    std::uint32_t aggregate;
    const AggregateView::Move* move;
  };

  void gather(std::uint32_t aggregate) {
    const AggregateView& view = run.frame.aggregates[aggregate];
    for (const AggregateView::Resident& resident : view.residents) {
      if (resident.id == id) add_place(aggregate, resident);
    }
    for (const AggregateView::Holding& holding : view.holdings) {
      if (holding.id == id)
        facts.add("<li>It holds {}.</li>", ShownRun::button(run.name_of(aggregate), holding.units));
    }
    for (const AggregateView::Carried& carried : view.carried) {
      if (carried.id != id) continue;
      facts.add("<li>It is in the batch {}, at {}.</li>", run.entity_button(carried.batch),
                ShownRun::button(run.name_of(aggregate)));
      panel.aggregates.push_back(aggregate);
      is_anywhere = true;
    }
    for (const AggregateView::Move& move : view.moves) {
      if (move.id == id) path.push_back({aggregate, &move});
    }
  }

  void add_place(std::uint32_t aggregate, const AggregateView::Resident& resident) {
    facts.add("<li>At {}, it {}.", ShownRun::button(run.name_of(aggregate)),
              describe_resident(run, resident, run.frame.aggregates[aggregate].time));
    if (resident.state != AggregateView::Resident::State::requesting) {
      std::vector<std::size_t> onward = run.links_from(aggregate, resident.output);
      std::erase_if(onward, [&](std::size_t link) {
        return !run.outputs_of(aggregate)[run.status.outline->link_outputs[link]].carries_entities;
      });
      if (!onward.empty())
        facts.add(resident.output ? " It then goes to {}." : " From there, links lead to {}.",
                  run.receiver_buttons(onward));
      if (!resident.entity.empty()) contents = resident.entity;
      panel.aggregates.push_back(aggregate);
      is_anywhere = true;
    }
    facts.add("</li>");
  }

  void add_last_sighting() {
    if (path.empty()) {
      return facts.add(
          "<li>It is in no aggregate, and no move of it is remembered. It may not have been made yet, or "
          "have left long ago.</li>");
    }
    const auto& [aggregate, move] = path.back();
    const std::vector<std::size_t> links = run.links_from(aggregate, move->output);
    Time arrival = move->tag.time();
    for (const std::size_t link : links)
      arrival = std::max(arrival, move->tag.time() + run.model.links[link].delay);
    if (arrival > run.frame.time)
      return facts.add("<li>It is on its way to {}, and arrives at {}.</li>", run.receiver_buttons(links),
                       run.show(arrival));
    facts.add("<li>It was last seen going to {}, at {}.</li>", run.receiver_buttons(links),
              run.show(arrival));
  }

  Html attributes_table(const EntityContents& known) const {
    Html rows;
    for (const auto& [name, value] : known.attributes)
      rows.add("<tr><th>{}</th><td>{}</td></tr>", report::brief(name), value);
    std::vector<Html> members;
    for (const std::uint64_t member : known.members) {
      if (members.size() < most_members_listed) members.push_back(run.entity_button(member));
    }
    if (!members.empty())
      rows.add("<tr><th>It carries</th><td>{}</td></tr>", joined(members, known.members.size()));
    return titled_table("Attributes", {"Name", "Value"}, rows);
  }

  Html path_table() {
    Html rows;
    const std::size_t first = path.size() - std::min(path.size(), most_moves_listed);
    for (std::size_t at = path.size(); at-- > first;) {
      const auto& [aggregate, move] = path[at];
      const std::vector<std::size_t> links = run.links_from(aggregate, move->output);
      panel.links.insert(panel.links.end(), links.begin(), links.end());
      const EntityContents before(run, at > 0 ? std::string_view(path[at - 1].move->entity) : "");
      const std::string& output = run.outputs_of(aggregate)[move->output].name;
      rows.add("<tr><th>{}</th><td>{}{} → {}<div>{}</div></td></tr>", run.show(move->tag.time()),
               ShownRun::button(run.name_of(aggregate)), output == "out" ? "" : "." + output,
               run.receiver_buttons(links), EntityContents(run, move->entity).attribute_list(&before));
    }
    return titled_table("Its path, from the latest move back",
                        {"Time", "Move, and attributes that were changed"}, rows);
  }

  const ShownRun& run;
  std::uint64_t id;
  Panel panel;
  Html facts;
  std::vector<Step> path;
  std::string_view contents;
  bool is_anywhere = false;
};

}  // namespace

Panel entity_panel(const ShownRun& run, std::uint64_t id) { return EntityPanel(run, id).finish(); }

}  // namespace aggsim::live
