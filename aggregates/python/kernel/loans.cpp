// The two ends of a link both ways. An amount is a dict of kinds and their numbers.
#include <span>

#include "aggregates/python/kernel/entity.hpp"
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

struct Amount {
  explicit Amount(PyObject* dict) {
    for_each(dict, [&](PyObject* kind) {
      const auto count = from_python<std::int64_t>(own(PyObject_GetItem(dict, kind)).get());
      units.push_back({kinds.emplace_back(kind), count});
    });
  }

  std::vector<Text> kinds;
  std::vector<aggsim_amount> units;
};

template <auto declare>
aggsim_id declare_end(Home& home, Text name, Text about, PyObject* handler) {
  return present(declare(home.id, name, about, &run_action, lasting_callback(home, handler)));
}

std::uint64_t ask_for(Member& borrower, PyObject* entity, Amount amount, bool urgent, bool firm) {
  return present(aggsim_ask(borrower.id(), is_given(entity) ? from_python<EntityValue&>(entity).id : 0,
                            amount.units.data(), amount.units.size(),
                            (urgent ? AGGSIM_URGENT : 0) | (firm ? AGGSIM_FIRM : 0)));
}

std::uint64_t read_grant(Member& borrower) { return present(aggsim_read_grant(borrower.id())); }

void give_back(Member& borrower, std::uint64_t loan, Amount part) {
  checked(aggsim_give_back(borrower.id(), loan, part.units.data(), part.units.size()));
}

// The fields of a LoanRequest.
Ref read_request(Member& lender) {
  aggsim_request request;
  checked(aggsim_read_request(lender.id(), &request));
  Ref entity = make_entity(request.entity);
  Ref amount = own(PyDict_New());
  for (const aggsim_amount& units : std::span(request.amount, request.count))
    succeeded(PyDict_SetItem(amount.get(), to_python(units.kind).get(), to_python(units.count).get()));
  return tuple_of(request.loan, request.gives_back != 0, std::move(entity), std::move(amount),
                  (request.terms & AGGSIM_URGENT) != 0, (request.terms & AGGSIM_FIRM) != 0);
}

void grant_loan(Member& lender, std::uint64_t loan) { checked(aggsim_grant(lender.id(), loan)); }

}  // namespace

void add_loans(Module& module) {
  module.add<&declare_end<&aggsim_borrower>>("declare_borrower(home, name, about, handler)");
  module.add<&declare_end<&aggsim_lender>>("declare_lender(home, name, about, handler)");
  module.add<&ask_for>("ask(borrower, entity, amount, urgent, firm)");
  module.add<&read_grant>("read_grant(borrower)");
  module.add<&give_back>("give_back(borrower, loan, part)");
  module.add<&read_request>("read_request(lender)");
  module.add<&grant_loan>("grant(lender, loan)");
}

}  // namespace aggsim::python
