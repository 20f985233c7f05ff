#include <aggsim/container.hpp>

namespace aggsim {
namespace methods {

Stock::Stock(Aggregate* aggregate, Symbol name, double capacity)
    : stock_name(name), amount(aggregate, name.str() + ".level", "how much is inside"), keeper(aggregate) {
  takes.oppose(puts);
  takes.keep_statistics(aggregate, name.str() + ".take_");
  set_capacity(capacity);
}

void Stock::set_capacity(double capacity) {
  if (std::isnan(capacity) || capacity <= 0) {
    throw Error("the capacity of " + quote(stock_name.str()) + " is " + Value(capacity).show() +
                ", but must be above 0");
  }
  limit = capacity;
  if (limit != unlimited) puts.keep_statistics(keeper, stock_name.str() + ".put_");
  puts.serve();
}

bool Stock::change_by(double change) {
  const double result = amount() + change;
  if (result < 0 || (change > 0 && result > limit)) return false;
  amount.set(result);
  return true;
}

}  // namespace methods

Container::Container(Aggregate* aggregate, Symbol name, double capacity, double level)
    : Stock(aggregate, name, capacity) {
  set_level(level);
}

void Container::set_level(double level) {
  amount.set(checked(level));
  takes.serve();
  puts.serve();
}

double Container::checked(double quantity) const {
  if (std::isfinite(quantity) && quantity >= 0 && quantity <= capacity()) return quantity;
  throw Error("container " + quote(stock_name.str()) + " cannot hold or give " + Value(quantity).show() +
              "; a quantity must be finite, and from 0 to its capacity" +
              (capacity() == unlimited ? "" : " of " + Value(capacity()).show()));
}

}  // namespace aggsim
