#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::kernel {
namespace {

// How an Aggregate finds its node with no argument to its constructor.
thread_local Node* under_construction = nullptr;

}  // namespace

Node::Node(const RunSettings& run, const AggregateType& type, Identity identity)
    : steps(identity.step ? std::make_unique<FixedStepClock>(*identity.step) : nullptr),
      rank(identity.rank),
      settings(run),
      name(std::move(identity.name)),
      folder(identity.folder),
      solver_rank(identity.solver) {
  under_construction = this;
  try {
    aggregate = type.make();
  } catch (...) {
    under_construction = nullptr;
    throw;
  }
}

Node::~Node() {
  inbox.discard();
  processes.reset();
  aggregate.reset();
}

Node& Node::take_under_construction() {
  if (under_construction == nullptr) throw Error("an aggregate can only be made by a host or a Bench");
  return *std::exchange(under_construction, nullptr);
}

Tag Node::next_with_steps(Tag due) const {
  // A step with nothing due and nothing to test would change nothing, so it is passed over.
  const Tag rounded = steps->round(due);
  return scanner && scanner->has_conditions() ? std::min(rounded, steps->next_step()) : rounded;
}

void Node::scan_conditions() {
  if (scanner->has_conditions()) events += scanner->scan(settings.clock.max_microsteps);
}

void Node::begin_phase(Tag tag) {
  if (tag > Tag()) return clear_statistics();
  started = true;
  next_phase = settings.clock.warmup > Time() ? Tag(settings.clock.warmup) : Tag::never();
  if (members) {
    for (Node* member : *members) member->started = true;
  }
  aggregate->on_start();
}

void Node::clear_statistics() {
  next_phase = Tag::never();
  for (Statistic* statistic : statistics) {
    if (statistic != nullptr) statistic->clear(settings.clock.warmup);
  }
  if (members) std::ranges::for_each(*members, &Node::clear_statistics);
}

void Node::idle_until(Time time) {
  aggregate->current = std::max(aggregate->current, Tag(time));
  if (started && aggregate->current >= next_phase) clear_statistics();
}

void Node::end(Time time) {
  idle_until(time);
  aggregate->quiet_until(Tag::never());
  if (started) aggregate->on_end();
}

}  // namespace aggsim::kernel
