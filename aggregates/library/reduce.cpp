#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>
#include <array>
#include <bit>

#include "aggregates/library/types.hpp"
#include "aggregates/solver/member.hpp"

namespace aggsim::library {
namespace {

// Of some values.
struct Reduction {
  static Reduction of(double value) { return {1, value, value, value}; }
  Reduction with(const Reduction& other) const {
    return {count + other.count, sum + other.sum, std::min(least, other.least),
            std::max(greatest, other.greatest)};
  }
  std::array<double, 4> figures() const { return {sum, sum / count, least, greatest}; }

  double count = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
};

class Reduce : public Aggregate, public solver::Solvable {
  InputByLink<Real> in{this, "in", &Reduce::hold, {.about = "many sources; the last value of each counts"}};
  std::array<Output<Real>, 4> outs{{{this, "sum", {.about = "of the sources that have sent"}},
                                    {this, "mean", {.about = "their mean"}},
                                    {this, "min", {.about = "the least"}},
                                    {this, "max", {.about = "the greatest"}}}};
  PortUnits units{this};

  // A binary tree with a leaf for each link, so that a signal costs their logarithm and no rounding error
  // adds up.
  std::vector<Reduction> tree;

  class Member final : public solver::Member {
   public:
    explicit Member(Reduce& aggregate) : solver::Member(aggregate), reduce(aggregate) {}

   private:
    void on_linked() override {
      reduce.make_tree();
      solver::OutputGroup& group = groups.emplace_back(solver::OutputGroup{{0, 1, 2, 3}});
      for (const std::uint32_t place : group.outputs) outputs.push_back({&reduce.outs.at(place), place});
      for (const auto& link : reduce.in.links()) {
        group.inputs.push_back(static_cast<std::uint32_t>(u.size()));
        inputs.push_back({link.get(), group.inputs.back()});
        u.push_back(solver::no_value);
      }
    }
    void read_input(std::size_t input, double* value) override {
      if (const Reduction& leaf = reduce.tree[reduce.tree.size() / 2 + input]; leaf.count > 0)
        *value = leaf.sum;
    }
    void evaluate(std::size_t, const solver::Moment&) override {
      Reduction all;
      for (const double value : u) {
        if (!std::isnan(value)) all = all.with(Reduction::of(value));
      }
      if (all.count > 0) return void(std::ranges::copy(all.figures(), y));
      std::ranges::fill(values(), solver::no_value);
    }
    void send() override {
      if (!std::isnan(*y)) reduce.send(y);
    }

    Reduce& reduce;
  };
  std::unique_ptr<Member> member;

  void on_setup() override {
    std::vector<Port*> ports{&in};
    for (Output<Real>& out : outs) ports.push_back(&out);
    units.apply(ports);
    // All five measure one thing, and values in different units must not be added.
    const auto with_unit =
        std::ranges::find_if(ports, [](const Port* port) { return port->unit() != Symbol(); });
    for (Port* port : ports) {
      if (port->unit() == Symbol() && with_unit != ports.end()) port->set_unit((*with_unit)->unit().str());
      if (port->unit() != in.unit())
        throw Error("all its ports have one unit; give it once, as in units: {in: kW}");
    }
    declare_feed_through(*this, {&in}, {outs.data(), &outs[1], &outs[2], &outs[3]});
    if (is_solver_member(*this)) member = std::make_unique<Member>(*this);
  }
  solver::Member* as_member() override { return member.get(); }

  void make_tree() { tree.resize(2 * std::bit_ceil(in.links().size())); }
  void on_start() override { make_tree(); }

  void hold(std::size_t link, Real value) {
    if (!std::isfinite(value))
      throw Error("a source has sent " + Value(value).show() + ", which is not a finite number");
    std::size_t place = tree.size() / 2 + link;
    tree[place] = Reduction::of(value);
    for (place /= 2; place > 0; place /= 2) tree[place] = tree[2 * place].with(tree[2 * place + 1]);
  }
  void on_inputs() override { send(tree[1].figures().data()); }

  void send(const double* figures) {
    for (Output<Real>& out : outs) out.send(*figures++);
  }
};

}  // namespace

AggregateType reduce_type() {
  return type_of<Reduce>("reduce", "Sends the sum, mean, least and greatest of many real sources.");
}

}  // namespace aggsim::library
