#include <aggsim/statistics.hpp>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

struct AnyStatistic : Gauge {
  static constexpr const char* noun = "a statistic";
  using Gauge::Gauge;
  virtual void add(double amount) = 0;
};

struct CountObject final : AnyStatistic {
  CountObject(Foreign& aggregate, Symbol name, const char* about)
      : AnyStatistic(aggregate), count(&aggregate, name, about) {}
  void add(double amount) override {
    if (amount < 0) throw Error("the count " + quote(count.name().str()) + " cannot fall; use a level");
    count.add(whole(amount, "what is added to a count"));
  }
  double value() const override { return static_cast<double>(count()); }

  Count count;
};

struct TallyObject final : AnyStatistic {
  static constexpr const char* noun = "a tally";
  TallyObject(Foreign& aggregate, Symbol name, const char* about)
      : AnyStatistic(aggregate), tally(&aggregate, name, about) {}
  void add(double amount) override { tally.add(amount); }
  double value() const override { throw Misuse("a tally has no single value"); }

  Tally tally;
};

struct LevelObject final : AnyStatistic {
  LevelObject(Foreign& aggregate, Symbol name, const char* about)
      : AnyStatistic(aggregate), level(&aggregate, name, about) {}
  void add(double amount) override { level.add(amount); }
  double value() const override { return level(); }
  void set(double value) override { level.set(value); }

  Level level;
};

template <class T>
aggsim_id make_statistic(aggsim_id self, const char* name, const char* about) {
  Foreign& owner = find<Foreign>(self).changing();
  if (!owner.statistic_names.insert(required(name, "the name")).second)
    throw Error("two statistics are named " + quote(name));
  return owner.make<T>(name, lasting(about)).id();
}

}  // namespace

aggsim_id aggsim_count(aggsim_id self, const char* name, const char* about) {
  return guarded(no_handle, [&] { return make_statistic<CountObject>(self, name, about); });
}

aggsim_id aggsim_tally(aggsim_id self, const char* name, const char* about) {
  return guarded(no_handle, [&] { return make_statistic<TallyObject>(self, name, about); });
}

aggsim_id aggsim_level(aggsim_id self, const char* name, const char* about) {
  return guarded(no_handle, [&] { return make_statistic<LevelObject>(self, name, about); });
}

int aggsim_add(aggsim_id statistic, double amount) {
  return guarded(failed, [&] { to_change<AnyStatistic>(statistic).add(amount); });
}

int aggsim_add_duration(aggsim_id tally, aggsim_time duration) {
  return guarded(failed, [&] { to_change<TallyObject>(tally).tally.add(from_c(duration)); });
}

int aggsim_set(aggsim_id member, double value) {
  return guarded(failed, [&] { to_change<Gauge>(member).set(value); });
}

double aggsim_value(aggsim_id member) {
  return guarded(no_number, [&] { return find<Gauge>(member).value(); });
}
