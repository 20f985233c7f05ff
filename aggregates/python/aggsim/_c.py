"""<aggsim/aggsim.h> for ctypes, and how errors cross it in each direction."""
from __future__ import annotations

import ctypes
import os
import threading
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint64
from ctypes import c_void_p, py_object
from typing import Any, Callable, NoReturn

from .errors import Error

PACKAGE = os.path.dirname(os.path.abspath(__file__))
# The package lies in lib/aggsim/python of a build tree or an installed one.
TREE = os.path.normpath(os.path.join(os.path.realpath(PACKAGE), "../../../.."))
LIBRARY = os.path.join(TREE, "lib", "libaggsim_c.so")

ON_SETUP, ON_START, ON_INPUTS, ON_END, ON_DESTROY = range(5)
MET, TIMED_OUT, INTERRUPTED, REFUSED = range(4)
DURATION, NUMBER, WHOLE, TRUTH, TEXT, PATH, PERIOD, SETTING = range(8)
OPTIONAL, OF_ENTITY = 16, 32
URGENT, FIRM = 1, 2

# The `data` of each callback is a Python object, which whoever passes it keeps alive.
Handler = ctypes.CFUNCTYPE(None, py_object)
Test = ctypes.CFUNCTYPE(c_int, py_object)
Step = ctypes.CFUNCTYPE(None, py_object, c_int)
Create = ctypes.CFUNCTYPE(None, c_int64, py_object)


class Time(Structure):
    _fields_ = [("seconds", c_int64), ("nanos", c_int32)]


class Period(Structure):
    _fields_ = [("whole", Time), ("fraction_of_ns", c_double)]


class Type(Structure):
    _fields_ = [("name", c_char_p), ("about", c_char_p), ("create", Create), ("data", py_object)]


class Attribute(Structure):
    _fields_ = [("name", c_char_p), ("text", c_char_p), ("number", c_double)]


class Port(Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("about", c_char_p), ("unit", c_char_p),
                ("descriptors", c_char_p), ("descriptors_size", c_size_t)]


class Setting(Structure):
    pass


Setting._fields_ = [("key", c_char_p), ("text", c_char_p), ("items", POINTER(Setting)), ("count", c_size_t),
                    ("is_map", c_int)]


class Amount(Structure):
    _fields_ = [("kind", c_char_p), ("count", c_int64)]


class Request(Structure):
    _fields_ = [("loan", c_uint64), ("gives_back", c_int), ("terms", c_int), ("entity", c_int64),
                ("amount", POINTER(Amount)), ("count", c_size_t)]


class Wait(Structure):
    _fields_ = [("priority", c_int), ("has_timeout", c_int), ("timeout", Time)]


class BenchOptions(Structure):
    _fields_ = [("unit", c_char_p), ("until", c_char_p), ("warmup", c_char_p), ("step", c_char_p),
                ("folder", c_char_p), ("seed", c_uint64)]


class Signal(Structure):
    _fields_ = [("time", Time), ("real", c_double), ("entity", c_int64), ("bytes", c_void_p),
                ("size", c_size_t)]


FIGURES = ("count", "mean", "stddev", "min", "max", "p50", "p95", "last")


class Figures(Structure):
    _fields_ = [(name, c_double) for name in FIGURES]


