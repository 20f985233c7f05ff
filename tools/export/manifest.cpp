#include "tools/export/manifest.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace aggsim::fmu_export {

NLOHMANN_JSON_SERIALIZE_ENUM(Variable::Role, {{Variable::Role::time, "time"},
                                              {Variable::Role::parameter, "parameter"},
                                              {Variable::Role::computed, "computed"},
                                              {Variable::Role::input, "input"},
                                              {Variable::Role::output, "output"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Variable::Kind, {{Variable::Kind::real, "real"},
                                              {Variable::Kind::integer, "integer"},
                                              {Variable::Kind::boolean, "boolean"},
                                              {Variable::Kind::text, "text"},
                                              {Variable::Kind::entities, "entities"},
                                              {Variable::Kind::json, "json"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, role, kind, source, unit, start)

std::string Manifest::to_json() const {
  nlohmann::json json{{"format", format},      {"token", token},     {"model", model},
                      {"programs", programs},  {"set", options.set}, {"group", options.group},
                      {"variables", variables}};
  if (options.seed) json["seed"] = *options.seed;
  if (options.until) json["until"] = *options.until;
  if (options.step) json["step"] = *options.step;
  try {
    return json.dump(2);
  } catch (const nlohmann::json::type_error&) {
    throw Error("the name of a file of the model is not UTF-8; rename it");
  }
}

Manifest Manifest::read(const std::string& path) {
  try {
    const nlohmann::json json = nlohmann::json::parse(std::ifstream(path));
    if (json.at("format") > format)
      throw Error("the FMU was exported by a later release of aggsim; install that one");
    Manifest manifest{json.at("token"), json.at("model"), json.at("programs"), {}, json.at("variables")};
    json.at("set").get_to(manifest.options.set);
    json.at("group").get_to(manifest.options.group);
    if (json.contains("seed")) manifest.options.seed = json.at("seed").get<std::uint64_t>();
    if (json.contains("until")) manifest.options.until = json.at("until").get<std::string>();
    if (json.contains("step")) manifest.options.step = json.at("step").get<std::string>();
    return manifest;
  } catch (const nlohmann::json::exception& error) {
    throw Error(
        fmt::format("{} is missing or damaged ({}); unpack the whole FMU", quote(path), error.what()));
  }
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && std::isfinite(number) ? std::optional(number)
                                                                            : std::nullopt;
}

}  // namespace aggsim::fmu_export
