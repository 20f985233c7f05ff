#include "coordinator/model/load.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <filesystem>

#include "coordinator/model/expand.hpp"
#include "coordinator/model/goal.hpp"
#include "coordinator/model/size_check.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// A value of --set as a setting: as typed, with no `$` replaced.
Setting typed_setting(const YamlNode& node) {
  Setting result("", node.text);
  if (node.kind == YamlNode::Kind::list) result.kind = Setting::Kind::list;
  if (node.kind == YamlNode::Kind::map) result.kind = Setting::Kind::map;
  for (const YamlNode* item : node.items) result.items.push_back(typed_setting(*item));
  for (const auto& [key, value] : node.entries)
    result.items.emplace_back(typed_setting(*value)).key = key->text;
  return result;
}

std::optional<Setting> parse_argument(const std::string& name, const std::string& text,
                                      const Inclusion& top) {
  std::optional<Setting> result = parse_assigned(name, text, top.mistakes);
  if (!result || result->kind != Setting::Kind::text) return result;
  const std::string& value = result->text;
  // A path stands as if written in the model, unless it leads to a file only from the current folder.
  std::error_code ignored;
  if (!fs::exists(fs::path(top.file->folder) / value, ignored) && fs::exists(value, ignored)) {
    result->folder = fs::current_path(ignored);
  }
  return result;
}

Arguments read_arguments(const Overrides& overrides, const Inclusion& top) {
  Arguments arguments;
  for (const auto& [name, text] : overrides.parameters) {
    if (top.outline.parameter_names.contains(name)) {
      arguments[name] = parse_argument(name, text, top);
    } else if (!top.outline.parameters_doubtful) {
      top.mistakes.add(top.place(0), fmt::format("the model has no parameter {} to set{}", quote(name),
                                                 suggest_parameter(name, top.outline)));
    }
  }
  return arguments;
}

// The unit may be a parameter, and parameters are computed in the unit, so it is read in a pass of its own.
std::optional<Unit> read_unit(Inclusion& top, const Arguments& arguments) {
  const YamlNode* node = top.outline.clock.unit;
  if (node == nullptr) return Unit();
  Formulas formulas{Unit()};
  const Parameters parameters = bind_parameters(top, formulas, arguments);
  return Reader(top, parameters).value(*node, "unit", parse_unit);
}

std::uint64_t parse_seed(const Setting& setting) {
  const std::string_view text = setting.text;
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc() || end != text.end())
    throw Error(fmt::format("{} is not a whole number from 0 to {}", quote(text), UINT64_MAX));
  return seed;
}

std::uint32_t parse_max_microsteps(const Setting& setting) {
  constexpr std::int64_t most = 1'000'000'000;
  const std::int64_t count = parse_whole(setting, Unit());
  if (count < 1 || count > most) throw Error(fmt::format("it must be from 1 to {}, not {}", most, count));
  return static_cast<std::uint32_t>(count);
}

template <class Parse>
std::optional<std::invoke_result_t<Parse, std::string_view, Unit>> read_option(std::string_view option,
                                                                               const std::string& text,
                                                                               const Reader& reader,
                                                                               Parse parse) {
  try {
    return parse(text, reader.unit());
  } catch (const Error& error) {
    reader.inclusion.mistakes.add({}, fmt::format("{}: {}", option, error.what()));
    return std::nullopt;
  }
}

Clock read_clock(Reader& reader, const Overrides& overrides) {
  const ClockOutline& keys = reader.inclusion.outline.clock;
  Clock clock{.unit = reader.unit()};
  if (keys.origin != nullptr) {
    clock.origin =
        reader.value(*keys.origin, "origin", [](const Setting& text) { return parse_origin(text.text); });
  }
  if (keys.max_microsteps != nullptr) {
    clock.max_microsteps = reader.value(*keys.max_microsteps, "max_microsteps", parse_max_microsteps)
                               .value_or(clock.max_microsteps);
  }
  const auto time_of = [&](const Setting& text) {
    return is_date(text.text, clock) ? next_time_of_date(text.text, clock)
                                     : parse_time(text.formula(), clock);
  };
  if (keys.until != nullptr) clock.until = reader.value(*keys.until, "until", time_of);
  if (overrides.until) {
    clock.until = read_option("--until", *overrides.until, reader,
                              [&](std::string_view text, Unit) { return time_of({"", std::string(text)}); });
  }
  if (keys.warmup == nullptr) return clock;
  clock.warmup = reader.value(*keys.warmup, "warmup", time_of).value_or(Time());
  if (clock.until && clock.warmup > *clock.until) {
    reader.inclusion.report(
        keys.warmup->line,
        fmt::format("the warmup of {} ends after the run does, at {}; shorten `warmup` or raise `until`",
                    clock.unit.show(clock.warmup), clock.unit.show(*clock.until)));
  }
  return clock;
}

