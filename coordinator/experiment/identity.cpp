#include "coordinator/experiment/identity.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <fstream>

#include "coordinator/experiment/digest.hpp"
#include "coordinator/launch/spawn.hpp"
#include "coordinator/results/columns.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

std::string from_folder_of(const Model& model, const fs::path& path) {
  return path.lexically_normal().lexically_proximate(model.file->folder);
}

class ModelDigest {
 public:
  explicit ModelDigest(const Model& loaded) : model(loaded) {
    const Clock& clock = model.clock;
    add(model.seed, clock.unit.one().ns(), clock.warmup.ns(), clock.max_microsteps);
    if (clock.origin) add("origin", clock.origin->since_epoch.ns(), clock.origin->has_date);
    if (clock.until) add("until", clock.until->ns());
    add_settings(model.parameters);
    for (const AggregateSpec& aggregate : model.aggregates) add_aggregate(aggregate);
    for (const LinkSpec& link : model.links)
      add("link", port_name(model, link.from), link.to ? port_name(model, *link.to) : "", link.delay.ns());
  }

  std::uint64_t value() const { return digest.value(); }

 private:
  // Each with its length, so that no two lists of parts give the same bytes.
  template <class... Parts>
  void add(const Parts&... parts) {
    for (const std::string& text : {fmt::to_string(parts)...})
      digest.add_bytes(std::to_string(text.size())).add_bytes(":").add_bytes(text);
  }

  // Many aggregates share a few paths.
  std::string relative(const std::string& text) {
    if (!text.starts_with('/')) return text;
    const auto [place, is_new] = paths.try_emplace(text);
    if (is_new) place->second = from_folder_of(model, text);
    return place->second;
  }

  void add_settings(const std::vector<Setting>& settings) {
    add(settings.size());
    for (const Setting& setting : settings) {
      add(static_cast<int>(setting.kind), setting.key, setting.text, setting.bracketed,
          relative(setting.folder));
      add_settings(setting.items);
    }
  }

  void add_aggregate(const AggregateSpec& aggregate) {
    add("aggregate", aggregate.name, aggregate.type, aggregate.attach, aggregate.command.size());
    add(relative(aggregate.place.file->folder));
    for (const std::string& word : aggregate.command) add(relative(word));
    if (aggregate.step) add("step", aggregate.step->whole().ns(), aggregate.step->fraction());
    add_settings(aggregate.params);
  }

  const Model& model;
  Digest digest;
  std::map<std::string, std::string> paths;
};

std::string show(const Setting& setting) {
  if (setting.kind == Setting::Kind::text) return setting.text;
  return setting.kind == Setting::Kind::list ? "[...]" : "{...}";
}

std::uint64_t digest_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  Digest digest;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    digest.add_bytes({block.data(), static_cast<std::size_t>(file.gcount())});
  return digest.value();
}

}  // namespace

std::uint64_t digest_of(const Model& model) { return ModelDigest(model).value(); }

Identity identity_of(const Model& model) {
  Identity identity{AGGSIM_VERSION, model.name, model.seed, "", digest_of(model)};
  for (const Setting& setting : model.parameters)
    identity.parameters += (identity.parameters.empty() ? "" : ", ") + setting.key + "=" + show(setting);
  return identity;
}

std::string difference(const Identity& saved, const Identity& wanted) {
  if (saved.model != wanted.model) return "another model, " + quote(saved.model);
  if (saved.version != wanted.version) return "another version of aggsim, " + printable(saved.version);
  if (saved.seed != wanted.seed) return fmt::format("another seed, {}", saved.seed);
  if (saved.parameters != wanted.parameters) return "other parameters, " + quote(saved.parameters);
  if (saved.digest != wanted.digest) return "another model of this name, or of it with another clock";
  for (const auto& [path, digest] : wanted.inputs) {
    const auto known = saved.inputs.find(path);
    if (known != saved.inputs.end() && known->second != digest)
      return "this model before " + quote(path) + " was changed";
  }
  return "";
}

void InputFiles::add(const fs::path& path, const Model& model, bool may_be_output) {
  const auto [place, is_new] = files.try_emplace(path);
  std::error_code missing;
  if (!is_new || !fs::is_regular_file(path, missing)) return;
  const fs::file_time_type written = fs::last_write_time(path, missing);
  place->second = File{from_folder_of(model, path), digest_of_file(path), written, may_be_output};
}

void InputFiles::add(const Setting& setting, const AggregateSpec& aggregate, const Model& model) {
  for (const Setting& item : setting.items) add(item, aggregate, model);
  if (setting.text.empty()) return;
  const fs::path folder = setting.folder.empty() ? aggregate.place.file->folder : setting.folder;
  add(folder / setting.text, model, aggregate.attach || !aggregate.command.empty());
}

void InputFiles::add_command(const std::vector<std::string>& command, const Model& model) {
  try {
    add(find_executable(command.front()), model, false);
  } catch (const Error&) {
    // It may be on another machine. If not, the check of the model will say so.
    return;
  }
  for (const std::string& word : command) {
    const std::size_t start = word.starts_with("--") ? word.find('=') + 1 : 0;
    add(fs::path(model.file->folder) / word.substr(start), model, true);
  }
}

void InputFiles::add_those_of(const Model& model) {
  for (const AggregateSpec& aggregate : model.aggregates) {
    for (const Setting& setting : aggregate.params) add(setting, aggregate, model);
    if (!aggregate.command.empty()) add_command(aggregate.command, model);
  }
}

std::map<std::string, std::uint64_t> InputFiles::digests() const {
  std::map<std::string, std::uint64_t> found;
  for (const auto& [path, file] : files) {
    std::error_code missing;
    if (file && !(file->may_be_output && fs::last_write_time(path, missing) != file->written))
      found[file->name] = file->digest;
  }
  return found;
}

}  // namespace aggsim::coordinator
