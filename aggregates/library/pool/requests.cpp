#include "aggregates/library/pool/requests.hpp"

#include <algorithm>

namespace aggsim::library {

void RequestQueue::allow_overtaking() {
  overtakes = true;
  demand.resize(kinds.size());
}

void RequestQueue::join(Request& request) {
  ++count;
  request.waits = true;
  if (!overtakes) return line.push(request);
  auto group = groups.find(request.units);
  if (group == groups.end() && spare_group) {
    spare_group.key() = request.units;
    group = groups.insert(std::move(spare_group)).position;
  }
  (group != groups.end() ? group->second : groups[request.units]).push(request);
  add_demand(request, 1);
}

void RequestQueue::remove(Request& request) {
  --count;
  request.waits = false;
  request.stop_patience();
  if (!overtakes) return line.erase(request);
  const auto group = groups.find(request.units);
  group->second.erase(request);
  if (group->second.empty()) spare_group = groups.extract(group);
  add_demand(request, -1);
}

void RequestQueue::add_demand(const Request& request, std::int64_t sign) {
  for (std::size_t kind = 0; kind < demand.size(); ++kind) {
    if (request.units[kind] == 0) continue;
    const auto entry = demand[kind].try_emplace(request.precedence).first;
    entry->second += sign * request.units[kind];
    if (entry->second == 0) demand[kind].erase(entry);
  }
}

bool RequestQueue::fits(const Request& request) {
  for (std::size_t kind = 0; kind < request.units.size(); ++kind) {
    if (request.units[kind] == 0) continue;
    std::int64_t spare = kinds[kind].free() - request.units[kind];
    if (overtakes) {
      for (auto ahead = demand[kind].begin(); spare >= 0 && ahead->first < request.precedence; ++ahead)
        spare -= ahead->second;
    }
    if (spare < 0) return false;
  }
  return true;
}

void RequestQueue::serve(const std::function<void(Request&)>& grant) {
  while (!line.empty() && fits(first_of(line))) {
    Request& request = first_of(line);
    remove(request);
    grant(request);
  }
  // Free units only get fewer meanwhile, so a group whose first does not fit is done with.
  const auto later = [](const Request* a, const Request* b) { return goes_after(*a, *b); };
  heads.clear();
  for (const auto& [units, group] : groups) {
    if (fits(first_of(group))) heads.push_back(&first_of(group));
  }
  std::ranges::make_heap(heads, later);
  while (!heads.empty()) {
    std::ranges::pop_heap(heads, later);
    Request& request = *heads.back();
    heads.pop_back();
    if (!fits(request)) continue;
    remove(request);
    if (const auto rest = groups.find(request.units); rest != groups.end()) {
      heads.push_back(&first_of(rest->second));
      std::ranges::push_heap(heads, later);
    }
    grant(request);
  }
}

std::vector<const Request*> RequestQueue::in_order() const {
  std::vector<const Request*> requests;
  const auto add = [&](const Group& group) {
    for (const Visit* visit : group.all()) requests.push_back(static_cast<const Request*>(visit));
  };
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
  for (const Kind& kind : kinds) most.push_back(kind.size.most_from_now());
  // The queue that certainly keeps the request from being met, even if its units are free.
  const auto queue_ahead = [&](const Request& request) -> std::optional<Whereabouts::QueueId> {
    if (!overtakes) return last.request != nullptr ? std::optional(last.queue) : std::nullopt;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const auto& [other, queue] = largest_ahead[kind];
      if (other == nullptr || request.units[kind] == 0) continue;
      const std::int64_t there = whereabouts.idle() ? most[kind] - kinds[kind].held : most[kind];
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
