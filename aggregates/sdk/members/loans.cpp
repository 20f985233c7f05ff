#include "proto/core/loans.hpp"

#include <aggsim/v1/types.pb.h>

#include <aggsim/link_rules.hpp>
#include <aggsim/loans.hpp>
#include <array>

#include "aggregates/sdk/kernel/node.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim {
namespace {

// A free list: requests are reused with the buffers of their amounts.
thread_local std::vector<std::unique_ptr<LoanRequest>> spare_requests;

LoanRequest& request_in(Payload payload) { return *static_cast<LoanRequest*>(payload.object); }

Payload make_request(Loan loan, bool gives_back, const Entity& entity, const Amount& amount,
                     LoanTerms terms) {
  std::vector<std::unique_ptr<LoanRequest>>& spares = spare_requests;
  if (spares.empty()) return {.object = new LoanRequest{loan, gives_back, entity, amount, terms}};
  LoanRequest& request = *spares.back();
  request.amount = amount;
  request.loan = loan;
  request.gives_back = gives_back;
  request.entity = entity;
  request.terms = terms;
  const Payload payload{.object = spares.back().release()};
  spares.pop_back();
  return payload;
}

Payload copy_request(Payload payload) { return Carrier<LoanRequest>::wrap(request_in(payload)); }

void destroy_request(Payload payload) {
  constexpr std::size_t most_spares = 1024;
  std::unique_ptr<LoanRequest> request(&request_in(payload));
  request->entity = {};
  if (spare_requests.size() < most_spares) spare_requests.push_back(std::move(request));
}

void append_request(Payload payload, std::string& bytes) {
  const LoanRequest& request = request_in(payload);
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
      std::string(loans::request_type), "", &append_request, &parse_request, &copy_request, &destroy_request};
  return result;
}

Payload Carrier<LoanRequest>::wrap(LoanRequest request) {
  return {.object = new LoanRequest(std::move(request))};
}

LoanRequest Carrier<LoanRequest>::unwrap(Payload payload) {
  return std::move(*std::unique_ptr<LoanRequest>(&request_in(payload)));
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

BorrowerPorts::Requests::Requests(Aggregate* aggregate, Symbol name, const char* about)
    : OutputPort(aggregate, name, Carrier<LoanRequest>::type(), {.about = about}) {}

void BorrowerPorts::Requests::send(Payload request) {
  ++count;
  linked() ? emit(request) : destroy_request(request);
}

BorrowerPorts::BorrowerPorts(Aggregate* aggregate, Symbol name, Handler<LoanGrant> on_grant,
                             const char* about)
    : owner(aggregate),
      requests(aggregate, name, about),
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

Loan BorrowerPorts::ask(const Entity& entity, const Amount& amount, LoanTerms terms) {
  if (!requests.linked())
    throw Error("it asks for units on " + quote(requests.name().str()) + ", which has no link");
  check_counts(amount);
  kernel::Node& node = owner->node();
  const Loan loan = entity_ids::make(node.rank, ++node.loans_asked);
  requests.send(make_request(loan, false, entity, amount, terms));
  return loan;
}

void BorrowerPorts::give_back(Loan loan, const Amount& part) {
  check_counts(part);
  requests.send(make_request(loan, true, {}, part, {}));
}

Lender::Lender(Aggregate* aggregate, Symbol name, OnRequest on_request, OnRequest on_return,
               const char* about)
    : InputPort(aggregate, name, Carrier<LoanRequest>::type(), {.about = about}),
      ask_handler(std::move(on_request)),
      return_handler(std::move(on_return)),
      grants(aggregate, name, {.about = about}) {}

void Lender::receive(Payload payload) {
  const auto destroy = [](LoanRequest* used) { destroy_request({.object = used}); };
  const std::unique_ptr<LoanRequest, decltype(destroy)> request(&request_in(payload));
  try {
    (request->gives_back ? return_handler : ask_handler)(*owner, *request);
  } catch (...) {
    blame_entity(*owner, request->entity.id());
    throw;
  }
}

void Lender::offers(Amount most) {
  if (kernel::Findings* findings = owner->node().findings)
    findings->loans.push_back({grants.name(), std::move(most)});
}

}  // namespace aggsim
