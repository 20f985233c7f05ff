#include "tools/report/effects.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/expression.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/mean.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;
using Column = std::vector<double>;  // A value for each scenario that has the figure.

constexpr std::size_t fewest_ranked = 3;
constexpr std::size_t most_fitted_columns = 120;
constexpr double rounding_error = 1e-9;
constexpr double good_fit = 0.8;

bool share_a_point(const Curve& curve, const std::vector<std::size_t>& set,
                   Estimate FigureEstimate::* member) {
  double low = -std::numeric_limits<double>::infinity();
  double high = -low;
  for (const std::size_t scenario : set) {
    const Estimate estimate = curve.at(scenario).*member;
    low = std::max(low, estimate.low.value_or(estimate.estimate.value_or(0)));
    high = std::min(high, estimate.high.value_or(estimate.estimate.value_or(0)));
  }
  return low <= high;
}

double dot(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Standardises it to mean 0 and norm 1. False if it is constant.
bool standardise(Column& column) {
  if (std::ranges::count(column, column.front()) == std::ssize(column)) return false;
  const double mean = std::reduce(column.begin(), column.end()) / static_cast<double>(column.size());
  for (double& value : column) value -= mean;
  const double length = std::sqrt(dot(column, column));
  for (double& value : column) value /= length;
  return true;
}

// A number or a duration.
std::optional<double> quantity_in(const std::string& text, Unit unit) {
  if (const std::optional<double> number = number_in(text)) return number;
  try {
    return unit.count(parse_duration(text, unit));
  } catch (const Error&) {
    return std::nullopt;
  }
}

// One parameter's part in the regression.
struct Term {
  std::string parameter;
  Column values;  // Empty if they are not all numbers.
  std::vector<Column> columns;
  double effect = 0;  // The range of its contribution over the scenarios.
  const char* direction = "";
};

// A linear term for a number, and a dummy variable for each text but the first.
std::optional<Term> term_of(const ExperimentResult& experiment, std::size_t parameter,
                            const std::vector<std::size_t>& scenarios) {
  Term term{experiment.sweeps[parameter].parameter};
  std::map<std::string_view, std::optional<double>> numbers;
  for (const std::size_t at : scenarios) {
    const ScenarioResult& scenario = experiment.scenarios[at];
    const auto [entry, is_new] = numbers.try_emplace(scenario.swept[parameter]);
    if (is_new) entry->second = quantity_in(scenario.swept[parameter], scenario.model.clock.unit);
    term.values.push_back(entry->second.value_or(NAN));
  }
  if (std::ranges::none_of(term.values, [](double value) { return std::isnan(value); })) {
    term.columns.push_back(term.values);
    return standardise(term.columns[0]) ? std::optional(term) : std::nullopt;
  }
  term.values.clear();
  numbers.erase(numbers.begin());
  for (const auto& [text, number] : numbers) {
    if (term.columns.size() > most_fitted_columns) break;
    Column& step = term.columns.emplace_back();
    for (const std::size_t at : scenarios)
      step.push_back(experiment.scenarios[at].swept[parameter] == text ? 1 : 0);
    standardise(step);
  }
  return numbers.empty() ? std::nullopt : std::optional(term);
}

void add_square(Term& term) {
  const auto [least, greatest] = std::ranges::minmax(term.values);
  if (std::ranges::none_of(term.values, [&](double value) { return value > least && value < greatest; }))
    return;
  Column square = term.columns[0];
  for (double& value : square) value *= value;
  if (standardise(square)) term.columns.push_back(std::move(square));
}

// Least squares on standardised columns, by Gauss-Jordan elimination of the normal equations.
class Regression {
 public:
  Regression(const std::vector<Term>& terms, const Column& target) {
    for (const Term& term : terms) {
      for (const Column& column : term.columns) columns.push_back(&column);
    }
    for (const Column* column : columns) {
      Column& row = equations.emplace_back();
      for (const Column* other : columns) row.push_back(dot(*column, *other));
      row.push_back(dot(*column, target));
    }
  }

  struct Fit {
    Column weights;
    double explained = 0;  // R squared.
  };

  // With the columns from `skip` up to `resume` left out. Absent if the columns are linearly dependent.
  std::optional<Fit> fit(std::size_t skip = 0, std::size_t resume = 0) const {
    std::vector<Column> rows = equations;
    const auto is_used = [&](std::size_t at) { return at < skip || at >= resume; };
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (!is_used(at)) continue;
      if (rows[at][at] < 1e-6) return std::nullopt;
      for (std::size_t other = 0; other < rows.size(); ++other) {
        const double factor = other == at ? 0 : rows[other][at] / rows[at][at];
        std::ranges::transform(rows[other], rows[at], rows[other].begin(),
                               [&](double own, double pivot) { return own - factor * pivot; });
      }
    }
    Fit found;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      found.weights.push_back(is_used(at) ? rows[at].back() / rows[at][at] : 0);
      found.explained += found.weights.back() * equations[at].back();
    }
    return found;
  }

 private:
  std::vector<const Column*> columns;
  std::vector<Column> equations;
};

std::size_t count_columns(const std::vector<Term>& terms) {
  std::size_t count = 0;
  for (const Term& term : terms) count += term.columns.size();
  return count;
}