std::optional<Period> read_step(Reader& reader, const Overrides& overrides) {
  const YamlNode* node = reader.inclusion.outline.clock.step;
  const std::optional<Period> written = node != nullptr ? reader.period(*node, "step") : std::nullopt;
  return overrides.step ? read_option("--step", *overrides.step, reader, parse_period) : written;
}

std::optional<Place> step_without_until(const Inclusion& top, const Overrides& overrides,
                                        const Model& model) {
  const ClockOutline& keys = top.outline.clock;
  if (keys.until != nullptr || overrides.until || keys.doubtful || model.is_driven) return std::nullopt;
  const auto stepped =
      std::ranges::find_if(model.aggregates, [](const AggregateSpec& one) { return one.step.has_value(); });
  if (stepped == model.aggregates.end()) return std::nullopt;
  if (overrides.step) return top.place(0);
  return keys.step != nullptr ? top.place(keys.step->line) : stepped->place;
}

void read_heading(const Instance& top, const Overrides& overrides, Model& model) {
  const Outline& outline = top.inclusion.outline;
  Reader reader = top.reader();
  if (outline.name != nullptr)
    model.name = reader.value(*outline.name, "name", parse_word).value_or(model.name);
  if (outline.seed != nullptr)
    model.seed = reader.value(*outline.seed, "seed", parse_seed).value_or(model.seed);
  model.seed = overrides.seed.value_or(model.seed);
  model.clock = read_clock(reader, overrides);
  for (const YamlNode::Entry& entry : outline.parameters) {
    model.parameter_names.push_back(entry.key->text);
    const bool is_given = std::ranges::any_of(overrides.parameters,
                                              [&](const auto& one) { return one.first == entry.key->text; });
    if (!is_given && entry.value->text.find('$') != std::string::npos)
      model.computed_parameters.insert(entry.key->text);
    if (const Setting* value = top.parameters.find(entry.key->text)) model.parameters.push_back(*value);
  }
}

void read_model(Inclusion& inclusion, const Overrides& overrides, ModelFiles& files, Model& model) {
  Arguments arguments = read_arguments(overrides, inclusion);
  const std::optional<Unit> unit = read_unit(inclusion, arguments);
  Formulas formulas(unit.value_or(Unit()));
  const Instance top{inclusion, bind_parameters(inclusion, formulas, std::move(arguments))};
  read_heading(top, overrides, model);
  Reader reader = top.reader();
  try {
    model.step = read_step(reader, overrides);
    expand(top, model.step, files, model);
    read_outputs_and_goal(top, model);
  } catch (const TooLarge& excess) {
    inclusion.mistakes.add(excess.place, excess.message());
    model.aggregates = {};
    model.records = {};
  }
  const bool none_written = inclusion.outline.aggregates.empty() && !inclusion.outline.aggregates_doubtful;
  if (none_written || (model.aggregates.empty() && inclusion.mistakes.empty())) {
    inclusion.report(0,
                     "the model has no aggregates; add one under `aggregates`, such as `exit: {type: sink}`");
  }
  model.step_without_until = step_without_until(inclusion, overrides, model);
}

}  // namespace

std::optional<Setting> parse_assigned(const std::string& name, const std::string& text, Mistakes& mistakes) {
  const std::string_view value = trim(text);
  if (value.empty() || !is_utf8(value)) {
    mistakes.add({}, fmt::format("--set {}: the value is {}", name, value.empty() ? "missing" : "not UTF-8"));
    return std::nullopt;
  }
  if (value.starts_with('[') || value.starts_with('{')) {
    YamlNodes nodes;
    const auto option = std::make_shared<SourceFile>(SourceFile{.path = "--set " + name});
    const YamlNode* root = parse_document(std::string(value), option, nodes, mistakes);
    if (root == nullptr || std::ranges::any_of(nodes, &YamlNode::damaged)) return std::nullopt;
    return typed_setting(*root);
  }
  return Setting("", std::string(value));
}

std::string read_standard_input() { return read_model_file("/dev/stdin", standard_input); }

Model load_model(const std::string& path, const Overrides& overrides, Mistakes& mistakes) {
  Model model{.name = as_utf8(fs::path(path).stem().string()),
              .file = ModelFiles::top_file(path, overrides.translation)};
  if (model.name == standard_input) model.name = "model";
  model.text = overrides.text;
  model.is_driven = overrides.is_driven;
  ModelFiles files(mistakes, overrides.sources.get(), overrides.text.get());
  if (Inclusion* top = files.open_top(model.file)) read_model(*top, overrides, files, model);
  model.files = files.paths();
  if (const Translation* translation = overrides.translation.get())
    model.warnings.insert(model.warnings.begin(), translation->warnings.begin(), translation->warnings.end());
  return model;
}

}  // namespace aggsim::coordinator
