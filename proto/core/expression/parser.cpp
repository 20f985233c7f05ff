#include "proto/core/expression/parser.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/time_units.hpp>
#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "proto/core/expression/functions.hpp"
#include "proto/core/expression/tokens.hpp"

namespace aggsim::expression {
namespace {

using Kind = Token::Kind;

constexpr std::size_t longest_text = 100'000;
constexpr int deepest_nesting = 200;
constexpr std::string_view decimal_comma = "if a comma marks decimals, write a point, like 1.5";

bool is_keyword(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

const Function* find_function(std::span<const Function> among, std::string_view name) {
  const auto found = std::ranges::find(among, name, &Function::name);
  return found == among.end() ? nullptr : &*found;
}

std::string suggest_function(std::string_view name) {
  std::vector<std::string> names{"previous"};
  for (const auto among : {distributions(), plain_functions(), table_functions()}) {
    for (const Function& function : among) names.emplace_back(function.name());
  }
  const std::string advice = suggest(name, names);
  return advice.ends_with('?') ? advice : "; choose from " + list_names(names, names.size());
}

// Recursive descent, with a function for each level of precedence, from the loosest to the tightest.
class Parser {
 public:
  Parser(std::string_view text, Wanted result, Context given)
      : source(text), tokens(tokenize(text)), context(std::move(given)), wanted(result) {}

  Expression::Program whole() {
    program.root = disjunction();
    if (peek().kind != Kind::end) unexpected();
    return std::move(program);
  }

 private:
  using Rule = Term (Parser::*)();

  Term disjunction() {
    Term left = conjunction();
    while (const Token* word = take({"or"})) {
      const Term right = skipped_if(known_truth(left) == true, &Parser::conjunction);
      left = built_at(*word, [&] { return choice(left, constant(1), truth(right)); });
    }
    return left;
  }

  Term conjunction() {
    Term left = negation();
    while (const Token* word = take({"and"})) {
      const Term right = skipped_if(known_truth(left) == false, &Parser::negation);
      left = built_at(*word, [&] { return choice(left, truth(right), constant(0)); });
    }
    return left;
  }

  Term negation() {
    const Token* word = take({"not"});
    if (word == nullptr) return relation();
    const Term operand = nested(&Parser::negation);
    return built_at(*word, [&] { return choice(operand, constant(0), constant(1)); });
  }

  Term relation() {
    const auto take_sign = [this] { return take({"==", "!=", "<", "<=", ">", ">="}); };
    Term left = sum();
    const Token* sign = take_sign();
    if (sign == nullptr) return left;
    const Term right = sum();
    if (const Token* another = take_sign()) {
      fail(*another, "comparisons cannot be chained; join them with \"and\", like a < b and b < c");
    }
    return built_at(*sign, [&] { return comparison(sign->spelling, left, right); });
  }

  Term sum() {
    Term left = product();
    while (const Token* sign = take({"+", "-"})) left = operation(*sign, left, product());
    return left;
  }

  Term product() {
    Term left = signed_term();
    while (const Token* sign = take({"*", "/", "%"})) left = operation(*sign, left, signed_term());
    return left;
  }

  Term signed_term() {
    const Token* sign = take({"-", "+"});
    if (sign == nullptr) return power();
    const Term operand = nested(&Parser::signed_term);
    return operation(*sign, constant(0), operand);
  }

  Term power() {
    Term base = quantity();
    const Token* sign = take({"^"});
    return sign == nullptr ? base : operation(*sign, base, nested(&Parser::signed_term));
  }

  // An operand with its unit if it has one, and the further parts of "1 h 30 min".
  Term quantity() {
    Term total = with_unit(at_fraction_of_unit() ? fraction() : operand());
    while (total.has_unit && (peek().kind == Kind::number || peek().is("("))) {
      const Token& start = peek();
      const Term part = with_unit(operand());
      if (!part.has_unit) fail(start, "each part of a duration needs its unit, like 1 h 30 min");
      total = built_at(start, [&] { return arithmetic('+', total, part); });
      total.has_unit = true;
    }
    return total;
  }

  Term with_unit(const Term& amount) {
    const Token& word = peek();
    const std::optional<Duration> length = unit_named(word.spelling);
    if (!length) return amount;
    if (amount.has_unit) fail(word, "the duration already has a unit; leave one out");
    ++position;
    Term scaled = built_at(word, [&] {
      const Term ns = arithmetic('*', amount, constant(static_cast<long double>(length->ns())));
      return *length == unit.one() ? amount
                                   : arithmetic('/', ns, constant(static_cast<long double>(unit.one().ns())));
    });
    scaled.has_unit = true;
    return scaled;
  }

  // Whether "1/60 s" comes next, and means something else than 1/(60 s).
  bool at_fraction_of_unit() const {
    if (peek().kind != Kind::number || !peek(1).is("/") || peek(2).kind != Kind::number) return false;
    if (position > 0 && (before().is("/") || before().is("^") || before().is("%"))) return false;
    const std::optional<Duration> length = unit_named(peek(3).spelling);
    if (!length || *length == unit.one() || !peek().touches(peek(1)) || !peek(1).touches(peek(2)))
      return false;
    return wanted == Wanted::duration || peek().number < peek(2).number;
  }

  Term fraction() {
    if (wanted != Wanted::duration) {
      fail(peek(),
           fmt::format("this can be read two ways; write ({0}/{1}) {2} for a duration, or {0}/({1} {2}) "
                       "for a rate",
                       peek().spelling, peek(2).spelling, peek(3).spelling));
    }
    Term value = constant(peek().number / peek(2).number);
    position += 3;
    return value;
  }

  Term operand() {
    const Token& token = peek();
    if (token.kind == Kind::end || is_keyword(token.spelling) ||
        (token.kind == Kind::sign && !token.is("("))) {
      const bool percent = position > 0 && before().is("%");
      fail(token, percent ? "\"%\" gives a remainder and needs a number after it; write 50% as 0.5"
                          : "a number, a name or an opening bracket is missing");
    }
    ++position;
    if (token.kind == Kind::number) return constant(token.number);
    if (token.kind == Kind::date) return built_at(token, [&] { return date(token.spelling); });
    if (token.kind == Kind::text) return constant_text(text_of(token));
    if (token.kind == Kind::word) return peek().is("(") ? call(token) : name(token.spelling);
    Term inner = nested(&Parser::disjunction);
    close(token);
    return inner;
  }

  Term date(std::string_view spelling) const {
    if (!origin || !origin->has_date) {
      throw Error(
          quote(spelling) +
          " is a date, which can stand only for a time, and only if the clock's origin has a date; for "
          "arithmetic, put spaces round the signs");
    }
    const Duration offset = parse_origin(spelling).since_epoch - origin->since_epoch;
    return constant(static_cast<long double>(offset.ns()) / static_cast<long double>(unit.one().ns()));
  }

  Term name(std::string_view word) {
    if (lower(word) == "true") return constant(1);
    if (lower(word) == "false") return constant(0);
    if (word == "now") {
      program.uses_now = program.uses_now || !skipping;
      return current_time();
    }
    if (word.starts_with(self_prefix)) {
      const Symbol part(word.substr(self_prefix.size()));
      if (!skipping) program.self_names.push_back(part);
      return own_state(part);
    }
    const Symbol symbol(word);
    if (!skipping && used.insert(word).second) program.names.push_back(symbol);
    require(word);
    return context.address_of != nullptr && !skipping ? at_address((*context.address_of)(symbol))
                                                      : named(symbol);
  }

  void require(std::string_view word) {
    if (!skipping && !context.has_default && required.insert(word).second)
      program.required_names.emplace_back(word);
  }

  Term previous(const Token& word) {
    if (peek(1).kind != Kind::word || !peek(2).is(")"))
      fail(word, "previous takes the name of one attribute, with no quotes; write previous(part)");
    const std::string_view attribute = peek(1).spelling;
    position += 3;
    program.uses_previous = program.uses_previous || !skipping;
    require(attribute);
    return of_previous(attribute);
  }

  Term call(const Token& word) {
    if (word.is("now")) fail(peek(), "\"now\" is not a function; leave out the brackets");
    if (word.is("previous")) return previous(word);
    const Function* function = find_function(distributions(), word.spelling);
    program.is_random = program.is_random || (function != nullptr && !skipping);
    if (function == nullptr) function = find_function(plain_functions(), word.spelling);
    if (function == nullptr) function = find_function(table_functions(), word.spelling);
    if (function == nullptr) {
      fail(word, "there is no function " + quote(word.spelling) + suggest_function(word.spelling));
    }
    const std::size_t open = position++;
    const Terms given = arguments(word);
    close(tokens[open]);
    if (given.size() < function->least || given.size() > function->most) {
      bool comma = false;
      for (std::size_t i = open; i < position; ++i) comma = comma || is_decimal_comma(i);
      fail(word,
           fmt::format("{} cannot take {} argument{}; write {}{}", word.spelling, given.size(),
                       given.size() == 1 ? "" : "s", function->usage,
                       comma && given.size() > function->most ? fmt::format(", and {}", decimal_comma) : ""));
    }
    return built_at(word, [&] {
      return function->make != nullptr ? function->make(given) : function->make_in(given, context);
    });
  }

  Terms arguments(const Token& function) {
    Terms given;
    if (peek().is(")")) return given;
    do {
      const bool never = function.is("if") && !given.empty() && known_truth(given[0]) == (given.size() == 2);
      const bool outer = context.has_default;
      context.has_default = outer || (function.is("default") && given.empty());
      given.push_back(skipped_if(never, &Parser::disjunction));
      context.has_default = outer;
    } while (take({","}) != nullptr);
    return given;
  }

  void close(const Token& open) {
    if (take({")"}) != nullptr) return;
    if (peek().kind == Kind::end) fail(open, "this bracket is never closed; add \")\"");
    unexpected();
  }

  // The error for an unexpected token after a complete operand.
  [[noreturn]] void unexpected() const {
    const Token& token = peek();
    const std::string shown = quote(token.spelling);
    if (token.is(")")) fail(token, "this bracket was never opened; remove it");
    if (is_decimal_comma(position)) fail(token, fmt::format("unexpected comma; {}", decimal_comma));
    if (token.is(",")) fail(token, "unexpected comma; commas go only between a function's arguments");
    if (const std::string word = lower(token.spelling); word != token.spelling && is_keyword(word)) {
      fail(token, "unexpected " + shown + suggest(word, {word}));
    }
    if (token.kind == Kind::word && !token.is("not") && (before().kind == Kind::number || before().is(")"))) {
      const std::string advice = suggest_unit(token.spelling);
      fail(token, shown + " is not a unit of time" + advice +
                      (advice.ends_with('?') ? "" : ", and a product needs \"*\""));
    }
    const bool words = token.kind == Kind::word && before().kind == Kind::word;
    fail(token, fmt::format("an operator is missing before {}{}", shown,
                            words ? "; a name has no spaces, and a text goes in single quotes" : ""));
  }

  bool is_decimal_comma(std::size_t at) const {
    return tokens[at].is(",") && tokens[at - 1].kind == Kind::number && tokens[at + 1].kind == Kind::number &&
           tokens[at - 1].touches(tokens[at]) && tokens[at].touches(tokens[at + 1]);
  }

  Term nested(Rule rule) {
    if (++nesting > deepest_nesting) {
      fail(peek(), fmt::format("the expression is nested more than {} deep; split it", deepest_nesting));
    }
    Term term = (this->*rule)();
    --nesting;
    return term;
  }

  // A part that a constant condition rules out need only be well formed, so that a parameter can switch
  // it off, as in `if($mean > 0, lognormal($mean, 1), 0)`.
  Term skipped_if(bool never, Rule rule) {
    const bool outer = std::exchange(skipping, skipping || never);
    Term term = nested(rule);
    skipping = outer;
    return never ? constant(0) : term;
  }

  Term built_at(const Token& token, const std::function<Term()>& build) const {
    if (skipping) return constant(0);
    try {
      return build();
    } catch (const Error& error) {
      fail(token, error.what());
    }
  }

  Term operation(const Token& sign, const Term& left, const Term& right) const {
    return built_at(sign, [&] { return arithmetic(sign.spelling[0], left, right); });
  }

  const Token& peek(std::size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  const Token& before() const { return tokens[position - 1]; }
  const Token* take(std::initializer_list<std::string_view> spellings) {
    return std::ranges::count(spellings, peek().spelling) > 0 ? &tokens[position++] : nullptr;
  }
  [[noreturn]] void fail(const Token& token, std::string_view problem) const {
    fail_at(source, token.offset, problem);
  }

  std::string_view source;
  std::vector<Token> tokens;
  Context context;
  const Unit& unit = context.unit;
  const std::optional<Origin>& origin = context.origin;
  Expression::Program& program = context.program;
  Wanted wanted;
  std::unordered_set<std::string_view> used;  // The program's names.
  std::unordered_set<std::string_view> required;
  std::size_t position = 0;
  int nesting = 0;
  bool skipping = false;
};

}  // namespace

Expression::Program compile(std::string_view text, Wanted wanted, Context context) {
  if (text.size() > longest_text) {
    throw Error(fmt::format("the expression is longer than {} bytes; split it", longest_text));
  }
  if (!is_utf8(text)) throw Error("the expression " + quote(text) + " is not UTF-8");
  if (trim(text).empty()) throw Error("the value is empty; write a number or an expression");
  const Symbol folder = context.folder;
  Expression::Program program = Parser(text, wanted, std::move(context)).whole();
  program.text = text;
  program.folder = folder;
  return program;
}

}  // namespace aggsim::expression
