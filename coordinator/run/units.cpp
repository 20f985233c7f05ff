#include "coordinator/run/units.hpp"

#include <udunits2.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>

namespace aggsim::coordinator {
namespace {

using ParsedUnit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

ParsedUnit parse_unit(const std::string& text) {
  // Reading the database takes tens of milliseconds, so only a model that converts pays for it.
  static ut_system* const system = (ut_set_error_message_handler(ut_ignore), ut_read_xml(nullptr));
  if (system == nullptr) throw Error("the database of units is missing; install libudunits2-data");
  ParsedUnit unit(ut_parse(system, std::string(trim(text)).c_str(), UT_UTF8), &ut_free);
  if (!unit)
    throw Error("the unit " + quote(text) +
                " is unknown; spell it as udunits does, such as m/s, degC or kW.h");
  return unit;
}

Conversion find_conversion(const std::string& from, const std::string& to) {
  const ParsedUnit source = parse_unit(from);
  const ParsedUnit target = parse_unit(to);
  const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(
      ut_get_converter(source.get(), target.get()), &cv_free);
  const auto convert = [&](double value) { return cv_convert_double(converter.get(), value); };
  if (converter) {
    // At so large a power of two the offset is lost, and the scale comes back exactly.
    constexpr double large = 0x1p200;
    const Conversion line{convert(large) / large, convert(0)};
    // udunits would also turn a rate into its reciprocal, or a power into its logarithm.
    if (std::isfinite(line.offset) && std::fabs(line(3) - convert(3)) <= 1e-9 * std::fabs(convert(3)))
      return line;
  }
  throw Error("the unit " + quote(from) + " cannot be converted to " + quote(to) +
              "; link ports that measure the same thing");
}

}  // namespace

Conversion convert_units(const std::string& from, const std::string& to) {
  if (from.empty() || to.empty() || from == to) return {};
  static std::mutex guard;
  static std::map<std::pair<std::string, std::string>, Conversion> known;
  const std::lock_guard lock(guard);
  const auto found = known.find({from, to});
  return found != known.end() ? found->second : known[{from, to}] = find_conversion(from, to);
}

}  // namespace aggsim::coordinator
