// A row for each entity.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "coordinator/records/record.hpp"
#include "coordinator/results/csv.hpp"
#include "proto/core/entity_decoder.hpp"

namespace aggsim::coordinator {
namespace {

// As many as a spreadsheet has, near enough.
constexpr std::size_t most_attribute_columns = 16'000;
constexpr std::size_t most_suggested = 100;

std::string heading_of(std::string_view attribute) {
  constexpr std::array taken{"scenario", "replication", "time", "real_time", "from", "id", "created"};
  const bool clashes = std::ranges::find(taken, attribute) != taken.end();
  return (clashes ? "attribute." : "") + std::string(attribute);
}

class EntityRecord final : public Record {
 public:
  EntityRecord(const RecordSpec& spec, const std::vector<const TracedOutput*>& outputs,
               const Clock& model_clock, RowSink row_sink)
      : Record(model_clock, std::move(row_sink)) {
    part.columns.insert(part.columns.end(), {"from", "id", "created"});
    part.follows_first_entity = !spec.columns;
    std::set<const TracedOutput*> seen;
    for (const TracedOutput* output : outputs) {
      std::string& cell = senders.emplace_back();
      if (seen.insert(output).second) append_text(cell, output->name);
    }
    for (const std::string& name : spec.columns.value_or(std::vector<std::string>())) add_column(name);
    part.given = part.columns.size();
    given_attributes = attributes.size();
    if (const auto found = places.find("age"); found != places.end()) age = found->second;
  }

  void take(std::size_t source, Time time, std::string_view payload) override {
    // An output that is named twice, once through a submodel's port, still has one row for each entity.
    if (senders[source].empty()) return;
    width = 0;
    const auto [id, created] = fields::parse_entity(
        payload, [&](std::string_view bytes) { take_attribute(fields::parse_attribute(bytes)); },
        fields::ignore_field);
    if (part.rows == 0) {
      part.given = part.columns.size();
      given_attributes = attributes.size();
    }
    if (age && attributes[*age].row != part.rows) set(*age, {.number = clock.unit.count(time - created)});
    begin_row(time);
    const fmt::format_int digits(id);
    (((rows += ',') += senders[source]) += ',').append(digits.data(), digits.size()) += ',';
    append_number(rows, clock.unit.count(created));
    for (const Attribute& attribute : std::span(attributes).first(std::max(given_attributes, width))) {
      rows += ',';
      if (attribute.row != part.rows) continue;
      attribute.value.text ? append_text(rows, *attribute.value.text)
                           : append_number(rows, attribute.value.number);
    }
    end_row();
  }

  void finish(Time, bool, RunResult& result) override {
    flush();
    for (const Attribute& attribute : attributes) {
      if (attribute.row == never) part.unfilled.push_back(attribute.name);
    }
    part.attributes.assign(others.begin(), others.end());
    result.records.push_back(part);
  }

 private:
  static constexpr std::uint64_t never = UINT64_MAX;

  struct Attribute {
    std::string name;
    std::uint64_t row = never;  // The last that had it.
    fields::AttributeView value;
  };

  std::size_t add_column(std::string_view name) {
    part.columns.push_back(heading_of(name));
    part.is_ascii = part.is_ascii && is_ascii(name);
    attributes.push_back({std::string(name)});
    return places.emplace(name, attributes.size() - 1).first->second;
  }

  void set(std::size_t place, const fields::AttributeView& value) {
    attributes[place].row = part.rows;
    attributes[place].value = value;
    width = std::max(width, place + 1);
  }

  void take_attribute(const fields::AttributeView& value) {
    if (const auto found = places.find(value.name); found != places.end()) return set(found->second, value);
    if (part.follows_first_entity && attributes.size() < most_attribute_columns)
      return set(add_column(value.name), value);
    if (others.size() < most_suggested && !others.contains(value.name)) others.emplace(value.name);
  }

  std::vector<std::string> senders;  // The cell of each source.
  std::vector<Attribute> attributes;
  std::map<std::string, std::size_t, std::less<>> places;
  std::set<std::string, std::less<>> others;
  std::size_t given_attributes = 0;
  std::optional<std::size_t> age;  // Unless the entity has an attribute of that name, as in expressions.
  std::size_t width = 0;           // The attribute columns that the current entity reaches.
};

}  // namespace

std::unique_ptr<Record> record_entities(const RecordSpec& spec,
                                        const std::vector<const TracedOutput*>& outputs, const Clock& clock,
                                        RowSink sink) {
  return std::make_unique<EntityRecord>(spec, outputs, clock, std::move(sink));
}

}  // namespace aggsim::coordinator
