#include "tools/report/page.hpp"

#include <aggsim/text.hpp>

namespace aggsim::report {
namespace {

constexpr const char* frame =
#include "page.html.inc"
    ;
constexpr const char* style =
#include "style.css.inc"
    ;
constexpr const char* chart_library =
#include "chart.min.js.inc"
    ;
constexpr const char* chart_script =
#include "charts.js.inc"
    ;
constexpr const char* page_script =
#include "page.js.inc"
    ;

constexpr const char* caution =
    "No run was replicated. If the model is random, <code>--replications 30</code> shows how much of this is "
    "chance.";

}  // namespace

Page::Page(std::string_view model, std::string_view facts, const Answer& answer, const Html& warnings)
    : title(brief(model)),
      opening(
          R"(<p class="model"><b>{}</b> <span>{}</span></p><h1>{}</h1><p class="detail">{}</p>)"
          R"({}<div class="evidence">{}</div><p class="note">{}</p>)",
          title, facts, answer.headline, answer.detail,
          warnings.empty() ? Html() : Html(R"(<aside id="warnings"><h2>Warnings</h2>{}</aside>)", warnings),
          answer.evidence, Html(answer.unreplicated ? caution : "")) {}

void Page::add_section(const char* name, const char* heading, std::string_view note, const Html& body) {
  if (body.empty()) return;
  menu.add(R"(<a href="#{}">{}</a>)", lower(name), name);
  sections.add("<section id=\"{}\"><h2>{}</h2><p class=\"note\">{}</p>\n{}</section>\n", lower(name), heading,
               note, body);
}

void Page::add_choice(std::string_view label) { choices.add("<option>{}</option>", brief(label)); }

std::string Page::finish() const {
  return Html(frame, title, Html::trusted(style), opening, menu, choices, sections, AGGSIM_VERSION,
              Html::trusted(chart_library), Html::trusted(chart_script), Html::trusted(page_script))
      .str();
}

}  // namespace aggsim::report
