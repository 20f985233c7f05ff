// The classes Store and Container.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/wait.hpp"

namespace aggsim::python {
namespace {

// The kernel stores a number for each item. The member's `part` is a dict of the items by number.
std::int64_t next_item_number = 0;

void keep_item(const Member& store, std::int64_t number, PyObject* item) {
  succeeded(PyDict_SetItem(store.part.get(), to_python(number).get(), item));
}

Ref remove_item(const Member& store, std::int64_t number) {
  const Ref key = to_python(number);
  Ref item = own(PyObject_GetItem(store.part.get(), key.get()));
  succeeded(PyDict_DelItem(store.part.get(), key.get()));
  return item;
}

aggsim_id declare_store(Member& store, Text name, double capacity) {
  store.part = own(PyDict_New());
  return present(aggsim_store(store.home().id, name, capacity));
}

constexpr WaitKind putting_item{"put",
                                [](Wait& wait) {
                                  auto& store = wait.subject.as<Member>();
                                  wait.number = next_item_number++;
                                  checked(aggsim_put_item(store.id(), wait.number, &wait.how));
                                  keep_item(store, wait.number, wait.item.get());
                                },
                                nullptr,
                                [](Wait& wait) { remove_item(wait.subject.as<Member>(), wait.number); }};

Ref put_item(Member& store, PyObject* item, PyObject* timeout, PyObject* priority) {
  Ref wait = make_wait(putting_item, options_of(store.home(), timeout, priority), store.self());
  wait.as<Wait>().item = share(item);
  return wait;
}

constexpr WaitKind taking_item{
    "take", [](Wait& wait) { checked(aggsim_take_item(wait.subject.as<Member>().id(), &wait.how)); },
    [](Wait& wait) {
      checked(aggsim_taken_item(&wait.number));
      return remove_item(wait.subject.as<Member>(), wait.number);
    }};

Ref take_item(Member& store, PyObject* timeout, PyObject* priority) {
  return make_wait(taking_item, options_of(store.home(), timeout, priority), store.self());
}

bool try_put_item(Member& store, PyObject* item) {
  const std::int64_t number = next_item_number++;
  if (checked(aggsim_try_put_item(store.id(), number)) == 0) return false;
  keep_item(store, number, item);
  return true;
}

Ref try_take_item(Member& store) {
  std::int64_t number = 0;
  return checked(aggsim_try_take_item(store.id(), &number)) != 0 ? remove_item(store, number) : none();
}

double amount_inside(Member& stock) { return checked(aggsim_value(stock.id())); }

Py_ssize_t count_items(PyObject* store) {
  return guarded([&] { return static_cast<Py_ssize_t>(amount_inside(cast<Member>(store))); });
}

aggsim_id declare_container(Member& container, Text name, double capacity, double level) {
  return present(aggsim_container(container.home().id, name, capacity, level));
}

constexpr WaitKind filling{
    "put", [](Wait& wait) { checked(aggsim_put(wait.subject.as<Member>().id(), wait.quantity, &wait.how)); }};
constexpr WaitKind draining{"take", [](Wait& wait) {
                              checked(aggsim_take(wait.subject.as<Member>().id(), wait.quantity, &wait.how));
                            }};

template <const WaitKind* kind>
Ref transfer(Member& container, double quantity, PyObject* timeout, PyObject* priority) {
  Ref wait = make_wait(*kind, options_of(container.home(), timeout, priority), container.self());
  wait.as<Wait>().quantity = quantity;
  return wait;
}

template <auto attempt>
bool try_transfer(Member& container, double quantity) {
  return checked(attempt(container.id(), quantity)) != 0;
}

void set_amount_inside(Member& container, double level) { checked(aggsim_set(container.id(), level)); }

double capacity_of(Member& limited) { return checked(aggsim_capacity(limited.id())); }
void set_capacity(Member& limited, double capacity) { checked(aggsim_set_capacity(limited.id(), capacity)); }

}  // namespace

void add_stocks(Module& module) {
  const char* for_handlers =
      "For a handler that is no process: does it if a process would not have had to wait.";
  ClassBuilder("aggsim._kernel.Limited", "", class_of<Member>)
      .property<&capacity_of, &set_capacity>(
          "capacity", "It can be assigned from on_setup on. What is held or inside then stays.")
      .add_to(module);
  ClassBuilder("aggsim._kernel.Store", "", class_of<Member>)
      .method<&declare_store>("_declare_store(name, capacity)")
      .method<&put_item>("put(item, *, timeout=None, priority=0)")
      .method<&take_item>("take(*, timeout=None, priority=0)")
      .method<&try_put_item>("try_put(item)", for_handlers)
      .method<&try_take_item>("try_take()", for_handlers)
      .slot(Py_sq_length, &count_items)
      .generic()
      .add_to(module);
  ClassBuilder("aggsim._kernel.Container", "", class_of<Member>)
      .method<&declare_container>("_declare_container(name, capacity, level)")
      .method<&transfer<&filling>>("put(quantity, *, timeout=None, priority=0)")
      .method<&transfer<&draining>>("take(quantity, *, timeout=None, priority=0)")
      .method<&try_transfer<&aggsim_try_put>>("try_put(quantity)", for_handlers)
      .method<&try_transfer<&aggsim_try_take>>("try_take(quantity)", for_handlers)
      .property<&amount_inside, &set_amount_inside>("level")
      .add_to(module);
}

}  // namespace aggsim::python
