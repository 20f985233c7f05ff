#include <algorithm>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

struct StreamObject final : Member {
  static constexpr const char* noun = "a random stream";
  StreamObject(Foreign& aggregate, const char* name) : Member(aggregate), stream(aggregate.stream(name)) {}

  RandomStream stream;
};

struct Distribution {
  std::string_view name;
  std::size_t arity;
  double (*draw)(RandomStream& stream, const double* x);
};

constexpr auto distributions = std::to_array<Distribution>({
    {"uniform", 2, [](RandomStream& s, const double* x) { return s.uniform(x[0], x[1]); }},
    {"uniform_int", 2,
     [](RandomStream& s, const double* x) {
       const char* what = "each end of uniform_int";
       return static_cast<double>(s.uniform_int(whole(x[0], what), whole(x[1], what)));
     }},
    {"exponential", 1, [](RandomStream& s, const double* x) { return s.exponential(x[0]); }},
    {"normal", 2, [](RandomStream& s, const double* x) { return s.normal(x[0], x[1]); }},
    {"lognormal", 2, [](RandomStream& s, const double* x) { return s.lognormal(x[0], x[1]); }},
    {"triangular", 3, [](RandomStream& s, const double* x) { return s.triangular(x[0], x[1], x[2]); }},
    {"erlang", 2, [](RandomStream& s, const double* x) { return s.erlang(x[0], x[1]); }},
    {"gamma", 2, [](RandomStream& s, const double* x) { return s.gamma(x[0], x[1]); }},
    {"weibull", 2, [](RandomStream& s, const double* x) { return s.weibull(x[0], x[1]); }},
    {"poisson", 1, [](RandomStream& s, const double* x) { return s.poisson(x[0]); }},
});

const Distribution& distribution_named(std::string_view name) {
  const auto* found = std::ranges::find(distributions, name, &Distribution::name);
  if (found != distributions.end()) return *found;
  std::vector<std::string> names;
  names.reserve(distributions.size());
  for (const Distribution& one : distributions) names.emplace_back(one.name);
  throw Misuse("there is no distribution " + quote(name) + suggest(name, names));
}

}  // namespace

aggsim_id aggsim_stream(aggsim_id self, const char* name) {
  return guarded(no_handle,
                 [&] { return find<Foreign>(self).make<StreamObject>(required(name, "the name")).id(); });
}

double aggsim_draw(aggsim_id stream, const char* distribution, const double* arguments, size_t count) {
  return guarded(no_number, [&] {
    const Distribution& found = distribution_named(required(distribution, "the distribution"));
    if (count != found.arity)
      throw Misuse(quote(found.name) + " takes " + std::to_string(found.arity) + ", not " +
                   std::to_string(count) + " arguments");
    return found.draw(to_change<StreamObject>(stream).stream, array_of(arguments, count).data());
  });
}

int64_t aggsim_choose(aggsim_id stream, const double* weights, size_t count) {
  return guarded(no_count,
                 [&] { return to_change<StreamObject>(stream).stream.choose(array_of(weights, count)); });
}
