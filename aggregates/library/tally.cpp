#include <utf8proc.h>

#include <aggsim/sdk.hpp>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// Far more than anyone reads. It stops a `by` that differs for every entity from filling the memory.
constexpr std::size_t max_classes = 10'000;

// The same for texts that differ only in letter case or Unicode form.
std::string folded(const std::string& text) {
  const std::unique_ptr<void, decltype(&std::free)> result(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  return result ? static_cast<const char*>(result.get()) : text;
}

class Observer : public Aggregate {
  Input<Entity> in{this, "in", &Observer::arrive, {.about = "entities to measure"}};
  Output<Entity> out{this, "out", {.about = "the same entities, at once", .expects_link = true}};
  EntityParam<double> value{this, "value", "what to measure, such as `age` or an attribute"};
  EntityParam<Value> by{this, "by", "an entity's class; each class has a tally value[CLASS]", optional};
  EntityInputs inputs{this};
  Tally all{this, "value", "the value of every entity"};
  std::unordered_map<std::string, Tally> classes;
  std::unordered_map<Value, Tally*> by_number;
  std::unordered_map<std::string, std::string> first_spellings;  // By folded text.

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
  }

  void list_entities(Whereabouts&) const override {}

  void arrive(Entity entity) {
    const double measured = value(entity);
    all.add(measured);
    if (by.given()) class_of(by(entity)).add(measured);
    out.send(std::move(entity));
  }

  // Spares writing each number as a text.
  Tally& class_of(const Value& result) {
    if (result.is_text() || std::isnan(result.number())) return tally_of(result);
    Tally*& known = by_number[result.number()];
    return known != nullptr ? *known : *(known = &tally_of(result));
  }

  Tally& tally_of(const Value& result) {
    const std::string label = result.show();
    if (const auto known = classes.find(label); known != classes.end()) return known->second;
    if (classes.size() == max_classes) {
      throw Error("\"by\" gives more than " + std::to_string(max_classes) +
                  " classes; make them wider, as floor(age / 10) does");
    }
    if (const auto [first, is_new] = first_spellings.try_emplace(folded(label), label); !is_new) {
      warn("the classes " + quote(first->second) + " and " + quote(label) +
           " differ only in letter case or Unicode form, and are counted apart; spell them alike if they are "
           "one");
    }
    return classes.try_emplace(label, this, "value[" + label + "]", "the values of one class").first->second;
  }
};

}  // namespace

AggregateType tally_type() { return type_of<Observer>("tally", "Measures the entities that pass."); }

}  // namespace aggsim::library
