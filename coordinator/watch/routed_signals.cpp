#include "coordinator/watch/routed_signals.hpp"

#include <aggsim/error.hpp>

#include "coordinator/watch/read_view.hpp"
#include "proto/core/entity_decoder.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t largest_payload_kept = 2048;

template <class Visit>
void each_routed_signal(const Signals& signals, const Visit& visit) {
  const char* bytes = signals.payloads.data();
  for (const Signal& signal : signals.list)
    visit(signal, std::string_view(std::exchange(bytes, bytes + signal.size), signal.size));
}

// It is for the receiver to refuse one that is malformed.
std::optional<std::uint64_t> id_in(std::string_view payload) {
  try {
    return fields::parse_entity(payload, fields::ignore_field, fields::ignore_field).id;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string kept_if_small(std::string_view payload) {
  return std::string(payload.size() <= largest_payload_kept ? payload : "");
}

}  // namespace

RoutedSignals::RoutedSignals(const Deployment& deployment, HostId host, std::size_t remembered_moves)
    : moves(remembered_moves), arrivals(deployment.hosts.size()) {
  const std::vector<std::uint32_t>& members = deployment.hosts[host].plan.aggregates;
  if (members.size() == 1) only_aggregate = members.front();
  for (const std::uint32_t member : members) {
    const PortSet& ports = *deployment.aggregates[member].ports;
    for (const PortInfo& input : ports.inputs.ports) takes_entities.push_back(input.kind->is_entity());
    for (std::uint32_t place = 0; place < ports.outputs.ports.size(); ++place)
      outputs.push_back({member, place, ports.outputs.ports[place].kind});
  }
}

void RoutedSignals::note_inputs(const Signals& signals) {
  if (!only_aggregate) return;
  each_routed_signal(signals, [&](const Signal& signal, std::string_view payload) {
    if (signal.port >= takes_entities.size() || !takes_entities[signal.port]) return;
    if (const auto id = id_in(payload)) arrivals.add(*id, signal.tag.time(), kept_if_small(payload));
  });
}

void RoutedSignals::note_outputs(const Signals& signals) {
  each_routed_signal(signals, [&](const Signal& signal, std::string_view payload) {
    Output& output = outputs[signal.port];
    ++output.sent;
    if (!output.kind->is_entity()) {
      if (payload.size() <= largest_payload_kept) output.last = payload;
    } else if (const auto id = id_in(payload)) {
      arrivals.remove(*id);
      moves.add(signal.tag, *id, signal.port) = kept_if_small(payload);
    }
  });
}

void RoutedSignals::add_to(Frame& frame) {
  if (!frame.is_last) moves.follow(frame.focus.entities);
  for (const Output& output : outputs) {
    AggregateView& view = frame.aggregates[output.aggregate];
    view.sent.push_back(output.sent);
    const std::string& type = output.kind->name();
    if (output.last && type != loans::request_type && type != loans::grant_type)
      view.values.push_back(read_output_value(output.place, *output.kind, *output.last));
  }
  moves.each_from_latest([&](const MoveLog<std::string>::Move& move) {
    const Output& output = outputs[move.output];
    AggregateView& view = frame.aggregates[output.aggregate];
    if (frame.is_last || (view.is_in_full && view.moves.size() < most_moves_shown) || moves.follows(move.id))
      view.moves.push_back({move.tag, output.place, move.id, move.contents});
  });
  for (const Output& output : outputs) {
    if (output.place == 0) std::ranges::reverse(frame.aggregates[output.aggregate].moves);
  }
  if (!only_aggregate) return;
  AggregateView& view = frame.aggregates[*only_aggregate];
  view.resident_count = arrivals.count();
  for (const auto& [id, arrival] : arrivals.all()) {
    if ((view.is_in_full && view.residents.size() < most_residents_shown) || moves.follows(id))
      view.residents.push_back(
          {id, arrival.contents, AggregateView::Resident::State::unlisted, arrival.time});
  }
}

}  // namespace aggsim::coordinator
