#include "coordinator/model/goal.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cctype>

#include "coordinator/model/name_patterns.hpp"

namespace aggsim::coordinator {
namespace {

bool is_name_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

// The length of the name that the text starts with, such as "cell[2].meter.value[gold].mean".
std::size_t figure_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const std::size_t close =
        text[length] == '[' && length > 0 ? text.find(']', length) : std::string_view::npos;
    if (close == std::string_view::npos && !is_name_byte(text[length]) && text[length] != '.') break;
    length = (close == std::string_view::npos ? length : close) + 1;
  }
  return length;
}

// Turns the text of an output into an expression. The language has no names with points or brackets, so
// each figure is replaced by a plain name of the same length, which keeps the columns in messages right.
class OutputParser {
 public:
  OutputParser(const Instance& top, const Model& model, OutputSpec& output)
      : top(top), model(model), output(output) {}

  void parse(const std::string& text) {
    plain = text;
    for (std::size_t at = 0; at < text.size();) {
      const std::string_view word =
          std::string_view(text).substr(at, figure_length(std::string_view(text).substr(at)));
      if (text[at] == '\'') {
        at = std::min(text.find('\'', at + 1), text.size()) + 1;
        continue;
      }
      const bool is_figure = word.find('.') != std::string_view::npos && word[0] != '.' &&
                             std::isdigit(static_cast<unsigned char>(word[0])) == 0;
      if (is_figure) add_figure(word, at);
      at += std::max<std::size_t>(word.size(), 1);
    }
    try {
      output.expression = Expression::parse(plain, model.clock.unit);
    } catch (const Error& error) {
      std::string message = error.what();
      if (const std::size_t at = message.find(quote(plain)); at != std::string::npos)
        message.replace(at, quote(plain).size(), quote(text));
      throw Error(message);
    }
    const Expression& parsed = output.expression;
    if (parsed.is_random() || parsed.uses_now() || parsed.uses_calendar() || parsed.uses_previous())
      throw Error(
          "an output is computed once, after the run, so it cannot use the time, `previous` or a "
          "distribution");
    for (const Symbol name : parsed.names()) {
      if (!symbols.contains(name.str())) add_plain_name(name);
    }
  }

 private:
  void add_figure(std::string_view name, std::size_t start) {
    OutputSpec::Term term{.figures = {std::string(name)}};
    std::size_t end = start + name.size();
    if (name.find("[*]") != std::string_view::npos) {
      term.reduction = take_reduction(name, start, end);
      term.figures = members_of(name);
    }
    if (name.starts_with("run.") && !is_earlier(name.substr(4, name.find('.', 4) - 4)))
      throw Error(quote(name) + " is not an output above this one");
    std::string symbol = fmt::format("{:_<{}}", fmt::format("_{}", output.terms.size()), end - start);
    if (symbol.size() > end - start) throw Error("it has too many figures; split it into several outputs");
    plain.replace(start, symbol.size(), symbol);
    term.symbol = Symbol(symbol);
    symbols.insert(std::move(symbol));
    output.terms.push_back(std::move(term));
  }

  // Widens the figure's span to the call round it, and gives that function's name.
  std::string take_reduction(std::string_view name, std::size_t& start, std::size_t& end) const {
    const std::size_t close = plain.find_first_not_of(' ', end);
    const std::string_view before(plain.data(), start == 0 ? 0 : plain.find_last_not_of(' ', start - 1) + 1);
    for (const std::string_view call : {"sum(", "mean(", "min(", "max("}) {
      if (!before.ends_with(call) || close == std::string::npos || plain[close] != ')') continue;
      start = before.size() - call.size();
      end = close + 1;
      return std::string(call.substr(0, call.size() - 1));
    }
    throw Error(fmt::format("{} is many figures; write sum({}), or mean, min or max", quote(name), name));
  }

  std::vector<std::string> members_of(std::string_view pattern) const {
    const std::string_view start = fixed_start(pattern);
    std::vector<std::string> figures;
    for (auto one = std::ranges::lower_bound(model.aggregates, start, {}, &AggregateSpec::name);
         one != model.aggregates.end() && one->name.starts_with(start); ++one) {
      const std::optional<std::size_t> used = match_start(pattern, one->name);
      if (used && pattern.substr(*used).starts_with('.'))
        figures.push_back(one->name + std::string(pattern.substr(*used)));
    }
    if (figures.empty() && !is_empty_array(pattern.substr(0, pattern.find('['))))
      throw Error("no aggregate has a figure like " + quote(pattern) +
                  "; [*] stands for the index of an array");
    return figures;
  }

  bool is_empty_array(std::string_view name) const {
    const Outline& outline = top.inclusion.outline;
    const auto found = outline.aggregate_index.find(name);
    return found != outline.aggregate_index.end() &&
           read_count(top, outline.aggregates[found->second]).value_or(0) == 0;
  }

  bool is_earlier(std::string_view name) const {
    return name != output.name &&
           std::ranges::find(model.outputs, name, &OutputSpec::name) != model.outputs.end();
  }

