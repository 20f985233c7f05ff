// Resources, stores and containers.
#include <aggsim/store.hpp>

#include "aggregates/c/processes.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

struct Limited : Gauge {
  static constexpr const char* noun = "a resource, a store or a container";
  using Gauge::Gauge;
  virtual double capacity() const = 0;
  virtual void set_capacity(double capacity) = 0;
};

// It derives from Resource, so that a Preempted leads back to its handle.
struct ResourceObject final : Limited, Resource {
  static constexpr const char* noun = "a resource";
  static std::int64_t units_of(double capacity) { return whole(capacity, "the capacity of a resource"); }

  ResourceObject(Foreign& aggregate, Symbol name, double capacity)
      : Limited(aggregate), Resource(&aggregate, name, units_of(capacity)) {}
  double value() const override { return static_cast<double>(busy()); }
  double capacity() const override { return static_cast<double>(Resource::capacity()); }
  void set_capacity(double capacity) override { Resource::set_capacity(units_of(capacity)); }
};

struct StoreObject final : Limited {
  static constexpr const char* noun = "a store";
  StoreObject(Foreign& aggregate, Symbol name, double capacity)
      : Limited(aggregate), store(&aggregate, name, capacity) {}
  double value() const override { return static_cast<double>(store.size()); }
  double capacity() const override { return store.capacity(); }
  void set_capacity(double capacity) override { store.set_capacity(capacity); }

  Store<std::int64_t> store;
};

struct ContainerObject final : Limited {
  static constexpr const char* noun = "a container";
  ContainerObject(Foreign& aggregate, Symbol name, double capacity, double level)
      : Limited(aggregate), container(&aggregate, name, capacity, level) {}
  double value() const override { return container.level(); }
  void set(double level) override { container.set_level(level); }
  double capacity() const override { return container.capacity(); }
  void set_capacity(double capacity) override { container.set_capacity(capacity); }

  Container container;
};

void keep_claim(ForeignProcess& process, Claim claim, std::unique_ptr<ClaimObject> wanted) {
  process.conclude(static_cast<bool>(claim));
  if (!claim) return;
  ClaimObject& granted = *wanted;
  granted.claim = std::move(claim);
  granted.holder = &process.claims;
  granted.place = process.claims.insert(process.claims.end(), std::move(wanted));
}

Process seizing(ForeignProcess& process, Resource& resource, std::int64_t amount, WaitOptions how,
                std::unique_ptr<ClaimObject> wanted) {
  Claim claim = co_await resource.seize(amount, how);
  keep_claim(process, std::move(claim), std::move(wanted));
}

Process preempting(ForeignProcess& process, Resource& resource, std::int64_t amount, WaitOptions how,
                   std::unique_ptr<ClaimObject> wanted, std::int64_t by) {
  // As digits, since a Value's number has only 53 bits.
  const Value cause(std::to_string(by));
  Claim claim = co_await resource.preempt(amount, how, cause);
  keep_claim(process, std::move(claim), std::move(wanted));
}

// Makes the running process wait in `claiming`, and gives the handle of the claim that it will hold.
template <class... Rest>
aggsim_id ask_for_claim(auto claiming, aggsim_id resource, std::int64_t amount, const aggsim_wait* how,
                        Rest... rest) {
  ForeignProcess& process = ForeignProcess::running();
  auto claim = std::make_unique<ClaimObject>(process.home);
  const aggsim_id handle = claim->id();
  process.ask(
      claiming(process, to_change<ResourceObject>(resource), amount, from_c(how), std::move(claim), rest...));
  return handle;
}

Process putting(ForeignProcess& process, Store<std::int64_t>& store, std::int64_t item, WaitOptions how) {
  const bool met = co_await store.put(item, how);
  process.conclude(met);
}

Process taking(ForeignProcess& process, Store<std::int64_t>& store, WaitOptions how) {
  process.item.reset();
  const std::optional<std::int64_t> item = co_await store.take(how);
  process.item = item;
  process.conclude(item.has_value());
}

Process filling(ForeignProcess& process, Container& container, double quantity, WaitOptions how) {
  const bool met = co_await container.put(quantity, how);
  process.conclude(met);
}

Process draining(ForeignProcess& process, Container& container, double quantity, WaitOptions how) {
  const bool met = co_await container.take(quantity, how);
  process.conclude(met);
}

