#pragma once

#include <span>

#include "coordinator/watch/run_monitor.hpp"
#include "tools/report/folded_graph.hpp"
#include "tools/report/html.hpp"

namespace aggsim::live {

using coordinator::AggregateView;
using report::Html;

// A run as one reply shows it, and the words for its parts. The status must have a frame.
class ShownRun {
 public:
  ShownRun(const coordinator::Model& of_model, const report::FoldedGraph& folded,
           const coordinator::RunMonitor::Status& now);

  const std::string& name_of(std::uint32_t aggregate) const { return model.aggregates[aggregate].name; }
  const std::vector<coordinator::RunOutline::Output>& outputs_of(std::uint32_t aggregate) const {
    return *status.outline->aggregates[aggregate].outputs;
  }
  std::uint64_t sent(std::uint32_t aggregate, std::uint32_t output) const {
    const std::vector<std::uint64_t>& counts = frame.aggregates[aggregate].sent;
    return output < counts.size() ? counts[output] : 0;
  }
  // The links that begin at an aggregate, as indices into the model's; all, or those of one output.
  std::vector<std::size_t> links_from(std::uint32_t aggregate,
                                      std::optional<std::uint32_t> output = {}) const;
  // Those of the results once there are any, with the series of the last frame.
  std::vector<coordinator::NamedFigures> statistics_of(std::uint32_t aggregate) const;
  const std::optional<coordinator::Deadlock>& deadlock() const;
  // "failed", "deadlock" or nothing.
  std::string_view mark_of(std::uint32_t aggregate) const;

  // "1,234.5 min".
  std::string show(Duration duration) const;
  std::string show(Time time) const { return show(time.since_start()); }
  // With its output's unit.
  std::string show(std::uint32_t aggregate, const AggregateView::Value& value) const;

  // Buttons that choose what they name.
  static Html button(std::string_view name, std::string_view label = {});
  Html entity_button(std::uint64_t id) const;
  // For the receivers of those links.
  Html receiver_buttons(std::span<const std::size_t> links) const;

  const coordinator::Model& model;
  const report::FoldedGraph& graph;
  const coordinator::RunMonitor::Status& status;
  const coordinator::Frame& frame;

 private:
  std::map<std::uint32_t, std::string_view> marks;
};

// Four significant digits, or all those before the point.
std::string show_value(double number);
// "a, b, c and 4 more", of `total` in all.
Html joined(const std::vector<Html>& parts, std::size_t total);
// A heading and a table, or nothing if there are no rows.
Html titled_table(std::string_view title, const std::vector<std::string>& headings, const Html& rows,
                  std::string_view note = {});

}  // namespace aggsim::live
