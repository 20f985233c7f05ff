#include "aggregates/solver/crossings.hpp"

#include <algorithm>
#include <cmath>

namespace aggsim::solver {

CrossingSearch::CrossingSearch(Network& its_network, std::vector<Member*> with_events,
                               std::function<void(Time)> move)
    : network(its_network), members(std::move(with_events)), move_to(std::move(move)) {
  for (const Member* member : members) ignored.resize(ignored.size() + member->conditions);
  recent.fill(ignored);
}

bool CrossingSearch::changed_at(Time time, std::vector<double>& distances) {
  move_to(time);
  const Moment moment(time, network.unit);
  double* own = distances.data();
  return std::ranges::any_of(members, [&](Member* member) {
    member->gather();
    return network.use(*member).test(moment, std::exchange(own, own + member->conditions));
  });
}

Time CrossingSearch::bisect(Time unchanged, Time changed) {
  while ((changed - unchanged).ns() > 1) {
    const Time middle = Time::from_ns((unchanged.ns() + changed.ns()) / 2);
    (changed_at(middle, ignored) ? changed : unchanged) = middle;
  }
  return changed;
}

// A parabola through a condition's last three distances shows where it comes closest.
std::optional<Time> CrossingSearch::probe_dips(Time from, Time to) {
  std::optional<Time> first;
  for (std::size_t i = 0; i < ignored.size(); ++i) {
    const double a = recent[0][i];
    const double b = recent[1][i];
    const double c = recent[2][i];
    const double bend = a - 2 * b + c;
    if (!std::isfinite(bend) || std::fabs(a - c) >= 2 * bend) continue;
    if (b - (a - c) * (a - c) / (8 * bend) > 0.5 * std::min({a, b, c})) continue;
    const Time closest = from + Duration::nearest(to_double((to - from).ns()) * (0.5 + (a - c) / (4 * bend)));
    if (closest > from && closest < first.value_or(to) && changed_at(closest, ignored)) first = closest;
  }
  return first;
}

std::optional<Time> CrossingSearch::find(Time from, Time to, int points, bool after_event) {
  const Nanoseconds length = (to - from).ns();
  if (length < points) points = static_cast<int>(length);
  const Nanoseconds gap = length / points;
  const auto point = [&](int k) { return k == points ? to : from + Duration::from_ns(gap * k); };
  for (Nanoseconds near = 1; after_event && near < gap; near *= 4) {
    const Time time = from + Duration::from_ns(near);
    if (changed_at(time, ignored)) return bisect(from + Duration::from_ns(near / 4), time);
  }
  changed_at(from, recent[2]);
  for (int k = 1; k <= points; ++k) {
    std::ranges::rotate(recent, recent.begin() + 1);
    if (changed_at(point(k), recent[2])) return bisect(point(k - 1), point(k));
    if (k < 2) continue;
    if (const std::optional<Time> dip = probe_dips(point(k - 2), point(k))) return bisect(point(k - 2), *dip);
  }
  return std::nullopt;
}

}  // namespace aggsim::solver
