#include "coordinator/watch/read_view.hpp"

#include "coordinator/results/classes.hpp"
#include "coordinator/simulation/stuck_entities.hpp"
#include "proto/core/entity_logs.hpp"
#include "proto/core/fields.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_holders_named = 8;

std::vector<std::uint64_t> holders_before(const v1::Whereabouts& here, const v1::Whereabouts::Queue& queue) {
  std::vector<std::uint64_t> holders;
  for (const std::uint32_t resource : queue.resources()) {
    for (const std::uint64_t id : here.resources(static_cast<int>(resource)).holders()) {
      if (holders.size() == most_holders_named) return holders;
      if (std::ranges::count(holders, id) == 0) holders.push_back(id);
    }
  }
  return holders;
}

AggregateView::Resident read_resident(const v1::Resident& message, const v1::Whereabouts& here,
                                      const std::string& aggregate, const PortSet& ports) {
  if (!v1::Resident::State_IsValid(message.state()) ||
      (message.has_queue() && message.queue() >= static_cast<std::size_t>(here.queues_size())))
    throw Error("a Resident is in a state or a queue that does not exist");
  AggregateView::Resident resident{message.id(), message.entity(),
                                   static_cast<AggregateView::Resident::State>(message.state())};
  if (message.has_since()) resident.since = wire::read(message.since());
  if (!message.has_queue()) return resident;
  const v1::Whereabouts::Queue& queue = here.queues(static_cast<int>(message.queue()));
  resident.waits_for = describe_wait(aggregate, ports, here, queue);
  resident.holders = holders_before(here, queue);
  if (queue.has_output()) resident.output = queue.output();
  return resident;
}

void read_holdings(const v1::Whereabouts& here, const std::string& aggregate,
                   const std::vector<std::uint64_t>& entities, AggregateView& view) {
  const auto is_wanted = [&](std::uint64_t id, std::size_t so_far) {
    return (view.is_in_full && so_far < most_residents_shown) || std::ranges::binary_search(entities, id);
  };
  for (const v1::Whereabouts::Resource& resource : here.resources()) {
    for (int at = 0; at < resource.holders_size(); ++at) {
      if (is_wanted(resource.holders(at), view.holdings.size()))
        view.holdings.push_back({resource.holders(at), units_name(aggregate, resource, resource.held(at))});
    }
  }
  for (int at = 0; at < here.carried_size(); ++at) {
    if (is_wanted(here.carried(at), view.carried.size()))
      view.carried.push_back({here.carried(at), here.carriers(at)});
  }
}

}  // namespace

void read_statistics(const v1::Results::Aggregate& message, AggregateView& view) {
  view.has_statistics = true;
  view.levels.reserve(message.statistics_size());
  for (const v1::Statistic& statistic : message.statistics()) {
    if (statistic.kind() == v1::Statistic::LEVEL) view.levels.push_back({statistic.name(), statistic.last()});
    if (view.is_in_full) view.statistics.push_back({statistic.name(), wire::read(statistic)});
  }
  sort_classes(view.statistics, &NamedFigures::name);
  view.warnings.assign(message.warnings().begin(), message.warnings().end());
}

void read_view(const v1::Results::Aggregate& message, const std::string& aggregate, const PortSet& ports,
               const std::vector<std::uint64_t>& entities, AggregateView& view) {
  const auto output_at = [&](std::uint32_t place) {
    if (place >= ports.outputs.ports.size()) throw Error("its Results name an output that it does not have");
    return place;
  };
  view.sent.assign(message.sent().begin(), message.sent().end());
  for (const v1::OutputValue& value : message.values()) {
    const MessageKind& kind = *ports.outputs.ports[output_at(value.output())].kind;
    view.values.push_back(read_output_value(value.output(), kind, value.payload()));
    if (value.has_history()) view.values.back().series = wire::read(value.history()).series;
  }
  view.moves.reserve(message.moves_size());
  for (const v1::Move& move : message.moves())
    view.moves.push_back({wire::read(move.tag()), output_at(move.output()), move.id(), move.entity()});
  view.resident_count = message.resident_count();
  if (!message.has_whereabouts()) return;
  check_whereabouts(message.whereabouts(), ports);
  for (const v1::Resident& resident : message.residents())
    view.residents.push_back(read_resident(resident, message.whereabouts(), aggregate, ports));
  read_holdings(message.whereabouts(), aggregate, entities, view);
}

AggregateView::Value read_output_value(std::uint32_t output, const MessageKind& kind,
                                       std::string_view payload) {
  try {
    if (kind.is_real()) return {output, fields::parse_real(payload)};
    MessageKind::Plain plain = kind.plain_value(payload);
    return {output, plain.number, std::move(plain.text)};
  } catch (const Error&) {
    return {output, {}, "(malformed)"};
  }
}

}  // namespace aggsim::coordinator
