// Random streams.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

aggsim_id declare_stream(Member& stream, Text name) { return present(aggsim_stream(stream.home().id, name)); }

double draw(Member& stream, const char* distribution, std::initializer_list<double> arguments) {
  return checked(aggsim_draw(stream.id(), distribution, arguments.begin(), arguments.size()));
}

double draw_uniform(Member& stream, std::optional<double> low, std::optional<double> high) {
  return draw(stream, "uniform", {low.value_or(0), high.value_or(1)});
}
Ref draw_uniform_int(Member& stream, double low, double high) {
  return own(PyLong_FromDouble(draw(stream, "uniform_int", {low, high})));
}
double draw_exponential(Member& stream, double mean) { return draw(stream, "exponential", {mean}); }
double draw_normal(Member& stream, double mean, double sd) { return draw(stream, "normal", {mean, sd}); }
double draw_lognormal(Member& stream, double mean, double sd) {
  return draw(stream, "lognormal", {mean, sd});
}
double draw_triangular(Member& stream, double low, double mode, double high) {
  return draw(stream, "triangular", {low, mode, high});
}
double draw_erlang(Member& stream, double k, double mean) { return draw(stream, "erlang", {k, mean}); }
double draw_gamma(Member& stream, double shape, double scale) {
  return draw(stream, "gamma", {shape, scale});
}
double draw_weibull(Member& stream, double shape, double scale) {
  return draw(stream, "weibull", {shape, scale});
}
Ref draw_poisson(Member& stream, double mean) {
  return own(PyLong_FromDouble(draw(stream, "poisson", {mean})));
}

std::int64_t choose_index(Member& stream, PyObject* weights) {
  std::vector<double> numbers;
  for_each(weights, [&](PyObject* weight) { numbers.push_back(real_of(weight)); });
  return checked(aggsim_choose(stream.id(), numbers.data(), numbers.size()));
}

}  // namespace

void add_streams(Module& module) {
  ClassBuilder("aggsim._kernel.Random", "", class_of<Member>)
      .method<&declare_stream>("_declare_stream(name)")
      .method<&draw_uniform>("uniform(low=0, high=1)")
      .method<&draw_uniform_int>("uniform_int(low, high)", "Both ends are included.")
      .method<&draw_exponential>("exponential(mean)")
      .method<&draw_normal>("normal(mean, sd)")
      .method<&draw_lognormal>("lognormal(mean, sd)", "Both are of the value itself, not of its logarithm.")
      .method<&draw_triangular>("triangular(low, mode, high)")
      .method<&draw_erlang>("erlang(k, mean)")
      .method<&draw_gamma>("gamma(shape, scale)")
      .method<&draw_weibull>("weibull(shape, scale)")
      .method<&draw_poisson>("poisson(mean)")
      .method<&choose_index>("choose(weights)", "An index, with a chance in proportion to its weight.")
      .add_to(module);
}

}  // namespace aggsim::python
