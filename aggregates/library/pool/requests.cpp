#include "aggregates/library/pool/requests.hpp"

#include <algorithm>
#include <cmath>

namespace aggsim::library {

void RequestQueue::allow_overtaking(bool by_priority) {
  overtakes = true;
  lowest_precedence = by_priority ? HUGE_VAL : 0;
  demand.resize(kinds.size());
}

void RequestQueue::join(Request& request) {
  request.waits = true;
  if (count++ == 0) return void(alone = &request);
  if (alone != nullptr) file(*std::exchange(alone, nullptr));
  file(request);
}

void RequestQueue::file(Request& request) {
  if (!overtakes) return line.push(request);
  auto group = groups.find(request.units);
  if (group == groups.end() && !spare_groups.empty()) {
    spare_groups.back().key() = request.units;
    group = groups.insert(std::move(spare_groups.back())).position;
    spare_groups.pop_back();
  }
  request.group = group != groups.end() ? &group->second : &groups[request.units];
  request.group->push(request);
  add_demand(request, 1);
}

void RequestQueue::remove(Request& request) {
  --count;
  request.waits = false;
  request.stop_patience();
  if (alone != nullptr) return void(alone = nullptr);
  if (!overtakes) return line.erase(request);
  request.group->erase(request);
  if (request.group->empty()) spare_groups.push_back(groups.extract(request.units));
  add_demand(request, -1);
}

void RequestQueue::add_demand(const Request& request, std::int64_t sign) {
  if (request.precedence >= lowest_precedence) return;
  for (std::size_t kind = 0; kind < demand.size(); ++kind) {
    if (request.units[kind] == 0) continue;
    const auto entry = demand[kind].try_emplace(request.precedence).first;
    entry->second += sign * request.units[kind];
    if (entry->second == 0) demand[kind].erase(entry);
  }
}

bool RequestQueue::fits(const Request& request) const {
  for (std::size_t kind = 0; kind < request.units.size(); ++kind) {
    if (request.units[kind] == 0) continue;
    std::int64_t spare = kinds[kind]->free() - request.units[kind];
    if (spare < 0) return false;
    if (!overtakes) continue;
    for (const auto& [precedence, wanted] : demand[kind]) {
      if (precedence >= request.precedence) break;
      spare -= wanted;
      if (spare < 0) return false;
    }
  }
  return true;
}

Request* RequestQueue::take_next() {
  Request* first = alone != nullptr ? alone : line.empty() ? nullptr : &first_of(line);
  if (first != nullptr && !fits(*first)) return nullptr;
  for (const auto& [units, group] : groups) {
    Request& head = first_of(group);
    if ((first == nullptr || goes_before(head, *first)) && fits(head)) first = &head;
  }
  if (first != nullptr) remove(*first);
  return first;
}

std::vector<const Request*> RequestQueue::in_order() const {
  std::vector<const Request*> requests;
  const auto add = [&](const Group& group) {
    for (const Visit* visit : group.all()) requests.push_back(static_cast<const Request*>(visit));
  };
  if (alone != nullptr) requests.push_back(alone);
  add(line);
  for (const auto& [units, group] : groups) add(group);
  std::ranges::sort(requests, [](const Request* a, const Request* b) { return goes_before(*a, *b); });
  return requests;
}

void RequestQueue::list(Whereabouts& whereabouts, const Way& way) const {
  struct Listed {
    const Request* request = nullptr;
    Whereabouts::QueueId queue = 0;
  };
  Listed last;
  std::vector<Listed> largest(kinds.size());        // Of each kind, among those listed,
  std::vector<Listed> largest_ahead(kinds.size());  // and among those of them that take precedence.
  std::vector<std::int64_t> most;
  for (const auto& kind : kinds) most.push_back(kind->size.most_from_now());
  // The queue that certainly keeps the request from being met, even if its units are free.
  const auto queue_ahead = [&](const Request& request) -> std::optional<Whereabouts::QueueId> {
    if (!overtakes) return last.request != nullptr ? std::optional(last.queue) : std::nullopt;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const auto& [other, queue] = largest_ahead[kind];
      if (other == nullptr || request.units[kind] == 0) continue;
      const std::int64_t there = whereabouts.idle() ? most[kind] - kinds[kind]->held : most[kind];
      if (request.units[kind] + other->units[kind] > there) return queue;
    }
    return std::nullopt;
  };

  for (const Request* request : in_order()) {
    std::optional<Whereabouts::QueueId> queue;
    if (request->is_firm || whereabouts.idle()) {
      if (last.request != nullptr && last.request->precedence != request->precedence) largest_ahead = largest;
      const bool is_alike = last.request != nullptr && last.request->units == request->units &&
                            last.request->precedence == request->precedence &&
                            (last.request->loan == 0) == (request->loan == 0);
      if (!is_alike) {
        Whereabouts::Wait wait{.behind = queue_ahead(*request)};
        for (std::uint32_t kind = 0; kind < kinds.size(); ++kind) {
          if (request->units[kind] > 0) wait.needs.push_back({kind, request->units[kind]});
        }
        if (request->loan == 0) std::tie(wait.input, wait.output) = std::pair(way.input, way.output);
        last = {request, whereabouts.add_queue(wait)};
        for (const auto& [kind, units] : wait.needs) {
          if (largest[kind].request == nullptr || largest[kind].request->units[kind] < units)
            largest[kind] = last;
        }
      }
      queue = last.queue;
    }
    if (request->loan != 0) {
      whereabouts.requesting(request->holder, request->arrived, queue);
    } else {
      queue ? whereabouts.waiting(request->entity, request->arrived, *queue)
            : whereabouts.waiting(request->entity, request->arrived);
    }
  }
}

}  // namespace aggsim::library
