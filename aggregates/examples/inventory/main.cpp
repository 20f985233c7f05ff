// The (s, S) inventory of Law and Kelton, Simulation Modeling and Analysis. The clock's unit is a month.
#include <aggsim/sdk.hpp>
#include <algorithm>
#include <array>
#include <cmath>

using namespace aggsim;

// The book's generator, so that its figures come out. A model of your own would use a Random.
class BookRandom {
 public:
  static constexpr std::int64_t modulus = 2'147'483'647;

  explicit BookRandom(std::int64_t state = 1) : z(state) {}
  double uniform() {
    z = z * 630'360'016 % modulus;
    return static_cast<double>(z) / modulus;
  }

 private:
  std::int64_t z;
};

class Inventory : public Aggregate {
  static constexpr double cost_of_order = 32;
  static constexpr double cost_of_item = 3;
  static constexpr double monthly_cost_of_holding = 1;
  static constexpr double monthly_cost_of_shortage = 5;
  static constexpr double months_between_demands = 0.1;
  static constexpr std::array chances_up_to_size{0.167, 0.5, 0.833};

  Param<int> reorder{this, "reorder", "an order is placed if the stock is below this"};
  Param<int> top{this, "top", "the stock that an order makes up"};
  Param<std::int64_t> state{this, "state", "the first state of the book's generator"};
  Level stock{this, "stock", "items held or, below 0, owed"};
  Tally cost{this, "cost", "each month's cost of ordering, holding and shortage"};
  Timer month{this, "month", &Inventory::review};
  Event demand{this, "demand", &Inventory::sell};
  Events<double> delivery{this, "delivery", &Inventory::change_stock};
  BookRandom random;
  double cost_this_month = 0;
  Time charged_until;

  void on_setup() override {
    if (top() < reorder()) top.refuse("must be at least \"reorder\"");
    const std::int64_t first = state();
    if (first < 1 || first >= BookRandom::modulus) state.refuse("must be from 1 to 2147483646");
    random = BookRandom(first);
  }
  void on_start() override {
    stock.set(60);
    month.every(unit().one(), Time());
    expect_demand();
  }

  void review() {
    charge_for_stock();
    if (now() > Time()) cost.add(std::exchange(cost_this_month, 0));
    if (stock() >= reorder()) return;
    const double items = top() - stock();
    cost_this_month += cost_of_order + cost_of_item * items;
    delivery.after(unit().times(0.5 + 0.5 * random.uniform()), items);
  }
  void sell() {
    const auto size =
        std::ranges::upper_bound(chances_up_to_size, random.uniform()) - chances_up_to_size.begin() + 1;
    change_stock(-static_cast<double>(size));
    expect_demand();
  }
  void expect_demand() { demand.after(unit().times(-months_between_demands * std::log(random.uniform()))); }

  void change_stock(double items) {
    charge_for_stock();
    stock.add(items);
  }
  void charge_for_stock() {
    const double rate = stock() > 0 ? monthly_cost_of_holding : monthly_cost_of_shortage;
    cost_this_month += rate * std::abs(stock()) * unit().count(now() - charged_until);
    charged_until = now();
  }
};

int main(int argc, char** argv) { return serve<Inventory>(argc, argv); }
