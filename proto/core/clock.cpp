#include <fmt/format.h>

#include <aggsim/clock.hpp>
#include <array>
#include <string_view>

namespace aggsim {
namespace {

struct NamedUnit {
  std::string_view name;
  Duration length;
};

// The longest named unit of which `length` is a whole number.
NamedUnit named_unit_of(Duration length) {
  using namespace std::chrono;
  static constexpr std::array<NamedUnit, 7> named{{{"week", weeks(1)},
                                                   {"d", days(1)},
                                                   {"h", hours(1)},
                                                   {"min", minutes(1)},
                                                   {"s", seconds(1)},
                                                   {"ms", milliseconds(1)},
                                                   {"us", microseconds(1)}}};
  for (const NamedUnit& unit : named) {
    if (length.ns() % unit.length.ns() == 0) return unit;
  }
  return {"ns", nanoseconds(1)};
}

}  // namespace

Duration Unit::times_exactly(long double units) const {
  return Duration::nearest(units * static_cast<long double>(length.ns()));
}

std::string Unit::name() const {
  const NamedUnit named = named_unit_of(length);
  return named.length == length ? std::string(named.name) : show(length);
}

std::string Unit::show(Duration duration) const {
  const NamedUnit named = named_unit_of(length);
  return fmt::format("{:.10g} {}", Unit(named.length).count(duration), named.name);
}

}  // namespace aggsim
