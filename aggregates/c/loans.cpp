#include <aggsim/loans.hpp>
#include <variant>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

constexpr std::uint64_t no_loan = 0;

struct BorrowerObject final : Member {
  static constexpr const char* noun = "a borrower";
  BorrowerObject(Foreign& aggregate, Symbol name, const char* about, Action action)
      : Member(aggregate),
        borrower(
            &aggregate, name,
            [this, action](Loan loan, std::monostate) {
              granted = loan;
              home.call(action);
            },
            about) {}

  Borrower<std::monostate> borrower;
  Loan granted = no_loan;
};

struct LenderObject final : Member {
  static constexpr const char* noun = "a lender";
  LenderObject(Foreign& aggregate, Symbol name, const char* about, Action on_request)
      : Member(aggregate), lender(&aggregate, name, receiver(), receiver(), about), action(on_request) {}

  Lender::OnRequest receiver() {
    return [this](const LoanRequest& request) {
      last = request;
      amount.clear();
      for (const Units& units : last.amount) amount.push_back({units.kind.str().c_str(), units.count});
      home.call(action);
    };
  }

  Lender lender;
  Action action;
  LoanRequest last;
  std::vector<aggsim_amount> amount;
};

Amount amount_from_c(const aggsim_amount* first, std::size_t count) {
  Amount amount;
  for (const aggsim_amount& units : array_of(first, count))
    amount.push_back({units.kind != nullptr ? units.kind : "", units.count});
  return amount;
}

template <class End>
aggsim_id make_end(aggsim_id self, const char* name, const char* about, Action action) {
  required(action.handler, "the handler");
  return find<Foreign>(self).make<End>(required(name, "the name"), lasting(about), action).id();
}

}  // namespace

aggsim_id aggsim_borrower(aggsim_id self, const char* name, const char* about, aggsim_handler handler,
                          void* data) {
  return guarded(no_handle, [&] { return make_end<BorrowerObject>(self, name, about, {handler, data}); });
}

uint64_t aggsim_ask(aggsim_id borrower, aggsim_id entity, const aggsim_amount* amount, size_t count,
                    int terms) {
  return guarded(no_loan, [&] {
    return to_act_on<BorrowerObject>(borrower).borrower.ask(
        entity != no_handle ? find<EntityObject>(entity).entity : Entity(), amount_from_c(amount, count), {},
        {.urgent = (terms & AGGSIM_URGENT) != 0, .firm = (terms & AGGSIM_FIRM) != 0});
  });
}

uint64_t aggsim_read_grant(aggsim_id borrower) {
  return guarded(no_loan, [&] {
    const Loan loan = find<BorrowerObject>(borrower).granted;
    if (loan == no_loan) throw Misuse("no grant has come yet");
    return loan;
  });
}

int aggsim_give_back(aggsim_id borrower, uint64_t loan, const aggsim_amount* part, size_t count) {
  return guarded(failed, [&] {
    Borrower<std::monostate>& end = to_act_on<BorrowerObject>(borrower).borrower;
    count == 0 ? end.give_back(loan) : end.give_back(loan, amount_from_c(part, count));
  });
}

aggsim_id aggsim_lender(aggsim_id self, const char* name, const char* about, aggsim_handler handler,
                        void* data) {
  return guarded(no_handle, [&] { return make_end<LenderObject>(self, name, about, {handler, data}); });
}

int aggsim_read_request(aggsim_id lender, aggsim_request* request) {
  return guarded(failed, [&] {
    required(request, "the place for the request");
    const LenderObject& end = find<LenderObject>(lender);
    const LoanRequest& last = end.last;
    if (last.loan == no_loan) throw Misuse("no request has come yet");
    *request = {last.loan,
                last.gives_back ? 1 : 0,
                (last.terms.urgent ? AGGSIM_URGENT : 0) | (last.terms.firm ? AGGSIM_FIRM : 0),
                EntityObject::hand_out(last.entity),
                end.amount.data(),
                end.amount.size()};
  });
}

int aggsim_grant(aggsim_id lender, uint64_t loan) {
  return guarded(failed, [&] { to_act_on<LenderObject>(lender).lender.grant(loan); });
}
