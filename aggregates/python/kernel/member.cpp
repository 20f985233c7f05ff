#include "aggregates/python/kernel/member.hpp"

#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

aggsim_id member_id(Member& member) { return member.id(); }
void set_member_id(Member& member, aggsim_id id) { member.handle = id; }
Ref member_home(Member& member) { return share(member.home().self()); }
void set_member_home(Member& member, Home& home) { member.its_home = share(home.self()); }
Ref attribute_of(const Member& member) { return member.attribute ? share(member.attribute.get()) : none(); }
void set_attribute_of(Member& member, PyObject* name) { member.attribute = share(name); }
bool is_attached(const Member& member) { return member.handle != 0; }

}  // namespace

void Member::unattached() {
  const Ref kind = own(PyObject_GetAttrString(reinterpret_cast<PyObject*>(Py_TYPE(self())), "__name__"));
  raise(error_class,
        "this %U is not yet part of an aggregate; declare it in the class or pass it to self.add, and let "
        "serve or a Bench make the aggregate",
        kind.get());
}

Ref copy_in(PyObject* aggregate, PyObject* pattern) {
  static PyObject* const dict = interned("__dict__");
  return own(PyObject_GetItem(own(PyObject_GetAttr(aggregate, dict)).get(),
                              attribute_of(cast<Member>(pattern)).get()));
}

void add_member(Module& module) {
  Class<Member>("aggsim._kernel.Member", "")
      .property<&member_id, &set_member_id>("_id")
      .property<&member_home, &set_member_home>("_home")
      .property<&attribute_of, &set_attribute_of>("_attribute")
      .property<&is_attached>("is_attached")
      .add_to(module);
}

}  // namespace aggsim::python