template <class T, class... Args>
aggsim_id make(aggsim_id self, const char* name, Args... args) {
  return find<Foreign>(self).make<T>(required(name, "the name"), args...).id();
}

}  // namespace

aggsim_id aggsim_resource(aggsim_id self, const char* name, double capacity) {
  return guarded(no_handle, [&] { return make<ResourceObject>(self, name, capacity); });
}

aggsim_id aggsim_seize(aggsim_id resource, int64_t amount, const aggsim_wait* how) {
  return guarded(no_handle, [&] { return ask_for_claim(seizing, resource, amount, how); });
}

aggsim_id aggsim_preempt(aggsim_id resource, int64_t amount, const aggsim_wait* how, int64_t by) {
  return guarded(no_handle, [&] { return ask_for_claim(preempting, resource, amount, how, by); });
}

int aggsim_read_preemption(aggsim_preemption* preemption) {
  return guarded(failed, [&] {
    const Preempted* loss = ForeignProcess::running().preemption.get();
    if (loss == nullptr) throw Misuse("the process has not been preempted");
    *required(preemption, "the place for the preemption") = {
        static_cast<const ResourceObject*>(loss->resource)->id(), std::stoll(loss->cause.text()),
        to_c(loss->since)};
  });
}

int aggsim_release(aggsim_id claim) {
  return guarded(failed, [&] {
    ClaimObject& held = to_change<ClaimObject>(claim);
    held.claim.release();
    held.holder->erase(held.place);
  });
}

int64_t aggsim_waiting(aggsim_id resource) {
  return guarded(no_count, [&] { return find<ResourceObject>(resource).waiting(); });
}

aggsim_id aggsim_store(aggsim_id self, const char* name, double capacity) {
  return guarded(no_handle, [&] { return make<StoreObject>(self, name, capacity); });
}

int aggsim_put_item(aggsim_id store, int64_t item, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& process = ForeignProcess::running();
    process.ask(putting(process, to_change<StoreObject>(store).store, item, from_c(how)));
  });
}

int aggsim_take_item(aggsim_id store, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& process = ForeignProcess::running();
    process.ask(taking(process, to_change<StoreObject>(store).store, from_c(how)));
  });
}

int aggsim_taken_item(int64_t* item) {
  return guarded(failed, [&] {
    const std::optional<std::int64_t>& taken = ForeignProcess::running().item;
    if (!taken) throw Misuse("the process has taken no item");
    *required(item, "the place for the item") = *taken;
  });
}

int aggsim_try_put_item(aggsim_id store, int64_t item) {
  return guarded(failed, [&] { return to_change<StoreObject>(store).store.try_put(item); });
}

int aggsim_try_take_item(aggsim_id store, int64_t* item) {
  return guarded(failed, [&] {
    required(item, "the place for the item");
    const std::optional<std::int64_t> taken = to_change<StoreObject>(store).store.try_take();
    if (taken) *item = *taken;
    return taken.has_value();
  });
}

aggsim_id aggsim_container(aggsim_id self, const char* name, double capacity, double level) {
  return guarded(no_handle, [&] { return make<ContainerObject>(self, name, capacity, level); });
}

int aggsim_put(aggsim_id container, double quantity, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& process = ForeignProcess::running();
    process.ask(filling(process, to_change<ContainerObject>(container).container, quantity, from_c(how)));
  });
}

int aggsim_take(aggsim_id container, double quantity, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& process = ForeignProcess::running();
    process.ask(draining(process, to_change<ContainerObject>(container).container, quantity, from_c(how)));
  });
}

int aggsim_try_put(aggsim_id container, double quantity) {
  return guarded(failed, [&] { return to_change<ContainerObject>(container).container.try_put(quantity); });
}

int aggsim_try_take(aggsim_id container, double quantity) {
  return guarded(failed, [&] { return to_change<ContainerObject>(container).container.try_take(quantity); });
}

double aggsim_capacity(aggsim_id member) {
  return guarded(no_number, [&] { return find<Limited>(member).capacity(); });
}

int aggsim_set_capacity(aggsim_id member, double capacity) {
  return guarded(failed, [&] { to_change<Limited>(member).set_capacity(capacity); });
}
