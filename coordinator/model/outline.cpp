#include "coordinator/model/outline.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>

#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

using Kind = YamlNode::Kind;

struct Key {
  std::string_view name;
  const YamlNode** value;
};

bool mentions(const YamlNode& node, std::string_view word) {
  const auto inside = [&](const YamlNode* part) { return mentions(*part, word); };
  return node.text.find(word) != std::string::npos || std::ranges::any_of(node.items, inside) ||
         std::ranges::any_of(node.entries,
                             [&](YamlNode::Entry entry) { return inside(entry.key) || inside(entry.value); });
}

class Outliner {
 public:
  Outliner(Outline& outline, std::shared_ptr<const SourceFile> file, Mistakes& mistakes)
      : outline(outline), file(std::move(file)), mistakes(mistakes) {}

  bool read(const YamlNode& root) {
    if (root.kind == Kind::empty) {
      report(0, "the file is empty; a model needs `aggregates`, such as `aggregates: {exit: {type: sink}}`");
      return false;
    }
    if (!is_map(&root, "a model", "with keys such as `aggregates` and `links`")) return false;
    const YamlNode* clock = nullptr;
    const YamlNode* parameters = nullptr;
    const YamlNode* aggregates = nullptr;
    const YamlNode* solvers = nullptr;
    const YamlNode* links = nullptr;
    const YamlNode* records = nullptr;
    const YamlNode* outputs = nullptr;
    const YamlNode* goal = nullptr;
    const bool sound = sort_keys(root, "the model",
                                 {{"name", &outline.name},
                                  {"clock", &clock},
                                  {"seed", &outline.seed},
                                  {"parameters", &parameters},
                                  {"aggregates", &aggregates},
                                  {"solvers", &solvers},
                                  {"links", &links},
                                  {"records", &records},
                                  {"outputs", &outputs},
                                  {"goal", &goal}});
    const auto may_be_lost = [&](const YamlNode* section) {
      return !sound && (section == nullptr || section->kind == Kind::empty);
    };
    outline.clock.doubtful = !read_clock(clock) || may_be_lost(clock);
    outline.parameters_doubtful = !read_parameters(parameters) || may_be_lost(parameters);
    outline.aggregates_doubtful = !read_aggregates(aggregates) || may_be_lost(aggregates);
    outline.solvers_doubtful = !read_solvers(solvers) || may_be_lost(solvers);
    outline.links_doubtful = !read_links(links) || may_be_lost(links);
    read_records(records);
    read_outputs(outputs);
    read_goal(goal);
    return true;
  }

 private:
  void report(int line, std::string what) { mistakes.add({file, line}, std::move(what)); }

  static bool is_absent(const YamlNode* node) { return node == nullptr || node->kind == Kind::empty; }

  bool is_map(const YamlNode* node, std::string_view what, std::string_view example) {
    if (node->kind == Kind::map) return true;
    if (node->damaged) return false;
    std::string remedy;
    if (node->kind == Kind::list) remedy = "; remove the \"- \" before each entry";
    if (node->text.find(':') != std::string::npos) remedy = "; put a space after each colon";
    report(node->line, fmt::format("{} must be a map {}, not {}{}", what, example, describe(*node), remedy));
    return false;
  }

  // Returns whether every key was understood.
  bool sort_keys(const YamlNode& map, std::string_view owner, std::initializer_list<Key> keys,
                 std::string_view advice = "") {
    bool sound = !map.damaged;
    for (const auto& [name, value] : map.entries) {
      const auto* known = std::ranges::find(keys, name->text, &Key::name);
      if (known != keys.end()) {
        *known->value = value;
        continue;
      }
      sound = false;
      std::vector<std::string> names;
      for (const Key& key : keys) names.emplace_back(key.name);
      const std::string nearest = suggest(name->text, names);
      report(name->line, fmt::format("{} has no key {}{}{}", owner, quote(name->text), nearest,
                                     nearest.ends_with('?') ? "" : advice));
    }
    return sound;
  }

  void check_name(const YamlNode& name, std::string_view what) {
    if (!is_name(name.text)) {
      report(name.line,
             fmt::format("{} cannot name {}; use only letters, digits and \"_\"", quote(name.text), what));
    } else if (name.text.size() > limits::name_bytes) {
      report(name.line, fmt::format("the name {} is longer than the limit of {} bytes", quote(name.text),
                                    limits::name_bytes));
    }
  }

