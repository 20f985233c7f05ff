#pragma once

#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>
#include <aggsim/recycling_map.hpp>
#include <unordered_map>
#include <vector>

// The two ends of a link both ways, `treat.crew <-> staff.lend`. Each is an input and an output of one name.
namespace aggsim {

struct Units {
  Symbol kind;  // Empty for a pool that has only a size.
  std::int64_t count = 1;
};

// All that is wanted at once: `{{"doctor", 1}, {"nurse", 2}}`, or `{{"", 1}}`.
using Amount = std::vector<Units>;

// Names one loan, from its request to its return. It is never 0.
using Loan = std::uint64_t;

struct LoanTerms {
  bool urgent = false;  // It goes before all that are not, as a repair does.
  bool firm = false;    // The borrower waits however long it takes, so the request can be part of a deadlock.
};

// The message aggsim.v1.LoanRequest.
struct LoanRequest {
  Loan loan = 0;
  bool gives_back = false;
  Entity entity;
  Amount amount;
  LoanTerms terms;

  // The id that stands for its holder in Whereabouts: the entity's, or one made of `loan` if it has none.
  std::uint64_t holder() const { return entity.id() != 0 ? entity.id() : holder_of(loan); }
  static std::uint64_t holder_of(Loan without_entity);
};

// The message aggsim.v1.LoanGrant.
struct LoanGrant {
  Loan loan = 0;
};

template <>
struct Carrier<LoanRequest> {
  static const MessageType& type();
  static Payload wrap(LoanRequest request);
  static LoanRequest unwrap(Payload payload);
};

template <>
struct Carrier<LoanGrant> {
  static const MessageType& type();
  static Payload wrap(LoanGrant grant) { return {.whole = grant.loan}; }
  static LoanGrant unwrap(Payload payload) { return {payload.whole}; }
};

// What a Borrower does, whatever it keeps with a request.
class BorrowerPorts {
 public:
  BorrowerPorts(Aggregate* aggregate, Symbol name, Handler<LoanGrant> on_grant, const char* about);

  // From on_setup: says that, because of that parameter, it may ask for at least so much. aggsim then reports
  // a missing link, and a kind or a count that the lender does not have.
  void will_ask_for(const Parameter& parameter, Amount least);

  bool linked() const { return requests.linked(); }
  // Throws Error if it has no link.
  Loan ask(const Entity& entity, const Amount& amount, LoanTerms terms);
  void give_back(Loan loan, const Amount& part = {});

 private:
  struct Requests final : OutputPort {
    Requests(Aggregate* aggregate, Symbol name, const char* about);
    void send(Payload request);
  };

  Aggregate* owner;
  Requests requests;
  Input<LoanGrant> grants;
};

// The left end. It keeps a value with each request, and hands it to the handler with the grant:
//
//   Borrower<Entity> crew{this, "crew", &Ward::treat};  // void treat(Loan loan, Entity patient)
//   crew.ask(patient, {{"doctor", 1}}, patient);
template <class T>
class Borrower {
 public:
  Borrower(Aggregate* aggregate, Symbol name, Handler<Loan, T> on_grant, const char* about = "")
      : owner(aggregate),
        ports(
            aggregate, name, [this](LoanGrant grant) { receive(grant.loan); }, about),
        handler(std::move(on_grant)) {}

  void will_ask_for(const Parameter& parameter, Amount least) {
    ports.will_ask_for(parameter, std::move(least));
  }

  // Known from on_start on.
  bool linked() const { return ports.linked(); }

  // The lender orders requests by the entity's attributes. It may be an empty Entity.
  Loan ask(const Entity& entity, const Amount& amount, T value, LoanTerms terms = {}) {
    const Loan loan = ports.ask(entity, amount, terms);
    waiting.add(loan, std::move(value));
    return loan;
  }
  // Ends the loan. If it has not been granted, the request is withdrawn and the handler is never called.
  void give_back(Loan loan) {
    if (const auto entry = waiting.find(loan); entry != waiting.end()) waiting.take(entry);
    ports.give_back(loan);
  }
  // Of a loan that has been granted. The rest stays held.
  void give_back(Loan loan, const Amount& part) {
    if (!part.empty()) ports.give_back(loan, part);
  }

 private:
  void receive(Loan loan) {
    // A grant may have crossed the withdrawal of its request.
    if (const auto entry = waiting.find(loan); entry != waiting.end())
      handler(*owner, loan, waiting.take(entry));
  }

  Aggregate* owner;
  BorrowerPorts ports;
  Handler<Loan, T> handler;
  RecyclingMap<std::unordered_map<Loan, T>> waiting;
};

// The right end. `on_return` gets each request that gives back: all of a loan, granted or not, or the part in
// its `amount`.
class Lender final : InputPort {
 public:
  using OnRequest = Handler<const LoanRequest&>;

  Lender(Aggregate* aggregate, Symbol name, OnRequest on_request, OnRequest on_return,
         const char* about = "");

  // From on_setup: the most that it ever has, against which aggsim checks what borrowers will ask for.
  void offers(Amount most);
  // Only the aggregate that asked hears of it.
  void grant(Loan loan) { grants.send({loan}); }
  // Known from on_start on.
  bool has_borrowers() const { return has_source(); }

 private:
  void receive(Payload payload) override;

  OnRequest ask_handler;
  OnRequest return_handler;
  Output<LoanGrant> grants;
};

}  // namespace aggsim
