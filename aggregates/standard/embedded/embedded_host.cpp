// The standard types, for a program that drives a model and wants them in its own process.
#include "proto/wire/embedded_host.hpp"

#include "aggregates/library/types.hpp"
#include "aggregates/sdk/host/responder.hpp"
#include "aggregates/solver/solver_type.hpp"

namespace aggsim {
namespace {

// Not `fmu`: an FMU is foreign code, which may crash or change what the whole process shares.
std::vector<AggregateType> embedded_types() {
  std::vector<AggregateType> types = library::standard_types();
  types.push_back(solver::solver_type());
  return types;
}

class StandardHost : public wire::EmbeddedHost {
 public:
  void introduce(v1::Hello& hello) const override { responder.introduce(hello); }

  bool answer(v1::Envelope& request, v1::Envelope& reply) override {
    responder.answer(request);
    if (!responder.has_reply()) return false;
    reply.Swap(&responder.reply());
    if (!responder.rest_of_reply().empty()) reply.MergeFromString(std::string(responder.rest_of_reply()));
    return true;
  }

 private:
  std::vector<AggregateType> types = embedded_types();
  std::vector<TypeSet> no_sets;
  host::Responder responder{types, no_sets};
};

}  // namespace
}  // namespace aggsim

extern "C" [[gnu::visibility("default")]] aggsim::wire::EmbeddedHost* aggsim_new_embedded_host() {
  return new aggsim::StandardHost;
}
