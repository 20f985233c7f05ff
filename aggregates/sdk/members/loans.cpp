#include "proto/core/loans.hpp"

#include <aggsim/v1/types.pb.h>

#include <aggsim/link_rules.hpp>
#include <aggsim/loans.hpp>
#include <array>

#include "aggregates/sdk/kernel/node.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim {
namespace {

void append_request(Payload payload, std::string& bytes) {
  const LoanRequest& request = Carrier<LoanRequest>::view(payload);
  v1::LoanRequest message;
  message.set_loan(request.loan);
  message.set_gives_back(request.gives_back);
  message.set_urgent(request.terms.urgent);
  message.set_firm(request.terms.firm);
  for (const Units& units : request.amount) {
    v1::Units& entry = *message.add_amount();
    entry.set_kind(units.kind.str());
    entry.set_count(units.count);
  }
  if (request.entity.id() != 0 || !request.entity.attributes().empty()) {
    const MessageType& type = Carrier<Entity>::type();
    const Payload entity = Carrier<Entity>::wrap(request.entity);
    std::string entity_bytes;
    type.append(entity, entity_bytes);
    type.destroy(entity);
    message.mutable_entity()->ParseFromString(entity_bytes);
  }
  message.AppendToString(&bytes);
}

Payload parse_request(std::string_view bytes) {
  v1::LoanRequest message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) fields::malformed();
  LoanRequest request{message.loan(), message.gives_back(), {}, {}, {message.urgent(), message.firm()}};
  for (const v1::Units& units : message.amount()) {
    if (!std::in_range<std::int64_t>(units.count())) fields::malformed();
    request.amount.push_back({units.kind(), static_cast<std::int64_t>(units.count())});
  }
  if (message.has_entity())
    request.entity =
        Carrier<Entity>::unwrap(Carrier<Entity>::type().parse(message.entity().SerializeAsString()));
  return Carrier<LoanRequest>::wrap(std::move(request));
}

void check_counts(const Amount& amount) {
  for (const Units& units : amount) {
    if (units.count < 0) throw Error("a loan cannot be of " + std::to_string(units.count) + " units");
  }
}

}  // namespace

std::uint64_t LoanRequest::holder_of(Loan without_entity) { return without_entity | loans::no_entity_bit; }

const MessageType& Carrier<LoanRequest>::type() {
  static const MessageType result{
      std::string(loans::request_type), "", &append_request, &parse_request, &copy, &destroy};
  return result;
}

const MessageType& Carrier<LoanGrant>::type() {
  static const MessageType result{std::string(loans::grant_type),
                                  "",
                                  [](Payload payload, std::string& bytes) {
                                    std::array<char, 9> field{};
                                    fields::put_fixed(field.data(), 1, payload.whole);
                                    if (payload.whole != 0) bytes.append(field.data(), field.size());
                                  },
                                  [](std::string_view bytes) { return wrap({loans::loan_of_grant(bytes)}); },
                                  [](Payload payload) { return payload; },
                                  [](Payload) {}};
  return result;
}

BorrowerPorts::BorrowerPorts(Aggregate* aggregate, Symbol name, Handler<LoanGrant> on_grant,
                             const char* about)
    : owner(aggregate),
      requests(aggregate, name, {.about = about}),
      grants(aggregate, name, std::move(on_grant), {.about = about}) {}

void BorrowerPorts::will_ask_for(const Parameter& parameter, Amount least) {
  kernel::Findings* findings = owner->node().findings;
  if (findings == nullptr) return;
  findings->loans.push_back(
      {requests.name(), std::move(least), parameter.name(), kernel::Node::line_of(parameter)});
  const std::string& port = requests.name().str();
  refuse_if_unlinked(*owner, grants, parameter,
                     "asks for units, but " + quote(port) + " has no link; add one like " +
                         owner->name().substr(owner->name().rfind('.') + 1) + "." + port + " <-> staff.lend");
}

Loan BorrowerPorts::ask(Entity entity, Amount amount, LoanTerms terms) {
  if (!requests.linked())
    throw Error("it asks for units on " + quote(requests.name().str()) + ", which has no link");
  check_counts(amount);
  kernel::Node& node = owner->node();
  const Loan loan = entity_ids::make(node.rank, ++node.loans_asked);
  requests.send({loan, false, std::move(entity), std::move(amount), terms});
  return loan;
}

void BorrowerPorts::give_back(Loan loan, Amount part) {
  check_counts(part);
  requests.send({.loan = loan, .gives_back = true, .amount = std::move(part)});
}

Lender::Lender(Aggregate* aggregate, Symbol name, Handler<LoanRequest> on_request,
               Handler<LoanRequest> on_return, const char* about)
    : owner(aggregate),
      ask_handler(std::move(on_request)),
      return_handler(std::move(on_return)),
      requests(aggregate, name,
               [this](LoanRequest&& request) {
                 const Handler<LoanRequest>& handler = request.gives_back ? return_handler : ask_handler;
                 handler(*owner, std::move(request));
               },
               {.about = about}),
      grants(aggregate, name, {.about = about}) {}

void Lender::offers(Amount most) {
  if (kernel::Findings* findings = owner->node().findings)
    findings->loans.push_back({grants.name(), std::move(most)});
}

}  // namespace aggsim
