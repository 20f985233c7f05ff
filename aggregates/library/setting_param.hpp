#pragma once

#include <aggsim/param.hpp>
#include <memory>

namespace aggsim::library {

// A parameter that may take several forms, which its aggregate tells apart in on_setup.
class SettingParam final : public Parameter {
 public:
  // `forms`, such as "whole number or roster", is what `aggsim describe` shows.
  SettingParam(Aggregate* aggregate, Symbol name, const char* forms, const char* about, Fallback fallback)
      : Parameter(aggregate, name, about, fallback), kind_text(forms) {}

  const Setting& operator()() const {
    require_value();
    return *value;
  }
  std::string kind() const override { return kind_text; }

 private:
  void assign(const Setting& setting) override { value = std::make_unique<Setting>(setting); }

  const char* kind_text;
  std::unique_ptr<Setting> value;
};

}  // namespace aggsim::library
