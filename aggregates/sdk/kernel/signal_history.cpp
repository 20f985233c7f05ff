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

// Lends the entity of a payload, which keeps it.
struct LentEntity {
  explicit LentEntity(Payload payload) : entity(Carrier<Entity>::unwrap(payload)) {}
  LentEntity(const LentEntity&) = delete;
  LentEntity& operator=(const LentEntity&) = delete;
  ~LentEntity() { Carrier<Entity>::wrap(std::move(entity)); }

  bool is_small() const { return entity.attributes().size() <= most_attributes_remembered; }
  Entity to_remember() const { return is_small() && entity.members().empty() ? entity : Entity(); }

  Entity entity;
};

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
  const LentEntity lent(payload);
  const std::uint64_t id = lent.entity.id();
  if (const auto& here = arrivals[fanout.sender->index]) here->remove(id);
  for (const Fanout::Target& target : fanout.targets) {
    if (const auto& there = arrivals[target.node->index])
      there->add(id, tag.time() + target.delay, lent.to_remember());
  }
  Contents& contents = move_log.add(tag, id, fanout.number);
  const auto attributes = lent.is_small() ? lent.entity.attributes() : std::span<const Entity::Attribute>();
  contents.created = lent.entity.created();
  contents.attributes.assign(attributes.begin(), attributes.end());
}

void SignalHistory::note_arrival(const Node& node, const InputPort& port, Time time, Payload payload) {
  if (!arrivals[node.index] || &port.type() != &Carrier<Entity>::type()) return;
  const LentEntity lent(payload);
  arrivals[node.index]->add(lent.entity.id(), time, lent.to_remember());
}

}  // namespace aggsim::kernel
