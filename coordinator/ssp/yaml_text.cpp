#include "coordinator/ssp/yaml_text.hpp"

#include <yaml-cpp/emitter.h>

namespace aggsim::coordinator::ssp {

void YamlText::add(int depth, const std::string& line, const Place& origin) {
  text += std::string(2 * static_cast<std::size_t>(depth), ' ') + line + '\n';
  origins.push_back(origin);
}

std::string yaml_scalar(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '$' ? 2 : 1, c);
  // The emitter would leave some texts bare that its own parser reads otherwise, such as "<<" and "a?".
  const bool is_plain = text.find_first_of("<?:#'\"\\") == std::string::npos && !text.starts_with(' ');
  YAML::Emitter emitter;
  emitter << YAML::Flow << YAML::BeginSeq << (is_plain ? YAML::Auto : YAML::DoubleQuoted) << escaped
          << YAML::EndSeq;
  return {emitter.c_str() + 1, emitter.size() - 2};
}

}  // namespace aggsim::coordinator::ssp