Id, Text, Data, How = c_int64, c_char_p, py_object, POINTER(Wait)
# The result, the arguments, and the functions that have them.
SIGNATURES: list[tuple[Any, list[Any], str]] = [
    (Text, [], "take_error"),
    (None, [Text], "fail"),
    (c_int, [Id], "free linked given cancel pending interrupt release bench_end"),
    (c_int, [Id, c_int, Handler, Data], "on"),
    (Text, [Id], "name param_text"),
    (c_int, [Id, Text], "warn erase_attribute more_ports refuse"),
    (Time, [Id], "now created due"),
    (Time, [Id, c_double], "units"),
    (Time, [Id, Text], "parse_duration"),
    (Period, [Id, Text], "parse_period"),
    (c_int, [Id, Time], "quiet_until after at add_duration"),
    (Id, [Id], "create_entity copy_entity read_entity"),
    (Id, [c_uint64, Time], "entity"),
    (c_int, [Id, POINTER(c_uint64)], "entity_id"),
    (c_int, [Id, Text, POINTER(Attribute)], "get_attribute"),
    (c_int, [Id, c_size_t, POINTER(Attribute)], "attribute_at"),
    (c_int, [Id, Text, c_double], "set_number"),
    (c_int, [Id, Text, Text], "set_text"),
    (c_int64, [Id], "batch_size waiting"),
    (Id, [Id, c_size_t], "batch_member"),
    (c_int, [Id, POINTER(Id), c_size_t], "set_batch"),
    (Id, [Id, POINTER(Port), Handler, Data], "input held"),
    (Id, [Id, POINTER(Port)], "output"),
    (c_int, [Id, c_double], "start_from send_real add set try_put try_take set_capacity"),
    (c_double, [Id], "read_real value capacity"),
    (c_void_p, [Id, POINTER(c_size_t)], "read_bytes"),
    (c_int, [Id, Id], "send_entity link unlink try_put_item"),
    (c_int, [Id, Text, c_size_t], "send_bytes"),
    (Id, [Id, Text, Text, Handler, Data], "borrower lender"),
    (c_uint64, [Id, Id, POINTER(Amount), c_size_t, c_int], "ask"),
    (c_uint64, [Id], "read_grant"),
    (c_int, [Id, c_uint64, POINTER(Amount), c_size_t], "give_back"),
    (c_int, [Id, POINTER(Request)], "read_request"),
    (c_int, [Id, c_uint64], "grant"),
    (Id, [Id, Text, c_int, Text, Text], "param"),
    (Time, [Id, Id], "param_duration"),
    (c_double, [Id, Id], "param_number"),
    (Period, [Id], "param_period"),
    (POINTER(Setting), [Id], "param_setting"),
    (Id, [Id, Text, c_int, Handler, Data], "event"),
    (c_int, [Id, Period, POINTER(Time)], "every"),
    (Id, [Id, Text, Test, Data], "condition"),
    (Id, [Id, Text, Text], "count tally level"),
    (Id, [Id, Text], "stream"),
    (c_double, [Id, Text, POINTER(c_double), c_size_t], "draw"),
    (c_int64, [Id, POINTER(c_double), c_size_t], "choose"),
    (Id, [Id, Step, Data], "start"),
    (c_int, [Time, c_int], "hold"),
    (c_int, [Test, Data, How], "until"),
    (c_int, [Id, How], "join take_item"),
    (Time, [], "time_left"),
    (Id, [Id, Text, c_double], "resource store"),
    (Id, [Id, c_int64, How], "seize"),
    (c_int, [Id, c_int64, How], "put_item"),
    (c_int, [POINTER(c_int64)], "taken_item"),
    (c_int, [Id, POINTER(c_int64)], "try_take_item"),
    (Id, [Id, Text, c_double, c_double], "container"),
    (c_int, [Id, c_double, How], "put take"),
    (Id, [POINTER(Type), POINTER(Setting), c_size_t, POINTER(BenchOptions)], "bench"),
    (c_int, [Id, Text, POINTER(Signal)], "bench_send"),
    (c_int, [Id, POINTER(Time)], "bench_run"),
    (c_int64, [Id, Text, POINTER(POINTER(Signal))], "bench_sent"),
    (c_int, [Id, Text, POINTER(Figures)], "bench_statistic"),
]


def _load() -> Any:
    # These calls are short, and letting go of the interpreter's lock for each would cost more than they do.
    try:
        library = ctypes.PyDLL(LIBRARY)
    except OSError as error:
        raise ImportError(f"aggsim cannot load its library ({error}); use the package that lies in "
                          "lib/aggsim/python of a built or installed aggsim") from None
    for result, arguments, names in SIGNATURES:
        for name in names.split():
            function = library["aggsim_" + name]
            function.restype, function.argtypes = result, arguments
            setattr(library, name, function)
    # This one waits for the coordinator, while the user's other threads should run.
    setattr(library, "serve", ctypes.CDLL(LIBRARY).aggsim_serve)
    library.serve.argtypes = [c_int, POINTER(Text), POINTER(Type), c_size_t]
    return library


lib = _load()
# The exception that a handler last let out, with the text by which C knows it.
_escaped = threading.local()


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a text is needed here, not {text!r}")
    if "\0" in text:
        raise ValueError(f"a text cannot hold a null character: {text!r}")
    return text.encode("utf-8", "surrogateescape")


def decode(text: bytes) -> str:
    return text.decode("utf-8", "surrogateescape")


def small(number: int) -> int:
    """ctypes would drop the high bits of a number that is too large, in silence."""
    if not isinstance(number, int) or not -2**31 <= number < 2**31:
        raise ValueError(f"a whole number between -2**31 and 2**31 is needed here, not {number!r}")
    return number


def take_error() -> tuple[str, BaseException | None]:
    """The text of the last call's error, and the exception of a handler that is behind it, if any."""
    text = decode(lib.take_error() or b"")
    told, exception = vars(_escaped).pop("failure", ("", None))
    return text, exception if told in text else None


def raise_error() -> NoReturn:
    text, exception = take_error()
    raise exception or Error(text)


def checked(result: int) -> int:
    if result < 0:
        raise_error()
    return result


def handle(result: int) -> int:
    return result or raise_error()


def number(result: float) -> float:
    """NaN is a failure only if there is an error, since a signal may be NaN."""
    if result != result and (text := lib.take_error()):
        raise Error(decode(text))
    return result


def describe(exception: BaseException) -> str:
    """Its traceback, without this package's frames."""
    import traceback
    whole = traceback.TracebackException.from_exception(exception)
    part: Any = whole
    while part is not None:
        part.stack[:] = [frame for frame in part.stack if os.path.dirname(frame.filename) != PACKAGE]
        part = part.__cause__ or part.__context__
    return "".join(whole.format()).rstrip()


def fail(exception: BaseException) -> None:
    """Makes it the error of the handler that is running. No exception can pass through C."""
    text = describe(exception).replace("\0", "\\0").encode("utf-8", "backslashreplace")
    _escaped.failure = decode(text), exception
    lib.fail(text)


def _call(action: Callable[[], object]) -> None:
    try:
        action()
    except BaseException as exception:
        fail(exception)


def _test(test: Callable[[], object]) -> bool:
    try:
        return bool(test())
    except BaseException as exception:
        fail(exception)
        return False


call_handler = Handler(_call)
call_test = Test(_test)
