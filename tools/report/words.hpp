#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "coordinator/experiment/estimates.hpp"

// How the page names statistics, and writes their values.
namespace aggsim::report {

inline constexpr std::size_t longest_label = 240;  // Of a scenario, in bytes.

// "cell[*].work", of "cell[12].work". The name is an aggregate's.
std::string family_of(std::string_view aggregate);
// "cell[*].work.wait", of "cell[12].work.wait". The class in "kinds.value[3]" stays.
std::string family_of_statistic(std::string_view statistic);

// "busy", of "staff.busy" or "staff.busy[nurse]".
std::string_view word_of(std::string_view statistic);

// Three significant digits, or all those before the point; "–" for no data.
std::string rounded(std::optional<double> number);
// "93%". It rounds to 0% or 100% only what is within a twentieth of a percent.
std::string percent(double share);

// What a statistic's values are measured in.
class Scale {
 public:
  Scale(std::string_view statistic, Figures::Kind kind, bool of_durations, Unit clock_unit,
        std::string_view own_unit = {});

  // 100 for a share, which is shown in percent.
  double factor() const { return is_share ? 100 : 1; }
  // What follows a number: " min", "%" or nothing.
  std::string suffix() const;
  // "wait (min)".
  std::string axis() const;
  // "2.5 min".
  std::string show(std::optional<double> value) const;
  // "2.51 ± 0.32 min", in as many digits as the interval justifies.
  std::string show(const coordinator::Estimate& estimate) const;

 private:
  std::string quantity;
  std::string unit;
  bool is_share = false;
};

// "the mean wait at barber", or "the mean of shop.cost".
std::string phrase_for(std::string_view statistic, Figures::Kind kind, std::string_view figure);
std::string capitalised(std::string text);
void add_sentence(std::string& text, std::string_view sentence);
// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& names);

}  // namespace aggsim::report
