#include <aggsim/bench.hpp>
#include <aggsim/sdk.hpp>
#include <catch2/catch.hpp>
#include <deque>

namespace aggsim {
namespace {

using namespace std::chrono_literals;

// Sends an entity on as soon as it has had a doctor. One that comes to `cancel` withdraws the last request.
class Ward : public Aggregate {
  Input<Entity> in{this, "in", &Ward::arrive};
  Input<Entity> cancel{this, "cancel", [this](const Entity&) { crew.give_back(last); }};
  Output<Entity> out{this, "out"};
  Borrower<Entity> crew{this, "crew", &Ward::treat};
  Loan last = 0;

  void arrive(const Entity& patient) { last = crew.ask(patient, {{"doctor", 2}}, patient, {.firm = true}); }
  void treat(Loan loan, Entity patient) {
    out.send(std::move(patient));
    crew.give_back(loan);
  }
};

// Lends to one at a time.
class Key : public Aggregate {
  Lender lend{this, "lend", &Key::ask, &Key::take_back};
  std::deque<Loan> line;

  void ask(const LoanRequest& request) {
    line.push_back(request.loan);
    if (line.size() == 1) lend.grant(request.loan);
  }
  void take_back(const LoanRequest& /*request*/) {
    line.pop_front();
    if (!line.empty()) lend.grant(line.front());
  }
};

TEST_CASE("a borrower's request carries the entity, and its grant brings back the value", "[loans]") {
  Bench<Ward> bench;
  Entity patient(7, Time());
  patient.set("level", 2);
  bench.send("in", Time(1s), patient);
  bench.run_until(Time(1s));
  const LoanRequest request = bench.values_of<LoanRequest>("crew").at(0);
  CHECK(request.entity.get("level") == Value(2));
  CHECK((request.amount.size() == 1 && request.amount[0].kind == Symbol("doctor") &&
         request.amount[0].count == 2));
  CHECK((request.terms.firm && !request.terms.urgent && !request.gives_back));

  bench.send("crew", Time(5s), LoanGrant{request.loan});
  bench.run();
  CHECK(bench.times_of("out") == std::vector{Time(5s)});
  CHECK(bench.values_of<Entity>("out").at(0).id() == 7);
  const LoanRequest returned = bench.values_of<LoanRequest>("crew").at(1);
  CHECK((returned.gives_back && returned.loan == request.loan));
}

TEST_CASE("a grant that crosses the withdrawal of its request is dropped", "[loans]") {
  Bench<Ward> bench;
  bench.send("in", Time(1s), Entity(7, Time()));
  bench.send("cancel", Time(2s), Entity());
  bench.run_until(Time(2s));
  bench.send("crew", Time(3s), LoanGrant{bench.values_of<LoanRequest>("crew").at(0).loan});
  bench.run();
  CHECK(bench.times_of("out").empty());
  CHECK(bench.times_of("crew") == std::vector{Time(1s), Time(2s)});
}

TEST_CASE("a lender hears of requests and returns apart", "[loans]") {
  Bench<Key> bench;
  bench.send("lend", Time(1s), LoanRequest{.loan = 11, .amount = {{"", 1}}});
  bench.send("lend", Time(2s), LoanRequest{.loan = 12, .amount = {{"", 1}}});
  bench.send("lend", Time(6s), LoanRequest{.loan = 11, .gives_back = true});
  bench.run();
  CHECK(bench.times_of("lend") == std::vector{Time(1s), Time(6s)});
  CHECK(bench.values_of<LoanGrant>("lend").at(1).loan == 12);
}

}  // namespace
}  // namespace aggsim
