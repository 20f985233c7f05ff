#include "coordinator/conform/conform.hpp"

#include <fmt/format.h>

#include "coordinator/common/text_format.hpp"
#include "coordinator/conform/test_suite.hpp"

namespace aggsim::coordinator {
namespace {

using namespace conform;

std::vector<v1::Hello::Type> choose_types(const ConformOptions& options) {
  const v1::Hello hello = HostUnderTest(options).hello();
  std::vector<v1::Hello::Type> chosen;
  std::vector<std::string> names;
  for (const v1::Hello::Type& type : hello.types()) {
    if (options.type.empty() || type.name() == options.type) chosen.push_back(type);
    names.push_back(type.name());
  }
  if (chosen.empty())
    throw WrongType("there is no type " + quote(options.type) + suggest(options.type, names));
  if (chosen.size() > 1 && !options.params.empty())
    throw WrongType("the command serves " + list_names(names) + "; say with --type which one --set is for");
  return chosen;
}

// The names of the types, by what became of them.
struct Tally {
  std::vector<std::string> conforming, broken, skipped;

  std::string text() const {
    const auto line = [](const std::string& heading, const std::vector<std::string>& names) {
      return names.empty() ? "" : printable(heading + ": " + list_names(names, SIZE_MAX)) + "\n";
    };
    const bool several = conforming.size() + broken.size() + skipped.size() > 1;
    return line("Conforms", conforming) + line("Does not conform", broken) + line("Not checked", skipped) +
           (several && !skipped.empty() ? "To check one of those, add --type TYPE and --set NAME=VALUE.\n"
                                        : "");
  }
};

}  // namespace

bool check_conformance(const ConformOptions& options, const std::function<void(std::string_view)>& print) {
  reserve_descriptors(1);
  std::vector<v1::Hello::Type> types;
  try {
    types = choose_types(options);
  } catch (const WrongType&) {
    throw;
  } catch (const Error& error) {
    print(fmt::format("  FAIL  introduces itself with a Hello\n        {}: {}.\n\nDoes not conform.\n",
                      quote(options.command.front()), printable(error.what())));
    return false;
  }
  Tally tally;
  for (const v1::Hello::Type& type : types) {
    print(printable(type.name()) + "\n");
    try {
      const CheckResults checks = run_test_suite(type, options);
      (checks.failed() ? tally.broken : tally.conforming).push_back(type.name());
      print(checks.text() + "\n");
    } catch (const NotTestable& untestable) {
      tally.skipped.push_back(type.name());
      print(fmt::format("  skip  every check: {}.\n\n", printable(untestable.what())));
    }
  }
  print(tally.text());
  return tally.broken.empty() && !tally.conforming.empty();
}

}  // namespace aggsim::coordinator
