#pragma once

#include <optional>
#include <vector>

#include "aggregates/sdk/kernel/fanout.hpp"
#include "proto/core/bounded_series.hpp"
#include "proto/core/entity_logs.hpp"

namespace aggsim::kernel {

// What a watched host remembers of its signals: the values of each output, the latest moves of entities,
// and the entities in those aggregates that do not list their own.
class SignalHistory {
 public:
  // Of an entity as it moved. Sharing its memory instead would make each later change copy it, and cost twice
  // as much.
  struct Contents {
    Time created;
    std::vector<Entity::Attribute> attributes;
  };
  // The values of a real output from `first` up to `last`.
  struct RealSeries {
    BoundedSeries rows;
    Time first;
    Time last;
  };
  struct Output {
    enum class Carries : std::uint8_t { entities, loans, values };

    const Node* node;
    const MessageType* type;
    std::uint32_t place;  // Among its aggregate's outputs.
    Carries carries;
    std::optional<Payload> last;
    std::unique_ptr<RealSeries> series;
  };

  SignalHistory(const std::vector<std::unique_ptr<Node>>& nodes, std::size_t remembered_moves);
  SignalHistory(const SignalHistory&) = delete;
  SignalHistory& operator=(const SignalHistory&) = delete;
  ~SignalHistory();

  // Of a real output that has sent, up to its aggregate's clock.
  static std::vector<Figures::Stretch> series_of(const Output& output);

  // Neither takes over the payload.
  void note_sent(const Fanout& fanout, Tag tag, Payload payload);
  void note_arrival(const Node& node, const InputPort& port, Time time, Payload payload);

  // By their numbers in the host.
  const std::vector<Output>& outputs() const { return all_outputs; }
  MoveLog<Contents>& moves() { return move_log; }
  // Null once the aggregate has turned out to list its entities.
  const ArrivalLog<Entity>* arrivals_at(const Node& node) const { return arrivals[node.index].get(); }
  void forget_arrivals_at(const Node& node) { arrivals[node.index].reset(); }

 private:
  std::vector<Output> all_outputs;
  MoveLog<Contents> move_log;
  std::vector<std::unique_ptr<ArrivalLog<Entity>>> arrivals;
};

}  // namespace aggsim::kernel
