#pragma once

#include <aggsim/container.hpp>
#include <aggsim/ports.hpp>
#include <deque>

namespace aggsim {

// Items that processes hand to one another, first in, first out: `Entity part = co_await shelf.take();`
template <class T>
class Store : public methods::Stock {
 public:
  class Put final : public methods::Request {
   public:
    Put(Store& into, T&& what, const WaitOptions& how) : Request(into.puts, how), store(into), item(what) {}
    Put(Store& into, const T& what, const WaitOptions& how)
        : Request(into.puts, how), store(into), copy(what), item(*copy) {}

   private:
    bool grant() override {
      if (!store.change_by(1)) return false;
      store.items.push_back(std::move(item));
      return true;
    }

    Store& store;
    std::optional<T> copy;
    T& item;
  };

  template <class Result>
  class Take final : public methods::Request {
   public:
    Take(Store& from, const WaitOptions& how) : Request(from.takes, how), store(from) {}
    Result await_resume() {
      Wait::await_resume();
      if constexpr (std::same_as<Result, T>) {
        return std::move(*item);
      } else {
        return std::move(item);
      }
    }

   private:
    bool grant() override {
      if (!store.change_by(-1)) return false;
      item.emplace(std::move(store.items.front()));
      store.items.pop_front();
      return true;
    }

    Store& store;
    std::optional<T> item;
  };

  Store(Aggregate* aggregate, Symbol name, double capacity = unlimited) : Stock(aggregate, name, capacity) {}

  // Waits for room, and gives false on a time-out. The item is moved only when it goes in, so after a
  // time-out or an interrupt the process still has it.
  Put put(T&& item, const WaitOptions& options = {}) { return {*this, std::move(item), options}; }
  Put put(const T& item, const WaitOptions& options = {}) { return {*this, item, options}; }
  // Waits for an item. With options it gives a std::optional, which is empty after a time-out.
  Take<T> take() { return {*this, {}}; }
  Take<std::optional<T>> take(const WaitOptions& options) { return {*this, options}; }

  // For handlers that are not processes: each does it if a process would not have had to wait.
  [[nodiscard]] bool try_put(T&& item) { return put(std::move(item)).attempt(); }
  [[nodiscard]] bool try_put(const T& item) { return put(item).attempt(); }
  std::optional<T> try_take() {
    auto request = take(WaitOptions());
    request.attempt();
    return request.await_resume();
  }

  std::size_t size() const { return items.size(); }
  bool empty() const { return items.empty(); }

 private:
  std::deque<T> items;
};

// An input that processes wait for: `Entity order = co_await in.take();` It is a store with no limit, into
// which each signal is put, so one that comes while nobody waits is kept.
template <class T>
class Inbox final : public InputPort, private Store<T> {
 public:
  Inbox(Aggregate* aggregate, Symbol name, const PortOptions& options = {})
      : InputPort(aggregate, name, type_for<T>(options), options), Store<T>(aggregate, name) {}

  using Store<T>::take;
  using Store<T>::try_take;
  using Store<T>::size;
  using Store<T>::empty;

 private:
  void receive(Payload payload) override { this->put(Carrier<T>::unwrap(payload)).attempt(); }
};

}  // namespace aggsim
