#include "aggregates/fmu/member_variables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "aggregates/fmu/start_values.hpp"
#include "aggregates/solver/network.hpp"

namespace aggsim::fmu {
namespace {

std::deque<std::string> known_texts;

double as_number(const Scalar& value, const Variable& variable) {
  if (const double* real = std::get_if<double>(&value)) return *real;
  if (const std::string* text = std::get_if<std::string>(&value)) {
    static std::unordered_map<std::string_view, std::size_t> places;
    if (!places.contains(*text)) places.emplace(known_texts.emplace_back(*text), places.size());
    return static_cast<double>(places[*text]);
  }
  const std::int64_t whole = std::get<std::int64_t>(value);
  if (whole > std::int64_t{1} << 53 || whole < -(std::int64_t{1} << 53))
    throw Error(fmt::format("{} is {}, and a solver holds whole numbers only up to 2^53",
                            quote(variable.name), whole));
  return static_cast<double>(whole);
}

void to_values(const double* numbers, const Variable& variable, Values& values) {
  values.resize(variable.count());
  for (Scalar& value : values) {
    const double number = *numbers++;
    value = variable.kind() == Kind::text ? known_texts[static_cast<std::size_t>(number)]
                                          : variable.from_number(number);
  }
}

void to_numbers(const Values& values, const Variable& variable, double* numbers) {
  for (const Scalar& value : values) *numbers++ = as_number(value, variable);
}

// FMI 2 lets no input be read during initialisation.
Scalar declared_start(const Variable& variable) {
  if (variable.kind() == Kind::text) return variable.start;
  if (variable.kind() == Kind::boolean)
    return std::int64_t{!variable.start.empty() && parse_truth(variable.start)};
  return std::strtod(variable.start.c_str(), nullptr);
}

solver::Variable port_of(const Port& port, const Binding& binding, const MemberVariables::Entry& entry) {
  return {&port, entry.first + static_cast<std::uint32_t>(binding.element.value_or(0)),
          binding.element ? 1 : entry.count, entry.variable().continuous, entry.variable().nominal};
}

MemberVariables::Entry& add_entry(std::vector<MemberVariables::Entry>& entries, Exchange::Slot& slot) {
  const std::uint32_t first = entries.empty() ? 0 : entries.back().first + entries.back().count;
  return entries.emplace_back(
      MemberVariables::Entry{&slot, first, static_cast<std::uint32_t>(slot.variable->count())});
}

}  // namespace

MemberVariables::MemberVariables(solver::Member& its_member, Exchange& its_exchange,
                                 const Description& description, bool has_feed_through)
    : member(its_member), exchange(its_exchange) {
  for (Exchange::Slot& slot : exchange.inputs) {
    const Entry& entry = add_entry(inputs, slot);
    for (const auto& inlet : slot.inlets) {
      member.inputs.push_back(port_of(inlet->input(), inlet->binding, entry));
      inlets.emplace_back(inputs.size() - 1, inlet.get());
    }
  }
  for (Exchange::Slot& slot : exchange.outputs) add_entry(outputs, slot);
  make_groups(description, has_feed_through);
}

void MemberVariables::make_groups(const Description& description, bool has_feed_through) {
  using Indices = std::vector<std::uint32_t>;
  std::multimap<VariableKey, std::uint32_t> ports;
  Indices all;
  for (std::uint32_t input = 0; input < inlets.size() && has_feed_through; ++input) {
    const Variable& variable = inputs[inlets[input].first].variable();
    ports.emplace(variable.key(), input);
    if (variable.causality == Causality::input) all.push_back(input);
  }
  const auto inputs_among = [&](const Dependencies& known, const Variable& variable,
                                const Indices& unlisted) {
    const auto found = known.find(variable.key());
    if (found == known.end()) return unlisted;
    if (!found->second) return all;
    Indices chosen;
    for (const VariableKey& key : *found->second) {
      for (auto [port, end] = ports.equal_range(key); port != end; ++port) chosen.push_back(port->second);
    }
    std::ranges::sort(chosen);
    return chosen;
  };
  std::map<std::pair<Indices, Indices>, std::size_t> groups;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const Variable& variable = outputs[at].variable();
    const auto [place, is_new] = groups.try_emplace(
        {inputs_among(description.dependencies, variable, variable.is_fixed ? Indices() : all),
         inputs_among(description.initial_dependencies, variable, {})},
        groups.size());
    if (is_new) {
      member.groups.push_back({{}, place->first.first, place->first.second});
      outputs_of_group.emplace_back();
      for (const std::uint32_t input : place->first.first) inputs[inlets[input].first].feeds_through = true;
    }
    outputs_of_group[place->second].push_back(at);
    for (const auto& outlet : outputs[at].slot->outlets) {
      member.groups[place->second].outputs.push_back(static_cast<std::uint32_t>(member.outputs.size()));
      member.outputs.push_back(port_of(outlet->output(), outlet->binding, outputs[at]));
    }
  }
  member.output_count = outputs.empty() ? 0 : outputs.back().first + outputs.back().count;
}

