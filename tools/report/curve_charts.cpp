#include "tools/report/curve_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "coordinator/common/text_format.hpp"
#include "tools/report/charts.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::size_t most_lines = 7;  // As many as the page has colours and markers.
constexpr std::size_t most_compared_points = 100;
// A chart of more bytes than this takes no further figure.
constexpr std::size_t curve_bytes = 45'000;

class CurveWriter {
 public:
  explicit CurveWriter(const Comparison& of)
      : comparison(of),
        layout(of.layout),
        lines(evenly_spaced(layout.lines.size(), most_lines)),
        steps(evenly_spaced(layout.steps.size(), most_compared_points)) {}

  Html write(const Curve& curve, std::optional<double> bound) && {
    json.begin_object();
    json.key("kind").value("curve");
    json.key("x").value(brief(layout.axis, 60));
    json.key("at").begin_list();
    for (const std::size_t step : steps) {
      const std::string& value = layout.steps[step];
      layout.is_numeric ? json.value(number_in(value)) : json.value(brief(value, 40));
    }
    json.end();
    if (!layout.is_grid) {
      json.key("labels").begin_list();
      for (const std::size_t step : steps) json.value(brief(comparison.experiment.scenarios[step].label, 80));
      json.end();
    }
    if (bound) json.key("bound").value(*bound * curve.scale.factor());
    write_figure(curve);
    json.key("others").begin_list();
    for (const Curve& other : comparison.other_figures(curve)) {
      if (text.size() > curve_bytes) break;
      json.begin_object();
      write_figure(other);
      json.end();
    }
    json.end();
    json.end();
    return chart(curve.statistic->name, caption_of(curve, std::string(curve.figure)), text);
  }

 private:
  std::string caption_of(const Curve& curve, std::string subject) const {
    subject += curve.has_intervals() ? ", with 95% intervals" : " in one run";
    const std::size_t drawn = lines.size() * steps.size();
    const std::size_t all = comparison.experiment.scenarios.size();
    return drawn == all
               ? subject
               : fmt::format("{}; {} of {} scenarios are drawn", subject, show_count(drawn), show_count(all));
  }

  void write_figure(const Curve& curve) {
    const bool goes_without_saying = curve.figure == "count" || curve.figure == "value";
    const std::string first = brief(comparison.experiment.scenarios.front().label, 60);
    json.key("figure").value(curve.figure);
    json.key("y").value((goes_without_saying ? "" : std::string(curve.figure) + " ") + curve.scale.axis());
    json.key("suffix").value(curve.scale.suffix());
    json.key("caption").value(caption_of(curve, std::string(curve.figure)));
    json.key("differenceCaption")
        .value(curve.points.front() != nullptr ? caption_of(curve, "paired difference from " + first)
                                               : "no difference, since " + first + " lacks it");
    json.key("lines").begin_list();
    for (const std::size_t line : lines) write_line(curve, layout.lines[line]);
    json.end();
  }

  void write_line(const Curve& curve, const Layout::Line& line) {
    json.begin_object();
    json.key("label").value(line.label);
    for (const auto member : {&FigureEstimate::value, &FigureEstimate::difference}) {
      const bool differences = member == &FigureEstimate::difference;
      json.key(differences ? "differences" : "values").begin_list();
      for (const std::size_t step : steps) {
        const std::size_t scenario = line.scenarios[step];
        Estimate estimate = curve.at(scenario).*member;
        if (differences && scenario == 0 && curve.points.front() != nullptr) estimate.estimate = 0;
        const double factor = curve.scale.factor();
        json.raw(
            json_list(std::array{estimate.estimate.value_or(NAN) * factor,
                                 estimate.low.value_or(NAN) * factor, estimate.high.value_or(NAN) * factor}));
      }
      json.end();
    }
    json.end();
  }

  const Comparison& comparison;
  const Layout& layout;
  std::vector<std::size_t> lines;
  std::vector<std::size_t> steps;
  std::string text;
  JsonWriter json{text, 0};
};

}  // namespace

Html chart_of(const Comparison& comparison, const Curve& curve, std::optional<double> bound) {
  return CurveWriter(comparison).write(curve, bound);
}

Html curve_charts(const Comparison& comparison, std::size_t bytes) {
  const auto varies = [](const Curve& curve) { return curve.range() > 0; };
  std::vector<Curve> curves;
  for (const Curve& curve : comparison.curves()) {
    if (varies(curve)) {
      curves.push_back(curve);
      continue;
    }
    const std::vector<Curve> others = comparison.other_figures(curve);
    if (const auto other = std::ranges::find_if(others, varies); other != others.end())
      curves.push_back(*other);
  }
  Listing listing(bytes, curves.size());
  for (const Curve& curve : curves) {
    if (!listing.add(chart_of(comparison, curve))) break;
  }
  return listing.as_cards();
}

}  // namespace aggsim::report
