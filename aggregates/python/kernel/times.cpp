#include "aggregates/python/kernel/times.hpp"

#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;
constexpr std::int64_t longest_seconds = 1'000'000'000'000'000'000;

Ref sum_of(const Ref& a, const Ref& b) { return own(PyNumber_Add(a.get(), b.get())); }
Ref product_of(const Ref& a, const Ref& b) { return own(PyNumber_Multiply(a.get(), b.get())); }
Ref item_of(const Ref& tuple, Py_ssize_t index) { return own(PySequence_GetItem(tuple.get(), index)); }
bool compares(const Ref& a, int relation, const Ref& b) {
  return succeeded(PyObject_RichCompareBool(a.get(), b.get(), relation)) != 0;
}

// A number as the ratio of two ints, so that a duration is rounded only once.
struct Ratio {
  static Ratio of(PyObject* number) {
    if (PyIndex_Check(number) != 0) return {own(PyNumber_Index(number)), own(PyLong_FromLong(1))};
    static PyObject* const as_ratio = interned("as_integer_ratio");
    // Fraction reads a text too, and refuses all that is no number.
    const Ref exact = PyObject_HasAttr(number, as_ratio) != 0
                          ? share(number)
                          : call(import_from("fractions", "Fraction").get(), number);
    const Ref pair = call_method(exact.get(), as_ratio);
    return {item_of(pair, 0), item_of(pair, 1)};
  }

  // To the nearest int. A tie goes to the even one, as with `round`.
  Ref rounded() const {
    const Ref parts =
        own(PyNumber_Divmod(sum_of(sum_of(above, above), below).get(), sum_of(below, below).get()));
    Ref half_up = item_of(parts, 0);
    if (from_python<bool>(item_of(parts, 1).get())) return half_up;
    return own(PyNumber_And(half_up.get(), own(PyLong_FromLong(-2)).get()));
  }

  Ref above;
  Ref below;
};

template <class T>
Ref with_ns(Ref ns) {
  Ref made = make<T>();
  made.as<T>().ns = std::move(ns);
  return made;
}

Ref ns_of(aggsim_time time) {
  checked(time);
  std::int64_t ns = 0;
  if (!__builtin_mul_overflow(time.seconds, ns_per_second, &ns) &&
      !__builtin_add_overflow(ns, time.nanos, &ns))
    return to_python(ns);
  return sum_of(product_of(to_python(time.seconds), to_python(ns_per_second)),
                to_python(std::int64_t{time.nanos}));
}

aggsim_time split_ns(const Ref& ns) {
  int overflow = 0;
  const std::int64_t narrow = PyLong_AsLongLongAndOverflow(ns.get(), &overflow);
  if (overflow == 0 && narrow >= 0)
    return {narrow / ns_per_second, static_cast<std::int32_t>(narrow % ns_per_second)};
  const Ref longest = product_of(to_python(longest_seconds), to_python(ns_per_second));
  if (compares(own(PyNumber_Absolute(ns.get())), Py_GT, longest))
    raise(PyExc_ValueError, "a duration cannot pass 1e18 s, the end of model time");
  const Ref parts = own(PyNumber_Divmod(ns.get(), to_python(ns_per_second).get()));
  return {from_python<std::int64_t>(item_of(parts, 0).get()), small_of(item_of(parts, 1).get())};
}

