// The rules of time as plainly as they can be written. It shares no code with the kernel.
#include <algorithm>
#include <list>
#include <string>
#include <tuple>

#include "tests/rules/random_model.hpp"

namespace rules {
namespace {

// An event, or a signal on its way.
struct Item {
  Tag tag;
  bool is_signal;
  int order;  // Of an event, its priority with the sign turned. Of a signal, its sender.
  int sent;   // Of a signal, how many were sent before it.
  std::string port;
  int owner;
  int which;  // The event, or the input.
  std::uint32_t value;

  auto key() const { return std::tuple(tag.time(), tag.microstep(), is_signal, order, sent, port); }
};

Tag due_after(Tag tag, Duration delay) {
  return delay == Duration() ? Tag(tag.time(), tag.microstep() + 1) : Tag(tag.time() + delay, 0);
}

class Simulator final : World {
 public:
  explicit Simulator(const Model& given)
      : model(given),
        scripts(given.aggregates.begin(), given.aggregates.end()),
        links(scripts.size()),
        until(given.until) {}

  Outcome run() {
    for (; !now.is_never() && (!until || now.time() <= *until); now = next_tag()) {
      outcome.end = now.time();
      for (active = 0; active < std::ssize(scripts); ++active) {
        if (now == Tag() || next_of(active, now) == now) serve();
      }
    }
    outcome.end = until.value_or(outcome.end);
    for (const Script& script : scripts) outcome.digests.push_back(script.digest());
    return outcome;
  }

 private:
  struct ConditionLink {
    int condition;
    int event;

    friend bool operator==(const ConditionLink&, const ConditionLink&) = default;
  };

  // Rule 6.
  Tag served_at(int owner, Tag tag) const {
    const auto& step = model.aggregates[owner].step;
    if (!step) return tag;
    int k = 0;
    while (step->at(k) < tag.time()) ++k;
    return step->at(k) == tag.time() ? tag : Tag(step->at(k), 0);
  }

  // Not before `from`.
  Tag next_of(int owner, Tag from) const {
    Tag next = Tag::never();
    if (model.aggregates[owner].step) {
      next = served_at(owner, from.microstep() == 0 ? from : Tag::end_of(from.time()));
    }
    const auto first = std::ranges::find(items, owner, &Item::owner);
    return first == items.end() ? next : std::min(next, served_at(owner, first->tag));
  }

  Tag next_tag() const {
    Tag next = Tag::never();
    for (int owner = 0; owner < std::ssize(scripts); ++owner)
      next = std::min(next, next_of(owner, now.next_microstep()));
    return next;
  }

  // Rule 3.
  void serve() {
    Script& script = scripts[active];
    if (now == Tag()) script.start(*this);
    while (const auto event = take_due(false)) script.happen(*this, event->which);
    scan();
    while (const auto signal = take_due(true)) script.receive(*this, signal->which, signal->value);
    scan();
  }

  std::optional<Item> take_due(bool is_signal) {
    const auto found = std::ranges::find_if(items, [&](const Item& item) {
      return item.owner == active && item.is_signal == is_signal && item.tag <= now;
    });
    if (found == items.end()) return std::nullopt;
    Item item = std::move(*found);
    items.erase(found);
    return item;
  }

  // Rule 5.
  void scan() {
    const auto is_true = [&](const ConditionLink& link) {
      return scripts[active].holds(*this, link.condition);
    };
    while (true) {
      std::vector<int> listed;
      for (const ConditionLink& link : links[active]) {
        if (is_true(link) && std::ranges::count(listed, link.event) == 0) listed.push_back(link.event);
      }
      if (listed.empty()) return;
      std::ranges::stable_sort(listed, {},
                               [&](int event) { return -model.aggregates[active].priorities.at(event); });
      for (const int event : listed) {
        if (std::ranges::any_of(links[active],
                                [&](const auto& link) { return link.event == event && is_true(link); })) {
          scripts[active].happen(*this, event);
        }
      }
    }
  }

  void insert(const Item& item) {
    items.insert(std::ranges::find_if(items, [&](const Item& other) { return other.key() > item.key(); }),
                 item);
  }
  std::list<Item>::const_iterator find(int event) const {
    return std::ranges::find_if(items, [&](const Item& item) {
      return item.owner == active && !item.is_signal && item.which == event;
    });
  }

  Tag present() const override { return now; }
  bool pending(int event) const override { return find(event) != items.end(); }
  void promise_quiet(Time) override {}

  void send(int output, std::uint32_t value) override {
    bool linked = false;
    for (const Model::Link& link : model.links) {
      if (link.from != active || link.output != output) continue;
      linked = true;
      const Tag arrival = due_after(now, link.delay);
      if (link.to) {
        insert({arrival, true, active, sent, input_names.at(link.input), *link.to, link.input, value});
      } else if (!until || arrival.time() <= *until) {
        until = arrival.time();
        outcome.stopped = true;
      }
    }
    ++sent;
    if (linked) outcome.trace.push_back({now, active, output, value});
  }
  void schedule_at(int event, Tag due) {
    cancel(event);
    insert({due, false, -model.aggregates[active].priorities.at(event), 0, "", active, event, 0});
  }
  void schedule(int event, Duration delay) override { schedule_at(event, due_after(now, delay)); }
  void schedule_late(int event) override {
    schedule_at(event,
                Tag(now.time(), std::max(static_cast<std::uint32_t>(event) << 30, now.microstep() + 1)));
  }
  void place(int event, int beside, bool before) override {
    cancel(event);
    const auto other = find(beside);
    items.insert(before ? other : std::next(other), *other)->which = event;
  }
  void cancel(int event) override {
    if (pending(event)) items.erase(find(event));
  }
  void set_link(int condition, int event, bool linked) override {
    const ConditionLink link{condition, event};
    if (!linked) std::erase(links[active], link);
    if (linked && std::ranges::count(links[active], link) == 0) links[active].push_back(link);
  }

  const Model& model;
  std::vector<Script> scripts;
  std::vector<std::vector<ConditionLink>> links;  // Of each aggregate, in order of linking.
  std::optional<Time> until;
  std::list<Item> items;
  Tag now;
  int active = 0;
  int sent = 0;
  Outcome outcome;
};

}  // namespace

Outcome run_sequentially(const Model& model) { return Simulator(model).run(); }

}  // namespace rules
