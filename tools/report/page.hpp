#pragma once

#include "tools/report/answer.hpp"

namespace aggsim::report {

// Fills page/page.html.
class Page {
 public:
  // `facts` is a line that says what was run. `warnings` may be empty.
  Page(std::string_view model, std::string_view facts, const Answer& answer, const Html& warnings);

  // `name` is its word in the menu. A section with an empty body is left out.
  void add_section(const char* name, const char* heading, std::string_view note, const Html& body);
  // The next value of the control that chooses among the parts marked data-scenario.
  void add_choice(std::string_view label, bool chosen);

  std::string finish() const;

 private:
  std::string title;
  Html opening;
  Html menu;
  Html choices;
  Html sections;
};

}  // namespace aggsim::report
