// Gives an aggregate its parameters, and finds every mistake in them in one pass.
#include <fmt/format.h>

#include <aggsim/solver.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::kernel {
namespace {

template <class Member>
std::vector<std::string> names_of(const std::vector<Member*>& members) {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const Member* member : members) {
    if (member != nullptr) names.push_back(member->name().str());
  }
  return names;
}

void check_names(const Node& node, std::vector<std::string> names, std::string_view kind) {
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    node.refuse(0, fmt::format("two {} are named {}", kind, quote(*twice)));
  }
}

void check_uses(const Node& node) {
  if (node.findings->uses.empty()) return;
  std::vector<std::string> known;
  for (const InputPort* input : node.inputs) {
    if (input->held_real() != nullptr) known.push_back(input->name().str());
  }
  known.emplace_back("now");
  for (const Findings::Use& use : node.findings->uses) {
    if (std::ranges::find(known, use.name.str()) != known.end()) continue;
    const std::string hint = suggest(use.name.str(), known);
    node.refuse(
        use.line,
        fmt::format("{} uses the unknown name {}{}", quote(use.label.str()), quote(use.name.str()),
                    known.size() > 1 || hint.ends_with('?')
                        ? hint
                        : fmt::format("; a parameter of the model is written ${0}, and a text \"'{0}'\"",
                                      use.name.str())));
  }
}

void drop_inputs_from_attribute_uses(const Node& node) {
  std::erase_if(node.findings->attribute_uses, [&](const Findings::Use& use) {
    return use.name.str() == "age" || use.name.str() == "id" ||
           std::ranges::any_of(node.inputs, [&](const InputPort* input) {
             return input->name() == use.name && input->held_real() != nullptr;
           });
  });
}

}  // namespace

void Node::refuse(int line, std::string what) const {
  if (findings == nullptr) throw Error(what);
  findings->mistakes.push_back({line, std::move(what)});
}

void Node::assign(Parameter& parameter, const Setting& setting) const {
  const std::size_t before = findings->mistakes.size();
  parameter.line = setting.line;
  try {
    parameter.assign(setting);
  } catch (const Error& error) {
    refuse(setting.line, error.what());
  }
  parameter.assigned = findings->mistakes.size() == before;
}

void Node::assign_parameters(const std::vector<Setting>& params) {
  std::string hints;
  for (const Setting& setting : params) {
    const auto found = std::ranges::find(parameters, Symbol(setting.key), &Parameter::name);
    if (found != parameters.end()) {
      (*found)->from_model = true;
      assign(**found, setting);
      continue;
    }
    const std::string hint =
        parameters.empty() ? "; it takes none" : suggest(setting.key, names_of(parameters));
    refuse(setting.line, "there is no parameter " + quote(setting.key) + hint);
    hints += hint;
  }
  for (Parameter* parameter : parameters) {
    if (parameter->given()) continue;
    const std::string& key = parameter->name().str();
    if (parameter->fallback().text != nullptr) {
      assign(*parameter, Setting(key, parameter->fallback().text));
    } else if (parameter->fallback().required && hints.find(quote(key)) == std::string::npos) {
      const std::string what = fmt::format("the parameter {} is missing: {}", quote(key), parameter->about());
      findings->mistakes.push_back({0, what, true});
    }
  }
}

void Node::check_members() const {
  check_names(*this, names_of(inputs), "inputs");
  check_names(*this, names_of(outputs), "outputs");
  check_names(*this, names_of(statistics), "statistics");
  for (const OutputPort* output : outputs) {
    if (output->sent() > 0) refuse(0, "it sends on " + quote(output->name().str()) + " before on_start");
  }
}

Findings Node::set_up(const std::vector<Setting>& params) {
  Findings found;
  findings = &found;
  assign_parameters(params);
  try {
    aggregate->on_setup();
    check_members();
    check_uses(*this);
    drop_inputs_from_attribute_uses(*this);
  } catch (const std::exception& error) {
    if (found.mistakes.empty() || dynamic_cast<const NoValue*>(&error) == nullptr) refuse(0, error.what());
  }
  found.ports_incomplete = !found.mistakes.empty() && !more_ports.empty();
  findings = nullptr;
  return found;
}

Findings Node::set_up_members() {
  std::vector<Aggregate*> aggregates;
  std::ranges::transform(*members, std::back_inserter(aggregates),
                         [](const Node* member) { return member->aggregate.get(); });
  Findings found;
  findings = &found;
  try {
    dynamic_cast<Solver&>(*aggregate).on_members(aggregates);
  } catch (const std::exception& error) {
    if (dynamic_cast<const NoValue*>(&error) == nullptr) refuse(0, error.what());
  }
  findings = nullptr;
  return found;
}

}  // namespace aggsim::kernel