// `added` is what the term adds in each scenario.
void describe_term(Term& term, const Column& added) {
  const auto [lowest, highest] = std::ranges::minmax(added);
  term.effect = highest - lowest;
  if (term.values.empty()) {
    term.direction = "depends on the choice";
    return;
  }
  const auto [least, greatest] = std::ranges::minmax_element(term.values);
  const double change = added[greatest - term.values.begin()] - added[least - term.values.begin()];
  term.direction = std::fabs(change) < 0.7 * term.effect ? "turns within its range"
                   : change > 0                          ? "more raises it"
                                                         : "more lowers it";
}

// Fills in each term's effect, and gives the share of the variance that they explain together.
std::optional<double> fit_terms(std::vector<Term>& terms, const Column& figures) {
  Column target = figures;
  const bool varies = standardise(target);
  const std::size_t count = count_columns(terms);
  if (count >= figures.size() || count > most_fitted_columns) return std::nullopt;
  const Regression regression(terms, target);
  const std::optional<Regression::Fit> whole = regression.fit();
  if (!whole) return std::nullopt;
  const std::size_t freedom = figures.size() - count - 1;
  const double noise = freedom == 0 ? 0
                                    : std::pow(student_quantile(freedom + 1, 0.975), 2) *
                                          (1 - whole->explained) / static_cast<double>(freedom);
  const double scale = varies ? dot(figures, target) : 0;
  std::size_t first = 0;
  for (Term& term : terms) {
    Column added(figures.size());
    for (std::size_t at = 0; at < term.columns.size(); ++at) {
      for (std::size_t row = 0; row < added.size(); ++row)
        added[row] += scale * whole->weights[first + at] * term.columns[at][row];
    }
    describe_term(term, added);
    const double own =
        whole->explained - regression.fit(first, first + term.columns.size()).value_or(*whole).explained;
    if (term.effect <= rounding_error * scale) term.effect = 0;
    if (term.effect == 0 || own <= noise) term.direction = "no clear effect";
    first += term.columns.size();
  }
  return varies ? whole->explained : 1;
}

// With quadratic terms, if there are enough scenarios and the design can identify them.
std::optional<double> fit_best(std::vector<Term>& terms, const Column& figures) {
  std::vector<Term> curved = terms;
  for (Term& term : curved) {
    if (!term.values.empty()) add_square(term);
  }
  if (count_columns(curved) + 3 <= figures.size()) {
    if (const std::optional<double> explained = fit_terms(curved, figures)) {
      terms = std::move(curved);
      return explained;
    }
  }
  return fit_terms(terms, figures);
}

}  // namespace

std::vector<std::size_t> parameters_without_effect(const Comparison& comparison, const Curve& curve) {
  std::vector<std::size_t> found;
  const ExperimentResult& experiment = comparison.experiment;
  for (std::size_t parameter = 0; parameter < experiment.sweeps.size(); ++parameter) {
    const auto are_alike = [&](const std::vector<std::size_t>& set) {
      const auto is_like_first = [&](std::size_t at) {
        return (curve.points[at] == nullptr) == (curve.points[set[0]] == nullptr) &&
               is_sound(experiment.scenarios[at]) == is_sound(experiment.scenarios[set[0]]);
      };
      return set.size() > 1 && std::ranges::all_of(set, is_like_first) &&
             share_a_point(curve, set, &FigureEstimate::value) &&
             share_a_point(curve, set, &FigureEstimate::difference);
    };
    if (std::ranges::all_of(differing_only_in(experiment, parameter), are_alike)) found.push_back(parameter);
  }
  return found;
}

Html effect_table(const Comparison& comparison, const Curve& curve, std::size_t bytes) {
  const ExperimentResult& experiment = comparison.experiment;
  std::vector<std::size_t> scenarios;
  Column figures;
  for (std::size_t at = 0; at < curve.points.size(); ++at) {
    if (curve.points[at] == nullptr || experiment.scenarios[at].deadlocked > 0) continue;
    scenarios.push_back(at);
    figures.push_back(curve.points[at]->value.estimate.value_or(0));
  }
  std::vector<Term> terms;
  for (std::size_t parameter = 0; parameter < experiment.sweeps.size() && !scenarios.empty(); ++parameter) {
    if (std::optional<Term> term = term_of(experiment, parameter, scenarios))
      terms.push_back(std::move(*term));
  }
  if (std::cmp_less(std::ranges::count_if(terms, [](const Term& term) { return !term.values.empty(); }),
                    fewest_ranked))
    return {};
  Html html("<h3>On {}</h3>", phrase_for(curve.statistic->name, curve.statistic->kind, curve.figure));
  const std::optional<double> explained = fit_best(terms, figures);
  if (!explained) {
    html.add(
        R"(<p class="missing">These {} cannot tell the effects apart: they are too few, or some parameters always change together.</p>)",
        count_of(scenarios.size(), "scenario"));
    return html;
  }
  std::ranges::stable_sort(terms, std::greater(), &Term::effect);
  Listing rows(bytes, terms.size());
  for (const Term& term : terms) {
    const Html row(
        R"(<tr><th scope="row">{}</th><td class="share">{}</td><td class="text">{}</td></tr>)",
        brief(term.parameter),
        bar(term.effect > 0 ? term.effect / terms.front().effect : 0, curve.scale.show(term.effect)),
        term.direction);
    if (!rows.add(row)) break;
  }
  html.add(
      R"({}<p class="note">Together they explain {} of the variance among {}.{}</p>)",
      rows.as_table({"Parameter", "Effect", "Direction"}), percent(*explained),
      count_of(scenarios.size(), "scenario"),
      *explained < good_fit
          ? " The rest is chance, or comes from parameters that act together, so take this order as rough."
          : "");
  return html;
}

}  // namespace aggsim::report