  bool read_clock(const YamlNode* node) {
    if (is_absent(node)) return true;
    ClockOutline& clock = outline.clock;
    return is_map(node, "`clock`", "such as {unit: 1 min, until: 8 h}") &&
           sort_keys(*node, "the clock",
                     {{"unit", &clock.unit},
                      {"origin", &clock.origin},
                      {"until", &clock.until},
                      {"warmup", &clock.warmup},
                      {"step", &clock.step},
                      {"max_microsteps", &clock.max_microsteps}});
  }

  bool read_parameters(const YamlNode* node) {
    if (is_absent(node)) return true;
    if (!is_map(node, "`parameters`", "of names and values")) return false;
    outline.parameters = node->entries;
    for (const YamlNode::Entry& entry : node->entries) {
      check_name(*entry.key, "a parameter");
      outline.parameter_names.insert(entry.key->text);
    }
    return !node->damaged;
  }

  bool read_aggregates(const YamlNode* node) {
    if (is_absent(node)) return true;
    if (!is_map(node, "`aggregates`", "of names and aggregates")) return false;
    for (const auto& [name, value] : node->entries) {
      check_name(*name, "an aggregate");
      if (name->text == "run" || name->text == "self") {
        report(name->line,
               fmt::format("the name {} is reserved; call the aggregate something else", quote(name->text)));
      }
      outline.aggregate_index.emplace(name->text, outline.aggregates.size());
      outline.aggregates.push_back(read_aggregate(*name, *value));
    }
    return !node->damaged;
  }

  AggregateOutline read_aggregate(const YamlNode& name, const YamlNode& node) {
    AggregateOutline one{.name = &name};
    const std::string owner = "aggregate " + quote(name.text);
    if (!is_map(&node, owner, "such as {type: sink}")) {
      one.broken = one.doubtful = true;
      return one;
    }
    one.doubtful = !sort_keys(node, owner,
                              {{"type", &one.type},
                               {"command", &one.command},
                               {"model", &one.model},
                               {"attach", &one.attach},
                               {"params", &one.params},
                               {"count", &one.count},
                               {"step", &one.step},
                               {"group", &one.group},
                               {"solver", &one.solver},
                               {"host", &one.host},
                               {"env", &one.env}},
                              ", or put it under `params`");
    if (is_absent(one.params)) {
      one.params = nullptr;
    } else if (!is_map(one.params, "`params`", "of names and values")) {
      one.params = nullptr;
      one.doubtful = true;
    }
    if (is_absent(one.env) || !is_map(one.env, "`env`", "of variables and values")) one.env = nullptr;
    one.uses_index = one.count != nullptr && mentions(node, "index");
    const bool is_leaf = one.type != nullptr || one.command != nullptr || one.attach != nullptr;
    one.broken = is_leaf == (one.model != nullptr);
    if (one.broken && is_leaf) {
      report(one.model->line,
             owner + " has `model`, so it cannot have `type`, `command` or `attach`; remove one");
    } else if (one.broken && !one.doubtful) {
      report(name.line, owner + " needs a `type`, a `command`, a `model` or `attach: true`");
    }
    return one;
  }

  bool read_solvers(const YamlNode* node) {
    if (is_absent(node)) return true;
    if (!is_map(node, "`solvers`", "such as {car: {period: 10 ms}}")) return false;
    for (const YamlNode::Entry& entry : node->entries) {
      check_name(*entry.key, "a solver");
      if (is_map(entry.value, "solver " + quote(entry.key->text), "such as {period: 10 ms}"))
        outline.solvers.push_back(entry);
    }
    return !node->damaged && outline.solvers.size() == node->entries.size();
  }

  bool read_links(const YamlNode* node) {
    if (is_absent(node)) return true;
    if (node->kind != Kind::list) {
      if (node->kind == Kind::map && node->entries.empty()) return true;
      report(node->line,
             fmt::format("`links` must be a list, not {}; start each link with \"- \"", describe(*node)));
      return false;
    }
    bool sound = true;
    for (const YamlNode* item : node->items) {
      if (item->kind == Kind::empty) continue;
      const LinkOutline& link =
          outline.links.emplace_back(item->kind == Kind::map ? read_map_link(*item) : read_arrow(*item));
      sound = sound && link.from != nullptr && link.to != nullptr;
    }
    return sound;
  }

