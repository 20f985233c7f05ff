"""Writes SSP systems. Each function gives the XML of the element of its name."""
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

NAMESPACES = {f"xmlns:{prefix}": f"http://ssp-standard.org/SSP1/SystemStructure{name}"
              for prefix, name in [("ssd", "Description"), ("ssc", "Common"), ("ssv", "ParameterValues"),
                                   ("ssm", "ParameterMapping")]}
BASE_UNITS = {"m": {"m": 1}, "mm": {"m": 1, "factor": 1e-3}, "span": {"m": 1, "factor": 0.25}, "s": {"s": 1},
              "K": {"K": 1}, "degF": {"K": 1, "factor": 5 / 9, "offset": 459.67 * 5 / 9}}
TYPES = {float: "Real", int: "Integer", bool: "Boolean", str: "String"}


def tag(element, *children, **attributes):
    """One line for each element. An attribute that is None is left out."""
    text = "".join(f" {key}={quoteattr(str(value))}"
                   for key, value in attributes.items() if value is not None)
    return f"<{element}{text}>\n{''.join(children)}</{element}>\n" if children else f"<{element}{text}/>\n"


def listed(element, children):
    return tag(element, *children) if children else ""


def units(prefix):
    return tag(f"{prefix}:Units", *(tag("ssc:Unit", tag("ssc:BaseUnit", **base), name=name)
                                    for name, base in BASE_UNITS.items()))


def connector(name, kind, unit=None):
    return tag("ssd:Connector", tag("ssc:Real", unit=unit), name=name, kind=kind)


def connection(start, end, *transformation, **attributes):
    """Each end is "element/connector", or the name of one of the system's own connectors."""
    for side, text in {"start": start, "end": end}.items():
        element, _, name = text.rpartition("/")
        attributes |= {f"{side}Element": element or None, f"{side}Connector": name}
    return tag("ssd:Connection", *transformation, **attributes)


def linear(factor=None, offset=None):
    return tag("ssc:LinearTransformation", factor=factor, offset=offset)


def parameter_set(values):
    """A value is one of Python's, a pair of a real and its unit, or bytes that are its XML."""
    def typed(value):
        if isinstance(value, bytes):
            return value.decode()
        value, unit = value if isinstance(value, tuple) else (value, None)
        return tag(f"ssv:{TYPES[type(value)]}", value=str(value).lower() if type(value) is bool else value,
                   unit=unit)
    parameters = (tag("ssv:Parameter", typed(value), name=name) for name, value in values.items())
    return tag("ssv:ParameterSet", tag("ssv:Parameters", *parameters), units("ssv"), version="2.0",
               name="set",
               **NAMESPACES)


def entry(source, target, *transformation, **attributes):
    return tag("ssm:MappingEntry", *transformation, source=source, target=target, **attributes)


def mapping(*entries):
    return tag("ssm:ParameterMapping", *entries, version="1.0", **NAMESPACES)


def binding(values=None, *entries, ssm=None, **attributes):
    inline = tag("ssd:ParameterValues", parameter_set(values)) if values else ""
    mapped = tag("ssd:ParameterMapping", *[mapping(*entries)] * bool(entries), source=ssm)
    return tag("ssd:ParameterBinding", inline, mapped * bool(entries or ssm), **attributes)


def component(name, source="resources/gain.fmu", connectors=(), bindings=(), **attributes):
    return tag("ssd:Component", listed("ssd:Connectors", connectors),
               listed("ssd:ParameterBindings", bindings),
               name=name, source=source, **attributes)


def system(name, elements=(), connections=(), connectors=(), bindings=(), **attributes):
    return tag("ssd:System", listed("ssd:Connectors", connectors), listed("ssd:ParameterBindings", bindings),
               listed("ssd:Elements", elements), listed("ssd:Connections", connections), name=name,
               **attributes)


def description(root, start=None, stop=1, version="2.0"):
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tag(
        "ssd:SystemStructureDescription", root, units("ssd"),
        tag("ssd:DefaultExperiment", startTime=start, stopTime=stop),
        version=version, name="plant", **NAMESPACES)


def write_archive(path, files):
    """`files` maps names to texts, or to the paths of files."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return path
