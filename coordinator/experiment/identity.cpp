#include "coordinator/experiment/identity.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>

#include "coordinator/experiment/digest.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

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
    if (aggregate.solver) add("solver", *aggregate.solver);
    for (const std::string& variable : aggregate.environment) add("env", variable);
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

}  // namespace

std::string from_folder_of(const Model& model, const fs::path& path) {
  return path.lexically_normal().lexically_proximate(model.file->folder);
}

std::uint64_t digest_of(const Model& model) { return ModelDigest(model).value(); }

std::uint64_t digest_of_records(const Model& model, std::uint64_t model_digest) {
  Digest digest;
  digest.add_bytes(std::to_string(model_digest));
  for (const RecordSpec& record : model.records) {
    digest.add_bytes("\nrecord " + record.name);
    for (const RecordSpec::Source& source : record.sources)
      digest.add_bytes(fmt::format("\nfrom {} {}", source.name, port_name(model, source.port)));
    if (record.columns) digest.add_bytes(fmt::format("\ncolumns {}", fmt::join(*record.columns, "\n")));
    if (record.every)
      digest.add_bytes(fmt::format("\nevery {} {}", record.every->whole().ns(), record.every->fraction()));
  }
  return digest.value();
}

Identity identity_of(const Model& model) {
  Identity identity{AGGSIM_VERSION, model.name, model.seed, "", digest_of(model)};
  for (const Setting& setting : model.parameters)
    identity.parameters += (identity.parameters.empty() ? "" : ", ") + setting.key + "=" + show(setting);
  return identity;
}

std::string difference(const Identity& saved, const Identity& wanted) {
  if (saved.model != wanted.model) return "another model, " + quote(saved.model);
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

}  // namespace aggsim::coordinator
