#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <numeric>

#include "proto/core/expression/functions.hpp"

namespace aggsim::expression {
namespace {

using Numbers = std::array<double, 3>;
using Sampler = double (*)(RandomStream&, const Numbers&);

std::int64_t whole_end(double end) {
  if (!(std::fabs(end) <= 0x1p53) || end != std::floor(end)) {
    throw Error(
        fmt::format("the ends of uniform_int must be whole numbers of at most 15 digits, not {}", end));
  }
  return static_cast<std::int64_t>(end);
}

double uniform(RandomStream& stream, const Numbers& x) { return stream.uniform(x[0], x[1]); }
double uniform_int(RandomStream& stream, const Numbers& x) {
  return static_cast<double>(stream.uniform_int(whole_end(x[0]), whole_end(x[1])));
}
double exponential(RandomStream& stream, const Numbers& x) { return stream.exponential(x[0]); }
double normal(RandomStream& stream, const Numbers& x) { return stream.normal(x[0], x[1]); }
double lognormal(RandomStream& stream, const Numbers& x) { return stream.lognormal(x[0], x[1]); }
double triangular(RandomStream& stream, const Numbers& x) { return stream.triangular(x[0], x[1], x[2]); }
double erlang(RandomStream& stream, const Numbers& x) { return stream.erlang(x[0], x[1]); }
double gamma(RandomStream& stream, const Numbers& x) { return stream.gamma(x[0], x[1]); }
double weibull(RandomStream& stream, const Numbers& x) { return stream.weibull(x[0], x[1]); }
double poisson(RandomStream& stream, const Numbers& x) { return stream.poisson(x[0]); }

template <Sampler sampler>
struct FixedDraw final : Node {
  explicit FixedDraw(const Numbers& given) : numbers(given) {}
  double number(const Scope& scope) const override { return sampler(scope.random(), numbers); }
  Numbers numbers;
};

struct Draw final : Node {
  Draw(Sampler given, const Terms& terms) : sampler(given) {
    for (const Term& term : terms) arguments.push_back(term.node);
  }
  double number(const Scope& scope) const override {
    Numbers numbers{};
    for (std::size_t i = 0; i < arguments.size(); ++i) numbers[i] = arguments[i]->number(scope);
    return sampler(scope.random(), numbers);
  }
  Sampler sampler;
  std::vector<NodePointer> arguments;
};

bool is_constant(const Term& term) { return term.constant.has_value(); }

// Whether a distribution's arguments must be in rising order. If not, 1 is valid for each of them.
enum class Arguments { rising, separate };

// The constant arguments, with a valid placeholder for each of the others.
Numbers with_stand_ins(const Terms& arguments, Arguments kind) {
  const auto first = std::ranges::find_if(arguments, is_constant);
  long double stand_in = kind == Arguments::rising && first != arguments.end() ? *first->constant : 1;
  Numbers numbers{};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    need_number(arguments[i]);
    const long double number = arguments[i].constant.value_or(stand_in);
    if (kind == Arguments::rising) stand_in = number;
    numbers[i] = static_cast<double>(number);
  }
  return numbers;
}

template <Sampler sampler, Arguments kind = Arguments::separate>
Term draw(const Terms& arguments) {
  const Numbers numbers = with_stand_ins(arguments, kind);
  RandomStream trial;  // Each draw checks its arguments, so one draw checks the constant ones.
  sampler(trial, numbers);
  if (std::ranges::all_of(arguments, is_constant))
    return computed(std::make_shared<FixedDraw<sampler>>(numbers), {});
  return computed(std::make_shared<Draw>(sampler, arguments), arguments);
}

std::size_t choose(RandomStream& stream, std::span<const double> weights) {
  try {
    return stream.choose(weights);
  } catch (const Error& error) {
    throw Error(std::string("in discrete, ") + error.what());
  }
}

// Only the value that is drawn is evaluated.
struct Discrete final : Node {
  const Node& drawn(const Scope& scope) const {
    if (!running_totals.empty()) {
      // What RandomStream::choose gives, in logarithmic time.
      const double point = scope.random().uniform() * running_totals.back();
      const auto found = std::upper_bound(running_totals.begin(), running_totals.end() - 1, point);
      return *values[static_cast<std::size_t>(found - running_totals.begin())];
    }
    boost::container::small_vector<double, 32> numbers;
    for (const NodePointer& weight : weights) numbers.push_back(weight->number(scope));
    return *values[choose(scope.random(), {numbers.data(), numbers.size()})];
  }
  double number(const Scope& scope) const override { return drawn(scope).number(scope); }
  Value value(const Scope& scope) const override { return drawn(scope).value(scope); }

  std::vector<NodePointer> values, weights;
  std::vector<double> running_totals;  // If every weight is constant.
};

Term discrete(const Terms& arguments) {
  if (arguments.size() % 2 != 0) {
    throw Error("the last value has no weight; write discrete(value, weight, value, weight, ...)");
  }
  auto node = std::make_shared<Discrete>();
  std::vector<double> weights;
  bool fixed = true;
  bool may_be_text = false;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const Term& weight = arguments[i + 1];
    need_number(weight);
    node->values.push_back(arguments[i].node);
    node->weights.push_back(weight.node);
    weights.push_back(static_cast<double>(weight.constant.value_or(1)));
    fixed = fixed && is_constant(weight);
    may_be_text = may_be_text || arguments[i].may_be_text;
  }
  RandomStream trial;
  choose(trial, weights);
  if (fixed) std::partial_sum(weights.begin(), weights.end(), std::back_inserter(node->running_totals));
  return computed(std::move(node), arguments, may_be_text);
}

constexpr Function all_distributions[] = {
    {"uniform(low, high)", 2, 2, draw<uniform, Arguments::rising>},
    {"uniform_int(low, high)", 2, 2, draw<uniform_int, Arguments::rising>},
    {"exponential(mean)", 1, 1, draw<exponential>},
    {"normal(mean, sd)", 2, 2, draw<normal>},
    {"lognormal(mean, sd)", 2, 2, draw<lognormal>},
    {"triangular(low, mode, high)", 3, 3, draw<triangular, Arguments::rising>},
    {"erlang(k, mean)", 2, 2, draw<erlang>},
    {"gamma(shape, scale)", 2, 2, draw<gamma>},
    {"weibull(shape, scale)", 2, 2, draw<weibull>},
    {"poisson(mean)", 1, 1, draw<poisson>},
    {"discrete(value, weight, value, weight, ...)", 2, Function::any, discrete},
};

}  // namespace

std::span<const Function> distributions() { return all_distributions; }

}  // namespace aggsim::expression
