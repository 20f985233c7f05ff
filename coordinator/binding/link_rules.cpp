#include "coordinator/binding/link_rules.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>

#include "coordinator/binding/algebraic_loops.hpp"

namespace aggsim::coordinator {
namespace {

class RuleChecker {
 public:
  RuleChecker(const Model& checked, const Deployment& deployed, const Links& links, Mistakes& found)
      : model(checked),
        deployment(deployed),
        mistakes(found),
        has_link_mistakes(links.has_mistakes),
        in_loop(in_solved_loops(deployed, links)) {
    can_end =
        model.clock.until || deployment.has_skipped_hosts || model.has_outer_ports || model.is_driven ||
        std::ranges::any_of(links.outputs, [](const auto& output) { return output.stop_delay.has_value(); });
    for (const LinkSpec& link : model.links) {
      can_end = can_end || !link.to;
      if (!link.to) continue;
      note_input(*link.to, is_coupled(model, link));
    }
    for (const LinkSpec& link : model.driver_inputs) note_input(*link.to, false);
  }

  void check() {
    for (const auto& [aggregate, rules] : deployment.link_rules) {
      for (const LinkRules::Condition& condition : rules.conditions) {
        if (applies(aggregate, condition)) report(aggregate, condition.line, condition.what);
      }
    }
    for (const LinkSpec& link : model.links) {
      if (link.from.way == Way::request && link.to) compare_loans(link.from, *link.to);
    }
  }

 private:
  void note_input(const PortRef& port, bool coupled) {
    linked.emplace(port.aggregate, port.port);
    const std::optional<std::uint32_t>& solver = model.aggregates[port.aggregate].solver;
    if (solver && !coupled) fed_solvers.insert(*solver);
  }

  bool applies(std::uint32_t aggregate, const LinkRules::Condition& condition) const {
    using When = LinkRules::Condition::When;
    // A link or an end may have been lost to another mistake.
    const bool is_whole = !has_link_mistakes && !model.has_mistakes;
    if (condition.when == When::endless) return !can_end && is_whole;
    if (condition.when == When::in_loop) return in_loop[aggregate];
    if (condition.when == When::outside_input) return fed_solvers.contains(aggregate) && is_whole;
    const bool is_linked = linked.contains({aggregate, condition.port});
    return condition.when == When::linked ? is_linked : !is_linked && is_whole && !model.has_outer_ports;
  }

  std::vector<const LinkRules::Loans*> loans_at(const PortRef& port) const {
    std::vector<const LinkRules::Loans*> found;
    const auto rules = deployment.link_rules.find(port.aggregate);
    if (rules == deployment.link_rules.end()) return found;
    for (const LinkRules::Loans& loans : rules->second.loans) {
      if (loans.port == port.port) found.push_back(&loans);
    }
    return found;
  }

  void compare_loans(const PortRef& borrower, const PortRef& lender) {
    const std::vector<const LinkRules::Loans*> offers = loans_at(lender);
    if (offers.empty() || !offers.front()->parameter.empty()) return;
    for (const LinkRules::Loans* wanted : loans_at(borrower)) {
      for (const auto& [kind, count] : wanted->amount) {
        const std::string fault =
            shortfall(kind, count, *offers.front(), quote(model.aggregates[lender.aggregate].name));
        if (!fault.empty()) report(borrower.aggregate, wanted->line, quote(wanted->parameter) + " " + fault);
      }
    }
  }

  static std::string shortfall(const std::string& kind, std::uint64_t count, const LinkRules::Loans& offer,
                               const std::string& lender) {
    std::vector<std::string> kinds;
    for (const auto& [name, most] : offer.amount) {
      kinds.push_back(name);
      if (name != kind) continue;
      if (count <= most) return "";
      return fmt::format("asks for {}{}, but {} never has more than {}", count,
                         kind.empty() ? "" : " of " + quote(kind), lender, most);
    }
    if (kinds.empty()) return "";
    if (kind.empty())
      return fmt::format("is a number, but {} has kinds; name one, as in {{{}: 1}}", lender, kinds.front());
    if (kinds.front().empty())
      return fmt::format("names {}, but {} has a size and no kinds; give a number", quote(kind), lender);
    return fmt::format("names {}, which {} does not have{}", quote(kind), lender, suggest(kind, kinds));
  }

  // One line of a model may make thousands of aggregates, and the first speaks for them all.
  void report(std::uint32_t index, int line, const std::string& what) {
    const AggregateSpec& aggregate = model.aggregates[index];
    if (!said.emplace(aggregate.place.file->path, aggregate.place.line, line, what.substr(0, what.find(';')))
             .second)
      return;
    mistakes.add({aggregate.place.file, line > 0 ? line : aggregate.place.line},
                 fmt::format("{} {}: {}", deployment.aggregates[index].type, quote(aggregate.name), what));
  }

  const Model& model;
  const Deployment& deployment;
  Mistakes& mistakes;
  bool has_link_mistakes;
  std::vector<bool> in_loop;
  std::set<std::uint32_t> fed_solvers;
  bool can_end = false;
  std::set<std::pair<std::uint32_t, std::string_view>> linked;
  std::set<std::tuple<std::string, int, int, std::string>> said;
};

}  // namespace

void check_link_rules(const Model& model, const Deployment& deployment, const Links& links,
                      Mistakes& mistakes) {
  if (!deployment.link_rules.empty()) RuleChecker(model, deployment, links, mistakes).check();
}

}  // namespace aggsim::coordinator