  LinkOutline read_map_link(const YamlNode& node) {
    LinkOutline link{.line = node.line};
    const bool sound = sort_keys(node, "a link",
                                 {{"from", &link.from},
                                  {"to", &link.to},
                                  {"delay", &link.delay},
                                  {"for", &link.repeat},
                                  {"both_ways", &link.both_ways}});
    if (sound && link.from == nullptr)
      report(node.line, "this link needs `from`, an output such as door.out");
    if (sound && link.to == nullptr) report(node.line, "this link needs `to`, an input such as desk.in");
    // Its ends may use the variable of a misspelt `for`.
    if (!sound && link.repeat == nullptr && mentions(node, "$")) link.from = link.to = link.delay = nullptr;
    return link;
  }

  LinkOutline read_arrow(const YamlNode& node) {
    if (node.damaged) return {.line = node.line};
    const std::string_view text = node.text;
    const std::size_t arrow = text.find("->");
    if (arrow == std::string_view::npos) {
      report(node.line, fmt::format("{} is not a link; write one with \"->\", as in door.out -> desk.in",
                                    describe(node)));
      return {.line = node.line};
    }
    if (arrow != text.rfind("->")) {
      report(node.line,
             fmt::format("{} has more than one arrow; write each link on a line of its own, after \"- \"",
                         describe(node)));
      return {.line = node.line};
    }
    const auto part = [&](std::string_view end) {
      return &outline.nodes.emplace_back(
          YamlNode{.kind = Kind::text, .line = node.line, .text = std::string(trim(end))});
    };
    const bool both_ways = text.substr(0, arrow).ends_with('<');
    return {.line = node.line,
            .from = part(text.substr(0, both_ways ? arrow - 1 : arrow)),
            .to = part(text.substr(arrow + 2)),
            .both_ways = both_ways ? part("true") : nullptr};
  }

  void read_records(const YamlNode* node) {
    if (is_absent(node) || !is_map(node, "`records`", "such as {visits: {from: desk.out}}")) return;
    for (const auto& [name, value] : node->entries) {
      check_name(*name, "a record");
      RecordOutline record{.name = name};
      const std::string owner = "record " + quote(name->text);
      bool sound = true;
      if (value->kind == Kind::map) {
        sound = sort_keys(*value, owner,
                          {{"from", &record.from}, {"columns", &record.columns}, {"every", &record.every}});
      } else {
        record.from = value;
      }
      if (!is_absent(record.from)) {
        outline.records.push_back(record);
      } else if (sound) {
        report(name->line, owner + " needs `from`, an output such as desk.out or a list of them");
      }
    }
  }

  void read_outputs(const YamlNode* node) {
    if (is_absent(node) || !is_map(node, "`outputs`", "such as {cost: 20 * desk.wait.mean}")) return;
    outline.outputs = node->entries;
    for (const YamlNode::Entry& entry : node->entries) check_name(*entry.key, "an output");
  }

  void read_goal(const YamlNode* node) {
    if (is_absent(node) || !is_map(node, "`goal`", "such as {minimise: run.cost}")) return;
    GoalOutline& goal = outline.goal;
    std::array<const YamlNode*, 4> figures{};
    auto& [minimise, minimize, maximise, maximize] = figures;
    const bool sound = sort_keys(*node, "the goal",
                                 {{"minimise", &minimise},
                                  {"minimize", &minimize},
                                  {"maximise", &maximise},
                                  {"maximize", &maximize},
                                  {"subject_to", &goal.subject_to},
                                  {"indifference", &goal.indifference}});
    const auto given = std::ssize(figures) - std::ranges::count(figures, nullptr);
    if (given == 1) {
      goal.figure = *std::ranges::find_if_not(figures, [](const YamlNode* one) { return one == nullptr; });
      goal.maximise = goal.figure == maximise || goal.figure == maximize;
    } else if (given > 1 || sound) {
      report(node->line,
             "the goal needs one of `minimise` and `maximise`; put any other aim under `subject_to`");
    }
    if (is_absent(goal.subject_to)) goal.subject_to = nullptr;
  }

  Outline& outline;
  std::shared_ptr<const SourceFile> file;
  Mistakes& mistakes;
};

}  // namespace

std::unique_ptr<const Outline> read_outline(std::string bytes, const std::shared_ptr<const SourceFile>& file,
                                            Mistakes& mistakes) {
  auto outline = std::make_unique<Outline>();
  const YamlNode* root = parse_document(std::move(bytes), file, outline->nodes, mistakes);
  if (root == nullptr || !Outliner(*outline, file, mistakes).read(*root)) return nullptr;
  return outline;
}

}  // namespace aggsim::coordinator
