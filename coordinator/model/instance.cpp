#include "coordinator/model/instance.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <filesystem>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

std::string parse_machine(const Setting& setting) {
  std::string name = parse_word(setting);
  // A launcher would take a leading "-" for an option.
  if (name.starts_with('-') || name.find(' ') != std::string::npos) {
    throw Error(quote(name) + " is not a machine's name; write one such as node7 or user@node7");
  }
  return name;
}

void check_variable(const Setting& variable) {
  const std::string& name = variable.key;
  const auto is_plain = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_'); };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, is_plain))
    throw Error(quote(name) + " cannot name an environment variable; use A to Z, digits and \"_\"");
  if (name.starts_with("AGGSIM_") && name != "AGGSIM_PYTHON")
    throw Error("aggsim sets " + name + " and the like itself; choose another name");
  if (variable.kind != Setting::Kind::text || variable.text.find('\0') != std::string::npos)
    throw Error("the environment variable " + name + " takes one text");
}

void read_environment(Reader& reader, const YamlNode& map, std::map<std::string, std::string>& environment) {
  for (const YamlNode::Entry entry : map.entries) {
    const std::optional<Setting> variable = reader.entry(entry);
    if (!variable) continue;
    reader.inclusion.attempt(*entry.key, [&] {
      check_variable(*variable);
      return environment[variable->key] = variable->text;
    });
  }
}

// Hosts start in the top model's folder, so an argument that names a file in another one is made absolute.
std::string argument_of(const Setting& word, const Reader& reader) {
  const Inclusion* top = &reader.inclusion;
  while (top->parent != nullptr) top = top->parent;
  if (reader.folder_of(word) == top->file->folder) return word.text;
  const fs::path path = (fs::path(reader.folder_of(word)) / word.text).lexically_normal();
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? path.string() : word.text;
}

std::vector<std::string> parse_command(const Setting& command, const Reader& reader) {
  const bool is_list = command.kind == Setting::Kind::list;
  const Setting& first = is_list && !command.items.empty() ? command.items.front() : command;
  const auto is_text = [](const Setting& word) { return word.kind == Setting::Kind::text; };
  if (first.text.empty() || !std::ranges::all_of(command.items, is_text)) {
    throw Error(
        "`command` must be an executable, or a list of one and its arguments, such as [python3, pump.py]");
  }
  const fs::path path = (fs::path(reader.folder_of(first)) / first.text).lexically_normal();
  std::error_code ignored;
  if (!is_list && first.text.find(' ') != std::string::npos && !fs::exists(path, ignored)) {
    throw Error(fmt::format(
        "no shell splits the command {} into words; write it as a list, such as [python3, pump.py]",
        quote(first.text)));
  }
  std::vector<std::string> words{first.text.find('/') == std::string::npos ? first.text : path.string()};
  for (std::size_t at = 1; at < command.items.size(); ++at) {
    words.push_back(argument_of(command.items[at], reader));
  }
  return words;
}

std::optional<std::vector<std::string>> read_command(Reader& reader, const YamlNode& node) {
  const std::optional<Setting> command = reader.setting(node, "command");
  if (!command) return std::nullopt;
  return reader.inclusion.attempt(node, [&] { return parse_command(*command, reader); });
}

// Keeps the paths in a setting pointing where they did, as it goes from one file to another.
void move_between(Setting& setting, const std::string& from, const std::string& to) {
  if (setting.folder.empty()) {
    setting.folder = from;
  } else if (setting.folder == to) {
    setting.folder.clear();
  }
  for (Setting& item : setting.items) move_between(item, from, to);
}

Arguments read_arguments(Reader& reader, const AggregateOutline& aggregate, const Inclusion& inner) {
  Arguments arguments;
  if (aggregate.params == nullptr) return arguments;
  const std::string& outer_folder = reader.inclusion.file->folder;
  for (const auto& [key, node] : aggregate.params->entries) {
    std::optional<Setting> value = reader.setting(*node, key->text);
    if (value && outer_folder != inner.file->folder) move_between(*value, outer_folder, inner.file->folder);
    arguments.emplace(key->text, std::move(value));
    if (inner.outline.parameter_names.contains(key->text) || inner.outline.parameters_doubtful) continue;
    reader.inclusion.attempt(*key, [&, &name = key->text]() -> bool {
      throw Error(fmt::format("model {} has no parameter {}{}", quote(inner.file->path), quote(name),
                              inner.mistakes.full() ? "" : suggest_parameter(name, inner.outline)));
    });
  }
  return arguments;
}

void check_unit(const Instance& inner) {
  const YamlNode* node = inner.inclusion.outline.clock.unit;
  if (node == nullptr) return;
  const Unit top = inner.parameters.formulas.unit;
  inner.reader().value(*node, "unit", [&](const Setting& text) {
    if (parse_unit(text) == top) return top;
    throw Error(
        fmt::format("{} is not the top model's unit of {}, so bare numbers here would change their meaning; "
                    "give both files one unit, or remove this one and write each duration with its unit",
                    quote(text.text), top.show(top.one())));
  });
}

