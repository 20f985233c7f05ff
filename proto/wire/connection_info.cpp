#include "proto/wire/connection_info.hpp"

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace aggsim::wire {
namespace {

constexpr std::size_t longest_ticket = 1 << 20;

struct Field {
  const char* variable;
  std::string ConnectionInfo::* value;
};

constexpr std::array fields{Field{address_variable, &ConnectionInfo::address},
                            Field{host_variable, &ConnectionInfo::host},
                            Field{token_variable, &ConnectionInfo::token},
                            Field{server_key_variable, &ConnectionInfo::server_key},
                            Field{public_key_variable, &ConnectionInfo::public_key},
                            Field{secret_key_variable, &ConnectionInfo::secret_key},
                            Field{link_timeout_variable, &ConnectionInfo::link_timeout}};

std::string read_ticket(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Error("cannot read the ticket " + quote(path) + ": " + std::generic_category().message(errno) +
                "; it lasts as long as its run, and must be copied to another machine");
  }
  std::string text(longest_ticket, '\0');
  file.read(text.data(), longest_ticket);
  text.resize(file.gcount());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace

ConnectionInfo ConnectionInfo::from_environment() {
  ConnectionInfo info;
  for (const Field& field : fields) {
    if (const char* value = std::getenv(field.variable)) info.*field.value = value;
  }
  return info;
}

ConnectionInfo ConnectionInfo::from_ticket(const std::string& path) {
  ConnectionInfo info;
  std::istringstream lines(read_ticket(path));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    for (const Field& field : fields) {
      if (equals != std::string::npos && trim(line.substr(0, equals)) == field.variable)
        info.*field.value = trim(line.substr(equals + 1));
    }
  }
  for (const Field& field : fields) {
    if (!(info.*field.value).empty()) continue;
    throw Error(quote(path) + " is not a whole ticket: it has no " + field.variable +
                "; use the file that the waiting run names");
  }
  return info;
}

std::vector<std::string> ConnectionInfo::variables() const {
  std::vector<std::string> all;
  all.reserve(fields.size());
  for (const Field& field : fields) all.push_back(field.variable + ("=" + this->*field.value));
  return all;
}

void ConnectionInfo::save_ticket(const std::string& path) const {
  namespace fs = std::filesystem;
  std::ofstream file(path);
  if (file) fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  for (const std::string& line : variables()) file << line << '\n';
  file.close();
  if (!file) throw Error("cannot write " + quote(path) + ": " + std::generic_category().message(errno));
}

}  // namespace aggsim::wire
