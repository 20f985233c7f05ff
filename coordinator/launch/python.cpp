#include "coordinator/launch/python.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// Read here and not by the system, which would take a byte order mark or a carriage return for a mistake.
std::vector<std::string> interpreter_of(const std::string& script) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::array<char, 4096> first{};
  std::ifstream(script).getline(first.data(), first.size());
  std::string_view line = first.data();
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  std::istringstream text{std::string(line.starts_with("#!") ? line.substr(2) : "")};
  std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  if (words.empty()) words = {"python3"};
  return words;
}

std::string python_path() {
  std::string path = fs::path(own_folder()).parent_path() / "lib/aggsim/python";
  const char* inherited = std::getenv("PYTHONPATH");
  return inherited != nullptr && *inherited != '\0' ? path + ":" + inherited : path;
}

}  // namespace

bool is_python_script(const std::string& path) {
  std::error_code missing;
  return path.ends_with(".py") && fs::is_regular_file(path, missing);
}

Command with_python(Command command) {
  command.environment.push_back("PYTHONPATH=" + python_path());
  if (is_python_script(command.words.front())) {
    const std::vector<std::string> interpreter = interpreter_of(command.words.front());
    command.words.insert(command.words.begin(), interpreter.begin(), interpreter.end());
  }
  return command;
}

}  // namespace aggsim::coordinator
