#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/value.hpp>

namespace aggsim {

Value::Value(std::string text)
    : amount(static_cast<double>(std::hash<std::string>()(text) >> 11)),
      words(std::make_shared<const std::string>(std::move(text))) {
  if (!is_utf8(*words)) throw Error("the text " + quote(*words) + " is not UTF-8");
}

const std::string& Value::text() const {
  if (!is_text()) throw Error("a text is needed, not the number " + show());
  return *words;
}

std::string Value::show() const { return is_text() ? *words : fmt::format("{}", amount + 0.0); }

void Value::not_a_number() const { throw Error("a number is needed, not the text " + quote(*words)); }

}  // namespace aggsim
