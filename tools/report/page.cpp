#include "tools/report/page.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <array>

#include "tools/report/shared_files.hpp"

namespace aggsim::report {
namespace {

constexpr const char* frame =
#include "page.html.inc"
    ;
constexpr const char* chart_kinds =
#include "charts.js.inc"
    ;
// Each may use those before it.
constexpr std::array page_scripts{
#include "figures.js.inc"
    ,
#include "filter.js.inc"
    ,
#include "page.js.inc"
};

constexpr const char* caution =
    "No run was replicated. If the model is random, <code>--replications 30</code> shows how much of this is "
    "chance.";

}  // namespace

Page::Page(std::string_view model, std::string_view facts, const Answer& answer, const Html& warnings)
    : title(brief(model)),
      opening(R"(<p class="model"><b>{}</b> <span>{}</span></p><h1>{}</h1><p class="detail">{}</p>)", title,
              facts, answer.headline, answer.detail) {
  Html others;
  for (const std::string& other : answer.others) others.add("<li>{}</li>", brief(other, 1000));
  if (!others.empty()) opening.add(R"(<ul class="others">{}</ul>)", others);
  if (!warnings.empty()) opening.add(R"(<aside id="warnings"><h2>Warnings</h2>{}</aside>)", warnings);
  opening.add(R"(<div class="evidence">{}</div>)", answer.evidence);
  if (!answer.advice.empty()) opening.add(R"(<p id="warm-up">{}</p>)", answer.advice);
  opening.add(R"(<p class="note">{}</p>)", Html(answer.unreplicated ? caution : ""));
}

void Page::add_section(const char* name, const char* heading, std::string_view note, const Html& body) {
  if (body.empty()) return;
  menu.add(R"(<a href="#{}">{}</a>)", lower(name), name);
  sections.add("<section id=\"{}\"><h2>{}</h2><p class=\"note\">{}</p>\n{}</section>\n", lower(name), heading,
               note, body);
}

void Page::add_choice(std::string_view label, bool chosen) {
  choices.add(chosen ? R"(<option selected="">{}</option>)" : "<option>{}</option>",
              brief(label, longest_label));
}

std::string Page::finish() const {
  return Html(frame, title, Html::trusted(style_sheet()), opening, menu, choices, sections, AGGSIM_VERSION,
              Html::trusted(chart_library()), Html::trusted(time_chart_scripts() + chart_kinds),
              Html::trusted(fmt::to_string(fmt::join(page_scripts, "\n"))))
      .str();
}

}  // namespace aggsim::report
