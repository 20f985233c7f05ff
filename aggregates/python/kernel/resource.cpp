// The classes Resource and Claim.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/wait.hpp"

namespace aggsim::python {
namespace {

struct Claim : Object {
  aggsim_id resource = 0;
  std::int64_t amount = 0;
  aggsim_wait how{};
  aggsim_id held = 0;
};

constexpr WaitKind claiming{"seize",
                            [](Wait& wait) {
                              const Claim& claim = wait.subject.as<Claim>();
                              if (claim.held != 0)
                                raise(error_class,
                                      "this claim is already held; call seize again for further units");
                              wait.number = present(aggsim_seize(claim.resource, claim.amount, &wait.how));
                            },
                            [](Wait& wait) {
                              wait.subject.as<Claim>().held = wait.number;
                              return share(wait.subject.get());
                            }};

Ref await_claim(Claim& claim) { return make_wait(claiming, claim.how, claim.self()); }

void release_claim(Claim& claim) {
  if (claim.held == 0)
    raise(error_class, "this claim holds nothing: it has not been awaited, or is already released");
  checked(aggsim_release(std::exchange(claim.held, 0)));
}

// A process is closed only when the kernel has already dropped its claims.
bool is_closing(PyObject* exception_class) { return exception_class == PyExc_GeneratorExit; }

Ref exit_claim(Claim& claim, PyObject* exception_class, PyObject*, PyObject*) {
  if (claim.held != 0 && !is_closing(exception_class)) release_claim(claim);
  return no_wait();
}

Ref seize_units(Member& resource, std::optional<int> amount, PyObject* timeout, PyObject* priority) {
  Ref made = make<Claim>();
  auto& claim = made.as<Claim>();
  claim.resource = resource.id();
  claim.amount = amount.value_or(1);
  claim.how = options_of(resource.home(), timeout, priority);
  return made;
}

constexpr WaitKind entering{
    "__aenter__",
    [](Wait& wait) { wait.number = present(aggsim_seize(wait.subject.as<Member>().id(), 1, nullptr)); },
    [](Wait& wait) {
      Task::running->claims.push_back(wait.number);
      return Ref();
    }};

Ref enter_resource(Member& resource) { return make_wait(entering, {}, resource.self()); }

Ref exit_resource(Member&, PyObject* exception_class, PyObject*, PyObject*) {
  if (is_closing(exception_class)) return no_wait();
  Task* task = Task::running;
  if (task == nullptr || task->claims.empty())
    raise(error_class, "only the process that entered `async with resource` can leave it");
  const aggsim_id claim = task->claims.back();
  task->claims.pop_back();
  checked(aggsim_release(claim));
  return no_wait();
}

aggsim_id declare_resource(Member& resource, Text name, double capacity) {
  return present(aggsim_resource(resource.home().id, name, capacity));
}

std::int64_t busy_units(Member& resource) {
  return static_cast<std::int64_t>(checked(aggsim_value(resource.id())));
}

std::int64_t waiting_requests(Member& resource) { return checked(aggsim_waiting(resource.id())); }

}  // namespace

void add_resource(Module& module) {
  Class<Claim>("aggsim.resources.Claim",
               "Units of a resource. Await it, or enter it with `async with`, to get them.\n\n"
               "They go back at `release`, at the end of the block, or else when the process ends.")
      .method<&await_claim>("__aenter__()")
      .method<&exit_claim>("__aexit__(kind, exception, traceback)")
      .method<&release_claim>("release()")
      .slot<&await_claim>(Py_am_await)
      .sealed()
      .add_to(module);
  ClassBuilder("aggsim._kernel.Resource", "", class_of<Member>)
      .method<&declare_resource>("_declare_resource(name, capacity)")
      .method<&seize_units>("seize(amount=1, *, timeout=None, priority=0)")
      .method<&enter_resource>("__aenter__()")
      .method<&exit_resource>("__aexit__(kind, exception, traceback)")
      .property<&busy_units>("busy")
      .property<&waiting_requests>("waiting")
      .add_to(module);
}

}  // namespace aggsim::python
