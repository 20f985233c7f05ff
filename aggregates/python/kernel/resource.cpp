// The classes Resource and Claim.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/wait.hpp"

namespace aggsim::python {
namespace {

struct Claim : Object {
  auto references() { return std::array{&resource, &cause}; }

  Ref resource;
  Ref cause;  // Null unless it preempts.
  std::int64_t amount = 0;
  aggsim_wait how{};
  aggsim_id held = 0;
};

Claim& claim_to_fill(const Wait& wait) {
  auto& claim = wait.subject.as<Claim>();
  if (claim.held != 0) raise(error_class, "this claim is already held; call seize again for further units");
  return claim;
}

Ref fill_claim(Wait& wait) {
  wait.subject.as<Claim>().held = wait.number;
  return share(wait.subject.get());
}

constexpr WaitKind claiming{
    "seize",
    [](Wait& wait) {
      const Claim& claim = claim_to_fill(wait);
      wait.number = present(aggsim_seize(claim.resource.as<Member>().id(), claim.amount, &wait.how));
    },
    &fill_claim};

// The home remembers who preempts and why, under a number that the kernel passes to the victims. That is the
// wait's `item`.
void ask_to_preempt(Wait& wait) {
  const Claim& claim = claim_to_fill(wait);
  auto& resource = claim.resource.as<Member>();
  PyObject* task = Task::running != nullptr ? Task::running->self() : Py_None;
  wait.item =
      own(PyObject_CallMethod(resource.home().self(), "add_preemptor", "OO", task, claim.cause.get()));
  wait.number = present(
      aggsim_preempt(resource.id(), claim.amount, &wait.how, from_python<std::int64_t>(wait.item.get())));
}

void end_preempting(Wait& wait) {
  Home& home = wait.subject.as<Claim>().resource.as<Member>().home();
  own(PyObject_CallMethod(home.self(), "retire_preemptor", "O", wait.item.get()));
}

constexpr WaitKind preempting{"preempt", &ask_to_preempt,
                              [](Wait& wait) {
                                end_preempting(wait);
                                return fill_claim(wait);
                              },
                              &end_preempting};

Ref await_claim(Claim& claim) {
  return make_wait(claim.cause ? preempting : claiming, claim.how, claim.self());
}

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
  claim.resource = share(resource.self());
  claim.amount = amount.value_or(1);
  claim.how = options_of(resource.home(), timeout, priority);
  return made;
}

Ref preempt_units(Member& resource, std::optional<int> amount, PyObject* timeout, PyObject* priority,
                  PyObject* cause) {
  Ref claim = seize_units(resource, amount, timeout, priority);
  claim.as<Claim>().cause = cause != nullptr ? share(cause) : none();
  return claim;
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
      .method<&preempt_units>("preempt(amount=1, *, timeout=None, priority=0, cause=None)",
                              "Like `seize`, but it may take the units of claims that have a lower priority. "
                              "The waits of their processes raise Preempted, with this cause.")
      .method<&enter_resource>("__aenter__()")
      .method<&exit_resource>("__aexit__(kind, exception, traceback)")
      .property<&busy_units>("busy")
      .property<&waiting_requests>("waiting")
      .add_to(module);
}

}  // namespace aggsim::python
