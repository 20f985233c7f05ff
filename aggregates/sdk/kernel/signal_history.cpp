#include "aggregates/sdk/kernel/signal_history.hpp"

#include "proto/core/loans.hpp"

namespace aggsim::kernel {
namespace {

using Carries = SignalHistory::Output::Carries;

// Larger entities are remembered by their id alone, which bounds the memory.
constexpr std::size_t most_attributes_remembered = 64;

Carries what_is_carried_by(const MessageType& type) {
  if (&type == &Carrier<Entity>::type()) return Carries::entities;
  return type.name == loans::request_type || type.name == loans::grant_type ? Carries::loans
                                                                            : Carries::values;
}

// Its id, and a copy that shares its memory if it has attributes worth keeping.
std::pair<std::uint64_t, Entity> remembered_form(Payload payload) {
  Entity entity = Carrier<Entity>::unwrap(payload);
  const std::size_t attributes = entity.attributes().size();
  const bool is_kept = attributes > 0 && attributes <= most_attributes_remembered && entity.members().empty();
  std::pair form(entity.id(), is_kept ? entity : Entity());
  Carrier<Entity>::wrap(std::move(entity));  // The payload owns it again.
  return form;
}

void extend_series(SignalHistory::RealSeries& series, Time time, Real value) {
  if (time > series.last) series.rows.add(to_double((time - std::exchange(series.last, time)).ns()), value);
}

void note_value(SignalHistory::Output& output, Time time, Payload payload) {
  const std::optional<Payload> before = std::exchange(output.last, output.type->copy(payload));
  if (before && output.series) return extend_series(*output.series, time, before->real);
  if (before) return output.type->destroy(*before);
  const std::uint32_t rows = output.node->settings.series_rows;
  if (output.type == &Carrier<Real>::type() && rows > 0)
    output.series = std::make_unique<SignalHistory::RealSeries>(
        SignalHistory::RealSeries{BoundedSeries(rows), time, time});
}

}  // namespace

std::vector<Figures::Stretch> SignalHistory::series_of(const Output& output) {
  if (!output.series || !output.last) return {};
  const Unit unit = output.node->settings.clock.unit;
  RealSeries whole = *output.series;
  extend_series(whole, output.node->clock().time(), output.last->real);
  std::vector<Figures::Stretch> stretches = whole.rows.stretches(unit);
  for (Figures::Stretch& stretch : stretches) stretch.start += unit.count(whole.first);
  return stretches;
}

SignalHistory::SignalHistory(const std::vector<std::unique_ptr<Node>>& nodes, std::size_t remembered_moves)
    : move_log(remembered_moves) {
  for (const auto& node : nodes) {
    for (std::uint32_t place = 0; place < node->outputs.size(); ++place) {
      const MessageType& type = node->outputs[place]->type();
      all_outputs.push_back({node.get(), &type, place, what_is_carried_by(type)});
    }
    arrivals.push_back(std::make_unique<ArrivalLog<Entity>>(nodes.size()));
  }
}

SignalHistory::~SignalHistory() {
  for (const Output& output : all_outputs) {
    if (output.last) output.type->destroy(*output.last);
  }
}

void SignalHistory::note_sent(const Fanout& fanout, Tag tag, Payload payload) {
  Output& output = all_outputs[fanout.number];
  if (output.carries == Carries::loans) return;
  if (output.carries == Carries::values) return note_value(output, tag.time(), payload);
  auto [id, contents] = remembered_form(payload);
  if (const auto& here = arrivals[fanout.sender->index]) here->remove(id);
  for (const Fanout::Target& target : fanout.targets) {
    if (const auto& there = arrivals[target.node->index]) there->add(id, tag.time() + target.delay, contents);
  }
  move_log.add(tag, id, fanout.number, std::move(contents));
}

void SignalHistory::note_arrival(const Node& node, const InputPort& port, Time time, Payload payload) {
  if (!arrivals[node.index] || &port.type() != &Carrier<Entity>::type()) return;
  auto [id, contents] = remembered_form(payload);
  arrivals[node.index]->add(id, time, std::move(contents));
}

}  // namespace aggsim::kernel
