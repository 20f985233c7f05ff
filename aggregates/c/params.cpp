#include <aggsim/param.hpp>
#include <list>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

constexpr std::array kind_names{"duration", "number", "whole number", "condition",
                                "text",     "path",   "period",       "list or map"};

// One class for every kind, since C chooses the kind at run time.
class ParamObject final : public Member, public Parameter {
 public:
  static constexpr const char* noun = "a parameter";

  ParamObject(Foreign& aggregate, Symbol name, int its_kind, Formula::Sees scope, const char* about,
              Fallback fallback)
      : Member(aggregate), Parameter(&aggregate, name, about, fallback), form(its_kind), sees(scope) {}

  std::string kind() const override { return kind_names[form]; }

  // Throws unless it has a value, of a kind from `first` to `last`.
  ParamObject& read_as(int first, int last) {
    if (form < first || form > last) throw Misuse(quote(name().str()) + " is of the kind " + quote(kind()));
    try {
      require_value();
    } catch (const Error&) {
      home.missing_value = std::current_exception();
      throw;
    }
    return *this;
  }
  const Entity* subject(aggsim_id entity) const {
    return sees == Formula::Sees::entity ? &c::find<EntityObject>(entity).entity : nullptr;
  }
  double number(const Entity* entity) {
    if (form == AGGSIM_WHOLE) return static_cast<double>(formula.whole(entity));
    if (form == AGGSIM_TRUTH) return formula.holds(entity) ? 1 : 0;
    return formula.number(entity);
  }

  Formula formula;
  Path text;
  Period period{Duration::from_ns(1)};
  aggsim_setting tree{};

 private:
  void assign(const Setting& given) override {
    if (form == AGGSIM_TEXT) return read_setting(home, given, name(), text.text);
    if (form == AGGSIM_PATH) return read_setting(home, given, name(), text);
    if (form == AGGSIM_PERIOD) return read_setting(home, given, name(), period);
    if (form == AGGSIM_SETTING) {
      setting = given;
      tree = view_of(setting, true);
      return;
    }
    formula = Formula(&home, given, name().str(), sees);
    // A wrong constant is a mistake in the model, and need not wait for the run.
    if (!formula.is_constant()) return;
    if (form == AGGSIM_DURATION) {
      formula.duration(nullptr);
    } else {
      number(nullptr);
    }
  }

  aggsim_setting view_of(const Setting& part, bool has_key) {
    const bool is_map = part.kind == Setting::Kind::map;
    std::vector<aggsim_setting>& items = branches.emplace_back();
    for (const Setting& item : part.items) items.push_back(view_of(item, is_map));
    return {has_key ? part.key.c_str() : nullptr,
            part.kind == Setting::Kind::text ? part.text.c_str() : nullptr, items.data(), items.size(),
            is_map ? 1 : 0};
  }

  int form;
  Formula::Sees sees;
  Setting setting;
  std::list<std::vector<aggsim_setting>> branches;
};

}  // namespace

aggsim_id aggsim_param(aggsim_id self, const char* name, int kind, const char* about, const char* fallback) {
  return guarded(no_handle, [&] {
    const int form = kind & ~(AGGSIM_OPTIONAL | AGGSIM_OF_ENTITY);
    const bool of_entity = (kind & AGGSIM_OF_ENTITY) != 0;
    if (form < 0 || form > AGGSIM_SETTING) throw Misuse("there is no such kind of parameter");
    if (of_entity && form > AGGSIM_TRUTH) throw Misuse("only an expression can depend on an entity");
    Fallback otherwise;
    if ((kind & AGGSIM_OPTIONAL) != 0) otherwise = optional;
    if (fallback != nullptr) otherwise = lasting(fallback);
    const auto sees = of_entity ? Formula::Sees::entity : Formula::Sees::aggregate;
    Foreign& owner = find<Foreign>(self);
    return owner.make<ParamObject>(required(name, "the name"), form, sees, lasting(about), otherwise).id();
  });
}

int aggsim_given(aggsim_id param) {
  return guarded(failed, [&] { return find<ParamObject>(param).given(); });
}

int aggsim_refuse(aggsim_id param, const char* why) {
  return guarded(failed, [&] { find<ParamObject>(param).refuse(required(why, "the reason")); });
}

aggsim_time aggsim_param_duration(aggsim_id param, aggsim_id entity) {
  return guarded(no_time, [&] {
    ParamObject& found = find<ParamObject>(param).read_as(AGGSIM_DURATION, AGGSIM_DURATION);
    return to_c(found.formula.duration(found.subject(entity)));
  });
}

double aggsim_param_number(aggsim_id param, aggsim_id entity) {
  return guarded(no_number, [&] {
    ParamObject& found = find<ParamObject>(param).read_as(AGGSIM_NUMBER, AGGSIM_TRUTH);
    return found.number(found.subject(entity));
  });
}

const char* aggsim_param_text(aggsim_id param) {
  return guarded(
      no_text, [&] { return find<ParamObject>(param).read_as(AGGSIM_TEXT, AGGSIM_PATH).text.text.c_str(); });
}

aggsim_period aggsim_param_period(aggsim_id param) {
  return guarded(no_period,
                 [&] { return to_c(find<ParamObject>(param).read_as(AGGSIM_PERIOD, AGGSIM_PERIOD).period); });
}

const aggsim_setting* aggsim_param_setting(aggsim_id param) {
  return guarded<const aggsim_setting*>(
      nullptr, [&] { return &find<ParamObject>(param).read_as(AGGSIM_SETTING, AGGSIM_SETTING).tree; });
}
