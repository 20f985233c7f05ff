#pragma once

#include <map>

#include "coordinator/results/result.hpp"

// How --precision, outputs and goals name a figure: "desk.wait.p95", or "desk.wait" for its main one.
namespace aggsim::coordinator {

struct FigureName {
  std::string statistic;  // "desk.wait".
  std::string figure;     // "p95".

  // An output has only one figure, which is left out.
  std::string text() const { return figure == "value" ? statistic : statistic + "." + figure; }
  friend bool operator==(const FigureName&, const FigureName&) = default;
};

// The statistics of one run, by name. What is added must outlive it.
class StatisticIndex {
 public:
  explicit StatisticIndex(const std::vector<AggregateResult>& aggregates,
                          const std::vector<NamedFigures>& outputs = {});
  void add(const NamedFigures& output) { all[output.name] = &output.figures; }

  // Throws Error, with the nearest name, if there is no such statistic or figure. A class, such as
  // "meter.value[gold]", appears only during a run, and is accepted if "meter.value" is there.
  FigureName resolve(const std::string& name) const;
  // A class that never came has the count 0, and no other figure.
  std::optional<double> value_of(const FigureName& name) const;

 private:
  const Figures* kind_of(const std::string& statistic) const;

  std::map<std::string, const Figures*> all;
};

}  // namespace aggsim::coordinator