void make_of_parts(DurationValue& duration, PyObject* days, PyObject* hours, PyObject* minutes,
                   PyObject* seconds, PyObject* milliseconds, PyObject* ns) {
  const std::array<std::pair<PyObject*, std::int64_t>, 6> parts{{{days, 86'400 * ns_per_second},
                                                                 {hours, 3600 * ns_per_second},
                                                                 {minutes, 60 * ns_per_second},
                                                                 {seconds, ns_per_second},
                                                                 {milliseconds, ns_per_second / 1000},
                                                                 {ns, 1}}};
  Ratio total{own(PyLong_FromLong(0)), own(PyLong_FromLong(1))};
  for (const auto& [count, each] : parts) {
    if (!is_given(count)) continue;
    const Ratio part = Ratio::of(count);
    const Ref added = product_of(product_of(part.above, to_python(each)), total.below);
    total = {sum_of(product_of(total.above, part.below), added), product_of(total.below, part.below)};
  }
  duration.ns = total.rounded();
}

Ref get_ns(const NanosecondCount& count) { return share(count.ns.get()); }
void set_ns(NanosecondCount& count, PyObject* ns) { count.ns = own(PyNumber_Index(ns)); }

void make_since_start(TimeValue& time, PyObject* since_start) {
  static PyObject* const ns = interned("ns");
  if (since_start != nullptr) set_ns(time, own(PyObject_GetAttr(since_start, ns)).get());
}

Ref seconds_of(const NanosecondCount& count) {
  return own(PyNumber_TrueDivide(count.ns.get(), to_python(ns_per_second).get()));
}

Ref show_seconds(const NanosecondCount& count) {
  return own(PyUnicode_Format(to_python("%.15g s").get(), seconds_of(count).get()));
}
Ref show_duration(const NanosecondCount& count) {
  return own(PyUnicode_FromFormat("Duration(seconds=%R)", seconds_of(count).get()));
}
Ref show_time(const NanosecondCount& count) {
  return own(PyUnicode_FromFormat("Time(%U)", show_duration(count).get()));
}

template <class T>
Ref reduce_count(T& count) {
  return own(Py_BuildValue("O()(O{sO})", Py_TYPE(count.self()), Py_None, "ns", count.ns.get()));
}

PyObject* ns_in(PyObject* count) { return cast<NanosecondCount>(count).ns.get(); }
Py_hash_t hash_count(PyObject* count) { return PyObject_Hash(ns_in(count)); }
int is_not_zero(PyObject* count) { return PyObject_IsTrue(ns_in(count)); }

template <class T>
PyObject* compare_counts(PyObject* a, PyObject* b, int relation) {
  if (!is<T>(b)) Py_RETURN_NOTIMPLEMENTED;
  return PyObject_RichCompare(ns_in(a), ns_in(b), relation);
}

// A sum or a difference.
template <class Left, binaryfunc operation, class Right, class Result>
PyObject* combine_counts(PyObject* a, PyObject* b) {
  if (!is<Left>(a) || !is<Right>(b)) Py_RETURN_NOTIMPLEMENTED;
  return guarded([&] { return with_ns<Result>(own(operation(ns_in(a), ns_in(b)))); });
}

PyObject* scaled(PyObject* duration, PyObject* number, bool divides) {
  return guarded([&] {
    Ratio factor = Ratio::of(number);
    if (divides) std::swap(factor.above, factor.below);
    factor.above = product_of(factor.above, share(ns_in(duration)));
    return with_ns<DurationValue>(factor.rounded());
  });
}

PyObject* multiply_duration(PyObject* a, PyObject* b) {
  return is<DurationValue>(a) ? scaled(a, b, false) : scaled(b, a, false);
}

PyObject* divide_duration(PyObject* a, PyObject* b) {
  if (!is<DurationValue>(a)) Py_RETURN_NOTIMPLEMENTED;
  return is<DurationValue>(b) ? PyNumber_TrueDivide(ns_in(a), ns_in(b)) : scaled(a, b, true);
}

PyObject* divide_time(PyObject* a, PyObject* b) {
  if (!is<TimeValue>(a) || !is<DurationValue>(b)) Py_RETURN_NOTIMPLEMENTED;
  return PyNumber_TrueDivide(ns_in(a), ns_in(b));
}

template <class T>
ClassBuilder& as_count(Class<T>&& builder) {
  return builder.template property<&get_ns, &set_ns>("ns")
      .template property<&seconds_of>("seconds")
      .template method<&reduce_count<T>>("__reduce__()")
      .template slot<&show_seconds>(Py_tp_str)
      .slot(Py_tp_hash, &hash_count)
      .slot(Py_tp_richcompare, &compare_counts<T>);
}

}  // namespace

Ref make_duration(aggsim_time length) { return with_ns<DurationValue>(ns_of(length)); }
Ref make_time(aggsim_time time) { return with_ns<TimeValue>(ns_of(time)); }

aggsim_time to_c(const NanosecondCount& count) { return split_ns(count.ns); }

aggsim_time duration_of(PyObject* length, aggsim_id aggregate) {
  if (is<DurationValue>(length)) return to_c(cast<DurationValue>(length));
  if (!PyFloat_CheckExact(length) && PyUnicode_Check(length))
    return checked(aggsim_parse_duration(aggregate, Text(length)));
  if (is_number(length)) return checked(aggsim_units(aggregate, real_of(length)));
  static PyObject* const timedelta = import_from("datetime", "timedelta").release();
  if (succeeded(PyObject_IsInstance(length, timedelta)) == 0) {
    raise(PyExc_TypeError, "a Duration, a number of clock units or a text such as '90 s' is needed, not %R",
          length);
  }
  const Ref microsecond = own(PyObject_GetAttrString(timedelta, "resolution"));
  return split_ns(
      product_of(own(PyNumber_FloorDivide(length, microsecond.get())), own(PyLong_FromLong(1000))));
}

aggsim_time time_of(PyObject* time, aggsim_id aggregate) {
  return is<TimeValue>(time) ? to_c(cast<TimeValue>(time)) : duration_of(time, aggregate);
}

void add_times(Module& module) {
  as_count(Class<DurationValue>(
               "aggsim.times.Duration",
               "A length of model time, rounded to the nearest nanosecond: `Duration(minutes=5)`."))
      .constructor<&make_of_parts>("Duration(*, days=0, hours=0, minutes=0, seconds=0, milliseconds=0, ns=0)")
      .slot<&show_duration>(Py_tp_repr)
      .slot(Py_nb_bool, &is_not_zero)
      .slot(Py_nb_add, &combine_counts<DurationValue, &PyNumber_Add, DurationValue, DurationValue>)
      .slot(Py_nb_subtract, &combine_counts<DurationValue, &PyNumber_Subtract, DurationValue, DurationValue>)
      .slot(Py_nb_multiply, &multiply_duration)
      .slot(Py_nb_true_divide, &divide_duration)
      .add_to(module);
  as_count(Class<TimeValue>("aggsim.times.Time",
                            "A point of model time: `Time(Duration(hours=2))`. `time / self.unit` is its "
                            "number of clock units."))
      .constructor<&make_since_start>("Time(since_start=...)")
      .slot<&show_time>(Py_tp_repr)
      .slot(Py_nb_add, &combine_counts<TimeValue, &PyNumber_Add, DurationValue, TimeValue>)
      .slot(Py_nb_subtract, &combine_counts<TimeValue, &PyNumber_Subtract, TimeValue, DurationValue>)
      .slot(Py_nb_true_divide, &divide_time)
      .add_to(module);
}

}  // namespace aggsim::python