Repeat parse_repeat(const Setting& setting, Unit unit) {
  const std::string_view text = setting.formula();
  const std::size_t in = text.find(" in ");
  const std::size_t dots = text.find("..", in);
  if (dots == std::string_view::npos || !is_name(trim(text.substr(0, in))) ||
      text.substr(dots).starts_with("...")) {
    throw Error(quote(setting.text) + " is not a range; write one such as `i in 0..$(n - 1)`");
  }
  const auto bound = [&](std::string_view part) { return parse_whole({"", std::string(trim(part))}, unit); };
  return {std::string(trim(text.substr(0, in))), bound(text.substr(in + 4, dots - in - 4)),
          bound(text.substr(dots + 2))};
}

}  // namespace

Unit parse_unit(const Setting& setting) {
  const bool is_bare_unit = is_name(setting.text) && (setting.text[0] < '0' || setting.text[0] > '9');
  const Duration length = parse_duration((is_bare_unit ? "1 " : "") + setting.formula(), Unit());
  if (length == Duration()) throw Error("a unit must be at least 1 ns, such as 1 min");
  return Unit(length);
}

std::optional<std::int64_t> read_count(const Instance& instance, const AggregateOutline& aggregate) {
  if (aggregate.count == nullptr) return 1;
  Reader reader = instance.reader();
  return reader.value(*aggregate.count, "count", [&](const Setting& text) {
    const std::int64_t count = parse_whole(text, reader.unit());
    if (count < 0) throw Error(fmt::format("it must be 0 or more, not {}", count));
    return count;
  });
}

std::optional<Repeat> read_repeat(const Instance& instance, const LinkOutline& link) {
  if (link.repeat == nullptr) return Repeat{};
  Reader reader = instance.reader();
  return reader.value(*link.repeat, "for", [&](const Setting& text) {
    Repeat repeat = parse_repeat(text, reader.unit());
    if (repeat.size() == 0 && link.repeat->text.find('$') == std::string::npos) {
      throw Error(fmt::format("{} makes no links, since a range counts upwards; write {}..{}",
                              quote(text.text), repeat.last, repeat.first));
    }
    return repeat;
  });
}

Inherited read_inherited(Reader& reader, const AggregateOutline& aggregate, Inherited outer) {
  if (aggregate.step != nullptr) outer.step = reader.period(*aggregate.step, "step");
  if (aggregate.group != nullptr)
    outer.group = reader.value(*aggregate.group, "group", parse_word).value_or("");
  if (aggregate.host != nullptr)
    outer.machine = reader.value(*aggregate.host, "host", parse_machine).value_or("");
  if (aggregate.env != nullptr) read_environment(reader, *aggregate.env, outer.environment);
  return outer;
}

AggregateSpec read_aggregate(Reader& reader, const AggregateOutline& aggregate) {
  const int line = aggregate.name->line;
  AggregateSpec spec{
      .place = reader.inclusion.place(line),
      .type_line = aggregate.type != nullptr ? aggregate.type->line : line,
      .command_line = aggregate.command != nullptr ? aggregate.command->line : line,
      .broken = aggregate.broken,
      .params_incomplete = aggregate.doubtful || (aggregate.params != nullptr && aggregate.params->damaged)};
  const auto keep = [&](auto value, auto& field) {
    if (value) field = std::move(*value);
    spec.broken = spec.broken || !value;
  };
  if (aggregate.type != nullptr) keep(reader.value(*aggregate.type, "type", parse_word), spec.type);
  if (aggregate.command != nullptr) keep(read_command(reader, *aggregate.command), spec.command);
  if (aggregate.attach != nullptr) keep(reader.value(*aggregate.attach, "attach", parse_truth), spec.attach);
  if (spec.attach) spec.command.clear();
  if (!spec.broken && !spec.attach && spec.type.empty() && spec.command.empty()) {
    reader.inclusion.report(line,
                            fmt::format("aggregate {} is not attached, so it needs a `type` or a `command`",
                                        quote(aggregate.name->text)));
    spec.broken = true;
  }
  if (aggregate.params == nullptr) return spec;
  spec.params.reserve(aggregate.params->entries.size());
  for (const YamlNode::Entry entry : aggregate.params->entries) {
    std::optional<Setting> param = reader.entry(entry);
    if (param) spec.params.push_back(std::move(*param));
    spec.params_incomplete = spec.params_incomplete || !param;
  }
  return spec;
}

std::optional<Instance> read_submodel(Reader& reader, const AggregateOutline& aggregate, ModelFiles& files,
                                      Formulas& formulas) {
  if (aggregate.broken) return std::nullopt;
  const YamlNode& node = *aggregate.model;
  const std::optional<Setting> path = reader.value(node, "model", [](const Setting& text) {
    if (text.text.empty()) throw Error("the text is empty; name a model file");
    return text;
  });
  if (!path) return std::nullopt;
  const std::optional<Inclusion*> inner = reader.inclusion.attempt(
      node, [&] { return &files.include(reader.inclusion, node, path->text, reader.folder_of(*path)); });
  if (!inner) return std::nullopt;
  Instance instance{**inner, bind_parameters(**inner, formulas, read_arguments(reader, aggregate, **inner))};
  check_unit(instance);
  return instance;
}

}  // namespace aggsim::coordinator
