#include <aggsim/text.hpp>
#include <aggsim/whereabouts.hpp>
#include <algorithm>

#include "aggregates/sdk/kernel/node.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim {
namespace {

template <class Kind>
std::uint32_t place_among(const std::vector<Kind*>& ports, const Kind* port) {
  return static_cast<std::uint32_t>(std::ranges::find(ports, port) - ports.begin());
}

}  // namespace

void may_deadlock(Aggregate& aggregate) {
  if (kernel::Findings* findings = aggregate.node().findings) findings->may_deadlock = true;
}

void Aggregate::list_entities(Whereabouts& whereabouts) const { whereabouts.incomplete(); }

Whereabouts::Whereabouts(const Aggregate& aggregate, v1::Whereabouts& target, bool is_idle, bool in_detail,
                         std::vector<Resident>* named)
    : owner(aggregate), message(target), residents(named), run_is_idle(is_idle), detailed(in_detail) {
  message.set_complete(true);
}

void Whereabouts::add_members(const Entity& entity) {
  if (!detailed) return;
  for (const Entity& member : entity.members()) {
    message.add_carried(member.id());
    message.add_carriers(entity.id());
    add_members(member);
  }
}

void Whereabouts::add_resident(const Entity& entity, Resident::State state, std::optional<Time> since,
                               std::optional<QueueId> queue) {
  add_members(entity);
  if (residents != nullptr) residents->push_back({entity.id(), entity, state, since, queue});
}

void Whereabouts::moving(const Entity& entity) {
  if (detailed) message.add_moving(entity.id());
  add_resident(entity, Resident::State::moving);
}

void Whereabouts::waiting(const Entity& entity, Time since) {
  add_wait(entity.id(), since, std::nullopt);
  add_resident(entity, Resident::State::waiting, since);
}

void Whereabouts::borrowing(const Entity& entity) {
  if (detailed) message.add_present(entity.id());
  add_resident(entity, Resident::State::borrowing);
}

void Whereabouts::waiting(const Entity& entity, Time since, QueueId queue) {
  add_wait(entity.id(), since, queue);
  add_resident(entity, Resident::State::waiting, since, queue);
}

void Whereabouts::requesting(std::uint64_t id, Time since, std::optional<QueueId> queue) {
  add_wait(id, since, queue);
  if (residents != nullptr) residents->push_back({id, {}, Resident::State::requesting, since, queue});
}

void Whereabouts::add_wait(std::uint64_t id, Time since, std::optional<QueueId> queue) {
  message.set_waiting(message.waiting() + 1);
  if (!first_wait || since < *first_wait)
    wire::write(first_wait.emplace(since), *message.mutable_waiting_since());
  if (!detailed) return;
  if (!queue) return message.add_moving(id);
  v1::Whereabouts::Queue& entry = message.mutable_queues()->at(static_cast<int>(*queue));
  entry.add_entities(id);
  entry.add_since(owner.unit().count(since));
}

Whereabouts::QueueId Whereabouts::add_queue(const Wait& wait) {
  if (!detailed) return 0;
  const kernel::Node& node = owner.node();
  v1::Whereabouts::Queue& entry = *message.add_queues();
  for (const Need& need : wait.needs) {
    entry.add_resources(need.resource);
    entry.add_counts(need.count);
  }
  if (wait.behind) entry.set_behind(*wait.behind);
  for (const InputPort* input : wait.lacks) entry.add_lacks(place_among(node.inputs, input));
  entry.set_for_copy(wait.for_copy);
  if (wait.input != nullptr) entry.set_input(place_among(node.inputs, wait.input));
  if (wait.output != nullptr) entry.set_output(place_among(node.outputs, wait.output));
  return message.queues_size() - 1;
}

Whereabouts::ResourceId Whereabouts::add_resource(std::string_view name, std::int64_t capacity,
                                                  bool is_lent) {
  if (!detailed) return 0;
  v1::Whereabouts::Resource& entry = *message.add_resources();
  entry.set_name(as_utf8(name));
  entry.set_capacity(capacity);
  entry.set_is_lent(is_lent);
  return message.resources_size() - 1;
}

void Whereabouts::holding(ResourceId resource, std::uint64_t id, std::int64_t count) {
  if (!detailed || count == 0) return;
  v1::Whereabouts::Resource& entry = message.mutable_resources()->at(static_cast<int>(resource));
  entry.add_holders(id);
  entry.add_held(count);
}

void Whereabouts::makes_more() { message.set_makes_more(true); }

void Whereabouts::incomplete() { message.set_complete(false); }

}  // namespace aggsim
