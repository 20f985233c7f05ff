"""Runs a model's `command: ./x.py`, and says what the interpreter lacks: aggsim_script.py SCRIPT ARGUMENT...

After --several come several such commands for one process, each after the count of its words.

It stands outside the package, in syntax that any Python 3 reads, so that it works where the package cannot.
"""
import os
import runpy
import sys

DEBIAN_PYTHON = "/usr/bin/python3"


def remedy(module: str) -> str:
    is_protobuf = module in ("google", "google.protobuf")
    text = "Python {} at {} has no module {}. Install it with `{} -m pip install {}`".format(
        sys.version.split()[0], sys.executable, "google.protobuf" if is_protobuf else module, sys.executable,
        "protobuf" if is_protobuf else "PACKAGE")
    if module.endswith("_pb2"):
        return "There is no {}.py. Make it with `protoc --python_out=. {}.proto`.".format(
            module.replace(".", "/"), module[:-len("_pb2")].replace(".", "/"))
    text += ", or name another interpreter on the script's first line."
    if sys.executable != DEBIAN_PYTHON:
        text += " Debian's python3-* packages need #!" + DEBIAN_PYTHON
    return text


def report(error: BaseException, script: str) -> None:
    import traceback
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename != script:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if type(error).__name__ == "ModuleNotFoundError" and getattr(error, "name", None):
        print(remedy(getattr(error, "name")), file=sys.stderr)
    elif isinstance(error, (ImportError, SyntaxError)):
        print("The interpreter is Python {} at {}.".format(sys.version.split()[0], sys.executable),
              file=sys.stderr)


def unserved(names: "dict[str, object]") -> "list[str]":
    """The aggregates of a script that has come to its end, which one that calls serve never does."""
    base = getattr(sys.modules.get("aggsim"), "Aggregate", ())
    return [name for name, kind in names.items()
            if isinstance(kind, type) and issubclass(kind, base) and kind.__module__ == "__main__"]


def main() -> None:
    del sys.argv[0]
    script = sys.argv[0]
    try:
        if script == "--several":
            from aggsim._scripts import serve_scripts
            serve_scripts(sys.argv[1:])
        sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
        names = runpy.run_path(script, run_name="__main__")
    except Exception as error:
        report(error, script)
        sys.exit(1)
    kinds = ", ".join(unserved(names))
    if kinds:
        sys.exit("{} ended without serving; add the last line: serve({})".format(script, kinds))


if __name__ == "__main__":
    main()
