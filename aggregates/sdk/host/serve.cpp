// The life of a host: joins its responder to the wire.
#include <fmt/format.h>

#include <aggsim/serve.hpp>
#include <aggsim/text.hpp>
#include <cstdio>

#include "aggregates/sdk/host/connection.hpp"
#include "aggregates/sdk/host/responder.hpp"

namespace aggsim {
namespace {

// Gives the exit status. Throws if the coordinator cannot be told what went wrong.
int run_host(const host::ConnectionInfo& info, const std::vector<AggregateType>& types,
             const std::vector<TypeSet>& sets) {
  host::Connection connection(info);
  host::Responder responder(types, sets);
  v1::Envelope message;
  v1::Hello& hello = *message.mutable_hello();
  hello.set_host(as_utf8(info.host));
  hello.set_token(as_utf8(info.token));
  responder.introduce(hello);
  hello.add_capabilities(v1::SHARED_MEMORY);
  hello.set_has_segment(connection.has_segment());
  connection.send(message);
  for (Advance window;;) {
    if (!connection.receive(message, window)) {
      if (message.has_goodbye()) return 0;
      if (message.has_failure()) throw Error(message.failure().what());
      responder.answer(message);
    } else if (const Report* report = responder.answer(window)) {
      connection.send(*report);
      continue;
    }
    if (responder.has_reply()) connection.send(responder.reply(), responder.rest_of_reply());
    if (responder.reply().has_failure()) return 1;
  }
}

}  // namespace

int serve(int argc, char** argv, const std::vector<AggregateType>& types) {
  return serve(argc, argv, types, {});
}

int serve(int argc, char** argv, const std::vector<AggregateType>& types, const std::vector<TypeSet>& sets) {
  const std::string program = argc > 0 ? argv[0] : "this program";
  try {
    const host::ConnectionInfo info = host::find_connection_info(argc, argv);
    if (!info.address.empty()) {
      // Its output goes to a pipe, where whole lines should appear as they are printed.
      std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
      return run_host(info, types, sets);
    }
    fmt::print(stderr,
               "{0} serves aggregates to a run of aggsim, which starts it.\n"
               "Name it in a model as `command`, or see what it offers with: aggsim describe -- {0}\n",
               program);
    return 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", program, error.what());
    return 1;
  }
}

}  // namespace aggsim
