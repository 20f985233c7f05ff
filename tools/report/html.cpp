#include "tools/report/html.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>

#include "coordinator/common/text_format.hpp"

namespace aggsim::report {
namespace {

constexpr std::size_t longest_text = 4000;

}  // namespace

Html Html::whole(std::string_view text) {
  Html html;
  for (const char c : as_utf8(text)) {
    switch (c) {
      case '&':
        html.content += "&amp;";
        break;
      case '<':
        html.content += "&lt;";
        break;
      case '>':
        html.content += "&gt;";
        break;
      case '"':
        html.content += "&quot;";
        break;
      default:
        html.content += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return html;
}

Html Html::trusted(std::string_view markup) {
  Html html;
  html.content = markup;
  return html;
}

std::string Html::piece(std::string_view text) { return whole(brief(text, longest_text)).content; }

void Html::fill(std::string_view markup, std::initializer_list<std::string> pieces) {
  for (const std::string& piece : pieces) {
    const std::size_t opening = markup.find('{');
    (content += markup.substr(0, opening)) += piece;
    markup.remove_prefix(markup.find('}', opening) + 1);
  }
  content += markup;
}

bool Listing::add(const Html& item) {
  if (items.str().size() + item.str().size() >= byte_limit) return false;
  items.add("{}\n", item);
  ++added;
  return true;
}

Html Listing::wrap(const char* kind, const Html& body) const {
  if (total == 0) return {};
  Html html(R"(<div class="listing {}">{})", kind, body);
  if (added < total) {
    html.add(
        R"(<p class="note left-out">{} of {} are left out, to keep this page small. Every statistic is in results.json.</p>)",
        coordinator::show_count(total - added), coordinator::show_count(total));
  }
  html.add("</div>\n");
  return html;
}

Html Listing::as_cards() const { return wrap("cards", Html(R"(<div class="items">{}</div>)", items)); }

Html Listing::as_list() const { return wrap("lines", Html(R"(<ul class="items">{}</ul>)", items)); }

Html Listing::as_table(const std::vector<std::string>& headings, std::size_t names) const {
  Html row;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    row.add(at < names ? R"(<th scope="col">{}</th>)" : R"(<th scope="col" class="figure">{}</th>)",
            headings[at]);
  }
  return wrap("rows", Html(R"(<div class="scroll"><table><thead><tr>{}</tr></thead>)"
                           R"(<tbody class="items">{}</tbody></table></div>)",
                           row, items));
}

std::string brief(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0U) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

Html bar(double share, std::string_view label) {
  return Html(R"(<span class="bar"><i style="width:{}%"></i></span><span class="amount">{}</span>)",
              fmt::format("{:.1f}", 100 * std::clamp(share, 0.0, 1.0)), label);
}

}  // namespace aggsim::report
