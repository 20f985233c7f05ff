#include "aggregates/sdk/host/view_writer.hpp"

#include <aggsim/text.hpp>

#include "aggregates/sdk/host/describe.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::host {
namespace {

using Resident = Whereabouts::Resident;

constexpr std::size_t largest_payload_shown = 16 << 10;

void describe_briefly(const kernel::Node& node, v1::Results::Aggregate& message) {
  for (const Statistic* statistic : node.statistics) {
    const auto* level = dynamic_cast<const Level*>(statistic);
    if (level == nullptr) continue;
    v1::Statistic& entry = *message.add_statistics();
    entry.set_name(as_utf8(level->name().str()));
    entry.set_kind(v1::Statistic::LEVEL);
    entry.set_last((*level)());
  }
  for (const OutputPort* port : node.outputs) message.add_sent(port->sent());
}

}  // namespace

ViewWriter::ViewWriter(const v1::View& view, kernel::SignalHistory& signals, v1::Results& target)
    : wanted(view), history(signals), results(target) {
  if (!wanted.is_last()) history.moves().follow({wanted.entities().begin(), wanted.entities().end()});
}

bool ViewWriter::is_in_full(const kernel::Node& node) const {
  return wanted.is_last() || std::ranges::binary_search(wanted.aggregates(), node.index);
}

void ViewWriter::add(const kernel::Node& node, bool has_failed) {
  v1::Results::Aggregate& message = *results.add_aggregates();
  is_in_full(node) ? describe_outcome(node, message) : describe_briefly(node, message);
  for (std::size_t left = node.outputs.size(); left > 0; --left)
    add_value(history.outputs()[next_output++], message);
  // Until it is known to list its entities, it is asked each time.
  const bool is_wanted = is_in_full(node) || wanted.locate_entities() || !wanted.entities().empty();
  if (is_wanted || history.arrivals_at(node) != nullptr) add_entities(node, has_failed, message);
}

void ViewWriter::list_own_entities(const kernel::Node& node, v1::Whereabouts& message) {
  try {
    Whereabouts whereabouts(*node.aggregate, message, false, true, &residents);
    node.list_entities(whereabouts);
  } catch (const std::exception&) {
    // Watching must not fail a run.
    message.Clear();
    residents.clear();
  }
  describe_transits(node, message);
  if (message.complete()) history.forget_arrivals_at(node);
}

void ViewWriter::add_entities(const kernel::Node& node, bool has_failed, v1::Results::Aggregate& message) {
  v1::Whereabouts& whereabouts = *message.mutable_whereabouts();
  residents.clear();
  if (node.started && !has_failed) list_own_entities(node, whereabouts);
  const bool in_full = is_in_full(node);
  const auto* arrivals = history.arrivals_at(node);
  const bool is_unlisted = arrivals != nullptr && residents.empty();
  message.set_resident_count(is_unlisted ? arrivals->count() : residents.size());
  if (is_unlisted && (in_full || !wanted.entities().empty())) {
    for (const auto& [id, arrival] : arrivals->all())
      residents.push_back({id, arrival.contents, Resident::State::unlisted, arrival.time});
  }
  if (in_full) std::ranges::stable_sort(residents, {}, &Resident::since);
  const auto is_followed = [&](std::uint64_t id) { return history.moves().follows(id); };
  for (std::size_t at = 0; at < residents.size(); ++at) {
    if ((in_full && at < most_residents_shown) || is_followed(residents[at].id))
      write_resident(residents[at], *message.add_residents());
  }
  const auto is_held = [&](const auto& resource) {
    return std::ranges::any_of(resource.holders(), is_followed);
  };
  const bool names_followed = message.residents_size() > 0 ||
                              std::ranges::any_of(whereabouts.resources(), is_held) ||
                              std::ranges::any_of(whereabouts.carried(), is_followed);
  if (!in_full && !wanted.locate_entities() && !names_followed) message.clear_whereabouts();
}

void ViewWriter::write_resident(const Resident& resident, v1::Resident& message) {
  message.set_id(resident.id);
  write_entity(resident.entity, *message.mutable_entity());
  message.set_state(static_cast<v1::Resident::State>(resident.state));
  if (resident.since) wire::write(*resident.since, *message.mutable_since());
  if (resident.queue) message.set_queue(*resident.queue);
}

void ViewWriter::write_entity(const Entity& entity, std::string& bytes) {
  if (entity.id() == 0 && entity.attributes().empty()) return;
  const Payload payload = Carrier<Entity>::wrap(entity);
  const Entity owner = Carrier<Entity>::unwrap(payload);
  if (bytes_left > 0) Carrier<Entity>::type().append(payload, bytes);
  if (bytes.size() > largest_payload_shown) std::string().swap(bytes);
  bytes_left -= std::min(bytes_left, bytes.size());
}

void ViewWriter::add_value(const kernel::SignalHistory::Output& output, v1::Results::Aggregate& message) {
  if (!output.last) return;
  std::string bytes;
  try {
    output.type->append(*output.last, bytes);
  } catch (const Error&) {
    return;  // Inside a host, a signal need not be fit to serialise.
  }
  if (bytes.size() > std::min(largest_payload_shown, bytes_left)) return;
  bytes_left -= bytes.size();
  v1::OutputValue& value = *message.add_values();
  value.set_output(output.place);
  value.set_payload(std::move(bytes));
  if (!output.series || !is_in_full(*output.node)) return;
  wire::write(Figures{.kind = Figures::Kind::level, .series = kernel::SignalHistory::series_of(output)},
              *value.mutable_history());
}

void ViewWriter::add_moves() {
  const auto entry_of = [&](const kernel::Node& node) -> v1::Results::Aggregate& {
    return *results.mutable_aggregates(static_cast<int>(node.index));
  };
  if (!wanted.is_last() && wanted.aggregates().empty() && wanted.entities().empty()) return;
  history.moves().each_from_latest([&](const MoveLog<kernel::SignalHistory::Contents>::Move& move) {
    const kernel::SignalHistory::Output& output = history.outputs()[move.output];
    const bool is_among_latest =
        is_in_full(*output.node) && entry_of(*output.node).moves_size() < static_cast<int>(most_moves_shown);
    if (!wanted.is_last() && !is_among_latest && !history.moves().follows(move.id)) return;
    v1::Move& entry = *entry_of(*output.node).add_moves();
    wire::write(move.tag, *entry.mutable_tag());
    entry.set_output(output.place);
    entry.set_id(move.id);
    if (move.contents.attributes.empty()) return;
    Entity entity(move.id, move.contents.created);
    entity.set_all(move.contents.attributes);
    write_entity(entity, *entry.mutable_entity());
  });
  for (v1::Results::Aggregate& entry : *results.mutable_aggregates())
    std::reverse(entry.mutable_moves()->pointer_begin(), entry.mutable_moves()->pointer_end());
}

}  // namespace aggsim::host
