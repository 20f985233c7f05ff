#include "coordinator/model/records.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cstring>

#include "coordinator/model/limits.hpp"
#include "coordinator/model/name_patterns.hpp"
#include "coordinator/model/out_files.hpp"

namespace aggsim::coordinator {
namespace {

// A value that may be one text, or a list of them.
std::vector<Setting> texts_of(const Setting& setting, std::string_view key) {
  const bool is_one = setting.kind == Setting::Kind::text;
  const auto is_text = [](const Setting& item) { return item.kind == Setting::Kind::text; };
  if (setting.kind == Setting::Kind::map || !std::ranges::all_of(setting.items, is_text))
    throw Error(fmt::format("`{}` takes a name, or a plain list of names", key));
  return is_one ? std::vector{setting} : setting.items;
}

class RecordReader {
 public:
  RecordReader(const Instance& top, const SubmodelOutputs& submodels, const FindFeeders& feeders,
               const Model& model)
      : top(top), submodels(submodels), feeders(feeders), model(model) {}

  RecordSpec read(const RecordOutline& outline) {
    Reader reader = top.reader();
    RecordSpec record{.name = outline.name->text, .place = top.inclusion.place(outline.name->line)};
    const auto read_list = [&](const YamlNode* node, const char* key, const auto& take) {
      const std::optional<Setting> setting = node != nullptr ? reader.setting(*node, key) : std::nullopt;
      if (setting) top.inclusion.attempt(*node, [&] { return take(texts_of(*setting, key)), true; });
    };
    check_file_name(record);
    read_list(outline.from, "from",
              [&](const std::vector<Setting>& outputs) { add_sources(outputs, record); });
    read_list(outline.columns, "columns",
              [&](const std::vector<Setting>& names) { record.columns = columns_of(names); });
    if (outline.every != nullptr) record.every = reader.period(*outline.every, "every");
    if (record.every && model.clock.until &&
        record.every->first_from(*model.clock.until) > limits::record_rows) {
      top.inclusion.report(
          outline.every->line,
          fmt::format("`every` would give more than {} rows, which is the limit; make it longer",
                      fmt::group_digits(limits::record_rows)));
    }
    return record;
  }

 private:
  // Letter case does not count, since on some disks it does not.
  void check_file_name(const RecordSpec& record) {
    if (files.insert(lower(record.name) + ".csv").second) return;
    top.inclusion.report(
        record.place.line,
        fmt::format("the record {} would be written to {}.csv, which is another file of --out; rename it",
                    quote(record.name), lower(record.name)));
  }

  static std::vector<std::string> columns_of(const std::vector<Setting>& names) {
    std::vector<std::string> columns;
    std::set<std::string> seen;
    for (const Setting& name : names) {
      columns.push_back(parse_word(name));
      if (!seen.insert(columns.back()).second)
        throw Error("`columns` has " + quote(name.text) + " twice; remove one");
    }
    return columns;
  }

  void add_sources(const std::vector<Setting>& outputs, RecordSpec& record) {
    if (outputs.empty()) throw Error("`from` is empty; name an output, such as desk.out");
    std::set<std::tuple<std::string, std::uint32_t, std::string>> seen;
    for (const Setting& output : outputs) {
      std::vector<RecordSpec::Source> found = sources_of(trim(output.text), top.inclusion.place(output.line));
      std::ranges::stable_sort(found, [](const RecordSpec::Source& a, const RecordSpec::Source& b) {
        return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
      });
      for (RecordSpec::Source& source : found) {
        if (seen.emplace(source.name, source.port.aggregate, source.port.port).second)
          record.sources.push_back(std::move(source));
      }
      sources += found.size();
      if (std::cmp_greater(sources, limits::links))
        throw Error(fmt::format("the records have more than {} outputs, which is the limit",
                                fmt::group_digits(limits::links)));
    }
  }

  std::vector<RecordSpec::Source> sources_of(std::string_view text, const Place& place) const {
    const std::size_t dot = text.rfind('.');
    if (dot == std::string_view::npos || dot + 1 == text.size())
      throw Error(quote(text) + " names no output; write aggregate.port, such as desk.out");
    const std::string_view pattern = text.substr(0, dot);
    const std::string port(text.substr(dot + 1));
    const std::string_view start = fixed_start(pattern);
    std::vector<RecordSpec::Source> found;
    for (auto one = std::ranges::lower_bound(model.aggregates, start, {}, &AggregateSpec::name);
         one != model.aggregates.end() && one->name.starts_with(start); ++one) {
      if (match_start(pattern, one->name) == pattern.size())
        found.push_back({one->name + "." + port,
                         {static_cast<std::uint32_t>(one - model.aggregates.begin()), port, place}});
    }
    for (auto one = submodels.lower_bound(start); one != submodels.end() && one->first.starts_with(start);
         ++one) {
      if (match_start(pattern, one->first) != pattern.size()) continue;
      for (PortRef& feeder : feeders(junction_of(one->first, one->second, port)))
        found.push_back({one->first + "." + port, std::move(feeder)});
    }
    if (found.empty()) check_is_empty_array(pattern, port);
    return found;
  }

  std::uint32_t junction_of(const std::string& submodel, const OuterPorts::Junctions& outputs,
                            const std::string& port) const {
    if (const auto found = outputs.find(port); found != outputs.end()) return found->second;
    if (model.has_mistakes) throw AlreadyReported{};
    std::vector<std::string> names;
    for (const auto& [name, junction] : outputs) names.push_back(name);
    throw Error(
        fmt::format("submodel {} has no output {}{}", quote(submodel), quote(port), suggest(port, names)));
  }

  // An array whose count is 0 has nothing to record, which is no mistake.
  void check_is_empty_array(std::string_view pattern, const std::string& port) const {
    const Outline& outline = top.inclusion.outline;
    const std::string_view first = pattern.substr(0, pattern.find_first_of(".["));
    const auto written = outline.aggregate_index.find(first);
    if (written != outline.aggregate_index.end() && outline.aggregates[written->second].count != nullptr) {
      if (pattern == first)
        throw Error(fmt::format("{0} has a `count`; write \"{1}[*].{2}\" for all its members", quote(first),
                                first, port));
      if (read_count(top, outline.aggregates[written->second]) == 0 &&
          pattern.substr(first.size()).starts_with("[*]"))
        return;
    }
    if (model.has_mistakes && (outline.aggregates_doubtful || written != outline.aggregate_index.end()))
      throw AlreadyReported{};
    constexpr std::size_t most_compared = 1000;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < std::min(model.aggregates.size(), most_compared); ++at)
      names.push_back(model.aggregates[at].name);
    throw Error(fmt::format("there is no aggregate {}{}", quote(pattern), suggest(pattern, names)));
  }

  const Instance& top;
  const SubmodelOutputs& submodels;
  const FindFeeders& feeders;
  const Model& model;
  std::set<std::string> files{out_file::all.begin(), out_file::all.end()};
  std::size_t sources = 0;
};

}  // namespace

void read_records(const Instance& top, const SubmodelOutputs& submodels, const FindFeeders& feeders,
                  Model& model) {
  const std::vector<RecordOutline>& written = top.inclusion.outline.records;
  if (written.size() > limits::records) {
    return top.inclusion.report(
        written[limits::records].name->line,
        fmt::format("there are more than {} records, which is the limit; one can take many outputs",
                    limits::records));
  }
  RecordReader reader(top, submodels, feeders, model);
  for (const RecordOutline& outline : written) model.records.push_back(reader.read(outline));
}

}  // namespace aggsim::coordinator