  void add_plain_name(Symbol name) {
    if (is_earlier(name.str())) return output.terms.push_back({name, {"run." + name.str()}});
    if (top.parameters.find(name.str()) != nullptr)
      return output.constants.push_back({name, top.parameters.evaluated(name)});
    if (top.inclusion.outline.parameter_names.contains(name.str())) throw AlreadyReported{};
    std::vector<std::string> names = model.parameter_names;
    for (const OutputSpec& earlier : model.outputs) {
      if (&earlier != &output) names.push_back(earlier.name);
    }
    const std::string nearest = suggest(name.str(), names);
    throw Error(quote(name.str()) + " is neither a parameter nor an output above this one" +
                (nearest.ends_with('?') ? nearest : "; a figure is written as in desk.wait.mean"));
  }

  const Instance& top;
  const Model& model;
  OutputSpec& output;
  std::string plain;
  std::set<std::string> symbols;
};

std::string parse_figure(std::string_view text, const Model& model) {
  text = trim(text);
  if (std::ranges::find(model.outputs, text, &OutputSpec::name) != model.outputs.end())
    return "run." + std::string(text);
  if (text.empty() || figure_length(text) != text.size() || text.find("[*]") != std::string_view::npos) {
    throw Error(quote(text) +
                " is not one figure, such as desk.wait.mean; compute it under `outputs`, and name it here as "
                "run.NAME");
  }
  return std::string(text);
}

// "0.95", "95%" or "15 min".
double parse_amount(std::string_view text, Unit unit) {
  text = trim(text);
  return text.ends_with('%') ? parse_number(text.substr(0, text.size() - 1), unit) / 100
                             : parse_number(text, unit);
}

// Outside the brackets of a class.
std::size_t find_relation(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += std::max<std::size_t>(figure_length(text.substr(at)), 1)) {
    if (text[at] == '<' || text[at] == '>') return at;
  }
  return std::string_view::npos;
}

Constraint parse_constraint(const Setting& setting, const Model& model) {
  const std::string_view text = trim(setting.formula());
  const std::size_t sign = find_relation(text);
  const std::size_t end =
      sign == std::string_view::npos ? sign : sign + (text.substr(sign + 1).starts_with('=') ? 2 : 1);
  if (sign == std::string_view::npos || find_relation(text.substr(end)) != std::string_view::npos) {
    throw Error(quote(setting.text) +
                " is not a constraint; compare one figure with a number by <, <=, > or >=, as in "
                "desk.wait.mean <= 5");
  }
  std::string_view figure = text.substr(0, sign);
  std::string_view bound = text.substr(end);
  std::string relation(text.substr(sign, end - sign));
  if (std::isdigit(static_cast<unsigned char>(text[0])) != 0 && is_name(trim(bound).substr(0, 1)) &&
      std::isdigit(static_cast<unsigned char>(trim(bound)[0])) == 0) {
    std::swap(figure, bound);
    relation[0] = relation[0] == '<' ? '>' : '<';
  }
  Constraint constraint{parse_figure(figure, model), relation};
  try {
    constraint.bound = parse_amount(bound, model.clock.unit);
  } catch (const Error& error) {
    throw Error(fmt::format(
        "the bound must be a constant ({}); to compare two figures, make their difference an output",
        error.what()));
  }
  return constraint;
}

void read_constraints(const Instance& top, const YamlNode& node, const Model& model, Goal& goal) {
  const std::optional<Setting> written = top.reader().setting(node, "subject_to");
  if (!written) return;
  for (const Setting& one :
       written->kind == Setting::Kind::list ? std::span(written->items) : std::span(&*written, 1)) {
    try {
      if (one.kind != Setting::Kind::text) throw Error("it takes a list such as [desk.wait.mean <= 5]");
      goal.constraints.emplace_back(parse_constraint(one, model)).place = top.inclusion.place(one.line);
    } catch (const Error& error) {
      top.inclusion.report(one.line, fmt::format("`subject_to`: {}", error.what()));
    }
  }
}

void read_goal(const Instance& top, Model& model) {
  const GoalOutline& outline = top.inclusion.outline.goal;
  if (outline.figure == nullptr) return;
  Reader reader = top.reader();
  Goal goal{.maximise = outline.maximise, .place = top.inclusion.place(outline.figure->line)};
  const auto figure = reader.value(*outline.figure, goal.maximise ? "maximise" : "minimise",
                                   [&](const Setting& setting) { return parse_figure(setting.text, model); });
  if (outline.subject_to != nullptr) read_constraints(top, *outline.subject_to, model, goal);
  if (outline.indifference != nullptr) {
    reader.value(*outline.indifference, "indifference", [&](const Setting& setting) {
      goal.is_relative = trim(setting.formula()).ends_with('%');
      goal.indifference = parse_amount(setting.formula(), model.clock.unit);
      if (goal.indifference < 0) throw Error("it cannot be negative");
      return true;
    });
  }
  if (!figure) return;
  goal.figure = *figure;
  model.goal = std::move(goal);
}

}  // namespace

void read_outputs_and_goal(const Instance& top, Model& model) {
  for (const auto& [name, value] : top.inclusion.outline.outputs) {
    model.outputs.push_back({.name = name->text, .place = top.inclusion.place(name->line)});
    top.reader().value(*value, name->text, [&](const Setting& setting) {
      OutputParser(top, model, model.outputs.back()).parse(setting.formula());
      return true;
    });
  }
  read_goal(top, model);
}

}  // namespace aggsim::coordinator
