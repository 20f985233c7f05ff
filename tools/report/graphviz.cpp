#include "tools/report/graphviz.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "coordinator/launch/process.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::chrono::seconds time_limit{10};
constexpr double page_width_in_points = 900;

std::string find_dot() {
  try {
    return find_executable("dot", "");
  } catch (const Error&) {
    throw Error("it needs the program dot. Install Graphviz (sudo apt install graphviz), and run again");
  }
}

double width_of(const std::string& svg) {
  constexpr std::string_view attribute = "width=\"";
  const std::size_t at = svg.find(attribute);
  return at == std::string::npos ? 0 : std::strtod(&svg[at + attribute.size()], nullptr);
}

}  // namespace

Graphviz::Graphviz() : program(find_dot()), deadline(std::chrono::steady_clock::now() + time_limit) {}

std::string Graphviz::run(const char* direction) {
  Process dot({.words = {program, "-Tsvg", direction, "-Nmargin=0.16,0.07", "-o", "graph.svg", "graph.dot"},
               .folder = scratch.folder()},
              scratch.group(), [](std::string_view) {});
  const std::optional<int> status = dot.wait_until(deadline);
  if (!status) throw Error(fmt::format("dot took more than {} s", time_limit.count()));
  if (*status != 0) {
    throw Error("dot " + describe_exit(*status) +
                (dot.last_lines().empty() ? "" : ": " + dot.last_lines().back()));
  }
  std::ostringstream file;
  file << std::ifstream(scratch.folder() + "/graph.svg").rdbuf();
  const std::size_t start = file.view().find("<svg");
  if (start == std::string::npos) throw Error("dot drew nothing");
  return std::string(file.view().substr(start));
}

std::string Graphviz::draw(const std::string& graph) {
  if (!(std::ofstream(scratch.folder() + "/graph.dot") << graph << std::flush)) {
    throw Error("cannot write in " + scratch.folder());
  }
  std::string across = run("-Grankdir=LR");
  if (width_of(across) <= page_width_in_points) return across;
  std::string down = run("-Grankdir=TB");
  return width_of(down) < width_of(across) ? down : across;
}

}  // namespace aggsim::report
