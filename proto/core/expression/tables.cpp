// `lookup` and `empirical`.
#include <array>
#include <filesystem>

#include <algorithm>
#include "proto/core/csv/sheet.hpp"
#include "proto/core/expression/functions.hpp"
#include "proto/core/expression/parser.hpp"

namespace aggsim::expression {
namespace {

constexpr std::size_t most_keys = 8;

// What both functions take first: a table, and a heading in it.
class TableColumn {
 public:
  TableColumn(const Terms& given, Context& context) : heading(given[1].node) {
    if (!given[0].constant_text)
      throw Error("the table's path must be a fixed text in single quotes, like 'routes.csv'");
    if (context.folder.empty())
      throw Error("a table cannot be used here, but only in an aggregate's expressions");
    const std::string path =
        std::filesystem::absolute(std::filesystem::path(context.folder) / given[0].constant_text->text());
    context.program.files.push_back(path);
    sheet = csv::Sheet::open(path, context.unit);
    if (const std::optional<Value> known = known_value(given[1])) fixed = sheet->column_named(*known);
  }

  std::size_t in(const Scope& scope) const {
    if (fixed) return *fixed;
    const Value* kept = heading->stored(scope);
    return kept != nullptr ? sheet->column_named(*kept) : sheet->column_named(heading->value(scope));
  }

  std::shared_ptr<const csv::Sheet> sheet;
  std::optional<std::size_t> fixed;

 private:
  NodePointer heading;
};

class Lookup final : public Node {
 public:
  Lookup(const Terms& given, Context& context)
      : column(given, context), rows(column.sheet->index(given.size() - 2, column.fixed)) {
    for (const Term& key : std::span(given).subspan(2)) keys.push_back(key.node);
  }

  double number(const Scope& scope) const override { return cell(scope, true)->number(); }
  Value value(const Scope& scope) const override { return *cell(scope, true); }
  std::optional<Value> find(const Scope& scope) const override {
    try {
      const Value* found = cell(scope, false);
      return found != nullptr ? std::optional(*found) : std::nullopt;
    } catch (const MissingValue&) {
      return std::nullopt;
    }
  }

 private:
  // The usual case, in which the keys are attributes and the cell is there.
  const Value* cell_by_stored_keys(const Scope& scope, std::size_t wanted) const {
    std::array<const Value*, most_keys> kept{};
    for (std::size_t at = 0; at < keys.size(); ++at) {
      kept[at] = keys[at]->stored(scope);
      if (kept[at] == nullptr) return nullptr;
    }
    const std::optional<std::size_t> row = rows.find_equal({kept.data(), keys.size()});
    return row ? column.sheet->cell(*row, wanted) : nullptr;
  }

  const Value* cell(const Scope& scope, bool required) const {
    const std::size_t wanted = column.in(scope);
    if (const Value* found = cell_by_stored_keys(scope, wanted)) return found;
    std::array<Value, most_keys> room;
    const std::span<Value> values(room.data(), keys.size());
    for (std::size_t at = 0; at < keys.size(); ++at) values[at] = keys[at]->value(scope);
    const std::optional<std::size_t> row = rows.find(values);
    const Value* found = row ? column.sheet->cell(*row, wanted) : nullptr;
    if (found != nullptr || !required) return found;
    throw MissingValue(row ? column.sheet->describe_empty_cell(*row, wanted)
                           : column.sheet->describe_missing_row(values));
  }

  TableColumn column;
  const csv::KeyIndex& rows;
  std::vector<NodePointer> keys;
};

Term make_lookup(const Terms& given, Context& context) {
  Term term = computed(std::make_shared<Lookup>(given, context), given, true);
  if (!std::ranges::all_of(given, [](const Term& part) { return known_value(part).has_value(); }))
    return term;
  struct Empty final : Scope {
  } nothing;
  const std::optional<Value> found =
      context.has_default ? term.node->find(nothing) : term.node->value(nothing);
  term.is_missing = !found;
  if (!found) return term;
  return found->is_text() ? constant_text(found->text()) : constant(found->number());
}

class Empirical final : public Node {
 public:
  Empirical(const Terms& given, Context& context)
      : column(given, context), fixed(column.fixed ? &column.sheet->sample(*column.fixed) : nullptr) {}

  double number(const Scope& scope) const override { return draw(scope).number(); }
  Value value(const Scope& scope) const override { return draw(scope); }

 private:
  const Value& draw(const Scope& scope) const {
    const std::vector<Value>& values = fixed != nullptr ? *fixed : column.sheet->sample(column.in(scope));
    return values[scope.random().uniform_int(0, std::ssize(values) - 1)];
  }

  TableColumn column;
  const std::vector<Value>* fixed;
};

Term make_empirical(const Terms& given, Context& context) {
  context.program.is_random = true;
  return computed(std::make_shared<Empirical>(given, context), given, true);
}

constexpr Function all_table_functions[] = {
    {"lookup('table.csv', 'column', key, ...), with at most 8 keys", 3, 2 + most_keys, nullptr, make_lookup},
    {"empirical('table.csv', 'column')", 2, 2, nullptr, make_empirical},
};

}  // namespace

std::span<const Function> table_functions() { return all_table_functions; }

}  // namespace aggsim::expression