void MemberVariables::start(Instance& started, const std::vector<Assignment>& assignments) {
  instance = &started;
  exchange.start(started);
  std::map<VariableKey, const Values*> assigned;
  for (const auto& [variable, values] : assignments) assigned[variable->key()] = &values;
  member.u.resize(inputs.empty() ? 0 : inputs.back().first + inputs.back().count);
  given.assign(member.u.size(), std::numeric_limits<double>::quiet_NaN());
  for (const Entry& input : inputs) {
    if (std::ranges::none_of(input.slot->inlets,
                             [](const auto& inlet) { return inlet->input().has_source(); }))
      continue;
    linked.push_back(input);
    const auto found = assigned.find(input.variable().key());
    if (!input.variable().is_array())
      input.slot->values =
          found != assigned.end() ? *found->second : Values{declared_start(input.variable())};
    to_numbers(input.slot->values, input.variable(), &member.u[input.first]);
  }
}

void MemberVariables::read_input(std::size_t input, double* values) {
  const auto [entry, inlet] = inlets[input];
  Exchange::Slot& slot = *inputs[entry].slot;
  slot.values.resize(inputs[entry].count);
  if (!inlet->latch(slot.values)) return;
  const solver::Variable& port = member.inputs[input];
  for (std::size_t i = 0; i < port.count; ++i)
    values[i] = as_number(slot.values[port.first - inputs[entry].first + i], *slot.variable);
}

bool MemberVariables::differs(const Entry& input, const double* values) const {
  return !solver::same_values(values + input.first, &given[input.first], input.count);
}

bool MemberVariables::discrete_inputs_differ(const double* values) const {
  return std::ranges::any_of(
      linked, [&](const Entry& input) { return !input.variable().continuous && differs(input, values); });
}

void MemberVariables::set(const Entry& input, const double* values, bool forced) {
  if (!forced && !differs(input, values)) return;
  std::copy_n(values + input.first, input.count, &given[input.first]);
  if (!input.variable().continuous) instance->enter_event_mode();
  if (input.variable().storage == Storage::float64)
    return instance->set_reals(input.variable(), values + input.first);
  to_values(values + input.first, input.variable(), input.slot->values);
  instance->set(input.variable(), input.slot->values);
}

void MemberVariables::set_all(const double* values) {
  for (const Entry& input : linked) set(input, values);
}

void MemberVariables::get(std::size_t group) {
  for (const std::size_t at : outputs_of_group[group]) {
    const Entry& output = outputs[at];
    double* values = member.y + output.first;
    if (output.variable().storage == Storage::float64) {
      instance->get_reals(output.variable(), values);
    } else if (output.variable().kind() == Kind::real || output.slot->read(*instance)) {
      if (output.variable().kind() == Kind::real) instance->get(output.variable(), output.slot->values);
      to_numbers(output.slot->values, output.variable(), values);
    }
    const double* wrong =
        std::find_if_not(values, values + output.count, [](double value) { return std::isfinite(value); });
    if (wrong != values + output.count && std::ranges::any_of(output.slot->outlets, [](const auto& outlet) {
          return outlet->output().linked();
        }))
      throw solver::Unsolved(fmt::format("the output {} is {}, which is not a finite number",
                                         quote(output.variable().name), *wrong));
  }
}

void MemberVariables::get_all() {
  for (std::size_t group = 0; group < outputs_of_group.size(); ++group) get(group);
}

void MemberVariables::send() {
  for (const Entry& output : outputs) {
    if (!output.slot->is_observed()) continue;
    to_values(member.y + output.first, output.variable(), output.slot->values);
    output.slot->send(member.owner.now() == Time());
  }
}

}  // namespace aggsim::fmu
