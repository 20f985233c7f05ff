// The panels that list aggregates.
#include <fmt/format.h>

#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "tools/live/activity.hpp"
#include "tools/live/panels.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr std::size_t most_rows_listed = 60;

struct ListedRow {
  const std::string* name;
  Activity activity;
  std::span<const std::uint32_t> members;
};

// For each aggregate, the entities that links have brought it, and those that it has sent.
struct EntityFlows {
  explicit EntityFlows(const ShownRun& run) : in(run.model.aggregates.size()), out(in.size()) {
    for (std::uint32_t sender = 0; sender < out.size(); ++sender) {
      for (std::uint32_t output = 0; output < run.outputs_of(sender).size(); ++output)
        out[sender] += entities_sent(run, sender, output);
    }
    for (std::size_t index = 0; index < run.model.links.size(); ++index) {
      const LinkSpec& link = run.model.links[index];
      if (link.to)
        in[link.to->aggregate] +=
            entities_sent(run, link.from.aggregate, run.status.outline->link_outputs[index]);
    }
  }

  static std::uint64_t entities_sent(const ShownRun& run, std::uint32_t sender, std::uint32_t output) {
    return run.outputs_of(sender)[output].carries_entities ? run.sent(sender, output) : 0;
  }

  std::vector<std::uint64_t> in;
  std::vector<std::uint64_t> out;
};

std::string total_over(std::span<const std::uint32_t> members, const std::vector<std::uint64_t>& counts) {
  std::uint64_t total = 0;
  for (const std::uint32_t member : members) total += counts[member];
  return total > 0 ? show_count(total) : "";
}

// All in order of name or, of too many, those that most deserve a look.
Html activity_table(const ShownRun& run, std::vector<ListedRow> rows) {
  std::string note;
  if (rows.size() > most_rows_listed) {
    note = fmt::format("The busiest {} of {}. Find any other by its name.", most_rows_listed,
                       show_count(rows.size()));
    std::ranges::stable_sort(rows, std::greater(),
                             [](const ListedRow& row) { return row.activity.urgency(); });
    rows.erase(rows.begin() + most_rows_listed, rows.end());
  }
  std::ranges::sort(rows, natural_less, [](const ListedRow& row) -> const std::string& { return *row.name; });
  const EntityFlows flows(run);
  const bool has_entities = std::ranges::max(flows.out) > 0;
  Html body;
  for (const auto& [name, activity, members] : rows) {
    body.add(R"(<tr><th>{}</th><td>{} <b class="mark">{}</b></td>)", ShownRun::button(*name), activity.text(),
             activity.mark);
    if (has_entities)
      body.add("<td>{}</td><td>{}</td>", total_over(members, flows.in), total_over(members, flows.out));
    body.add("</tr>");
  }
  std::vector<std::string> headings{"Name", "Now"};
  if (has_entities) headings.insert(headings.end(), {"Entities in", "out"});
  return titled_table("", headings, body, note);
}

}  // namespace

Panel overview_panel(const ShownRun& run, std::string_view unknown) {
  std::vector<ListedRow> rows;
  for (const report::FoldedGraph::Box& box : run.graph.boxes())
    rows.push_back({box.members.size() == 1 ? &run.name_of(box.members.front()) : &box.name,
                    {run, box.members},
                    box.members});
  Html html(R"(<h2 tabindex="-1">All aggregates</h2>)");
  if (!unknown.empty()) {
    html.add(
        R"(<p class="missing">Nothing is named “{}”. Give an aggregate's name, or an entity's, such as {} #1.</p>)",
        report::brief(unknown), report::brief(run.name_of(0)));
  }
  html += activity_table(run, std::move(rows));
  return {html};
}

Panel array_panel(const ShownRun& run, const report::FoldedGraph::Box& box) {
  std::vector<ListedRow> rows;
  rows.reserve(box.members.size());
  for (const std::uint32_t& member : box.members)
    rows.push_back({&run.name_of(member), {run, {&member, 1}}, {&member, 1}});
  return {Html(R"(<h2 tabindex="-1">{}</h2><p class="note">{}</p>{})", report::brief(box.name),
               count_of(box.members.size(), "member"), activity_table(run, std::move(rows))),
          {box.members.front()}};
}

}  // namespace aggsim::live
