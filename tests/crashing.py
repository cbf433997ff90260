"""Runs a command again and again, each time with a fault at a later point of its work.

A point is a statement or commit sent to the database, or a call that changes the file system. Each try is a fork of
this process, which has imported everything, so hundreds take seconds.

Each line of standard input is [FAULT, POINT, COMMAND] as JSON, where FAULT is kill, interrupt, full or disconnect. It
answers with the exit status, and a letter for each point passed: r before a query, w before anything else.
"""

import errno
import gc
import json
import os
import pkgutil
import signal
import sys
import traceback
from importlib import import_module

import psycopg
import pyarrow as pa
from sqlalchemy import Engine, event

import udict
from udict.base import plugins
from udict.base.languages import major_names
from udict.cli import main

FILE_EVENTS = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.utime", "shutil.rmtree"}


def attempt(fault, at, command, report):
    passed = 0

    def point(connection=None, _cursor=None, statement="", *_):
        nonlocal passed
        if fault == ("full" if connection else "disconnect"):
            return
        passed += 1
        os.write(report, b"r" if statement.startswith("SELECT") else b"w")
        if passed != at:
            return
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "disconnect":
            own = connection.connection.dbapi_connection.info
            with psycopg.connect(own.dsn, password=own.password) as other:
                other.execute("SELECT pg_terminate_backend(%s, 5000)", [own.backend_pid])
            return
        raise KeyboardInterrupt if fault == "interrupt" else OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(name, arguments):
        if name in FILE_EVENTS or (name == "open" and set(str(arguments[1])) & set("wxa")):
            point()

    for name in ("before_cursor_execute", "commit"):
        event.listen(Engine, name, point)
    sys.addaudithook(audit)
    fsync = os.fsync
    os.fsync = lambda descriptor: (point(), fsync(descriptor))
    main(command)


def import_everything():
    """What a command loads when it needs it, and each fork would load again."""
    for module in pkgutil.walk_packages(udict.__path__, "udict."):
        if not module.name.endswith(("__main__", "report", "figures")) and ".testing" not in module.name:
            import_module(module.name)
    for name in ("sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql", "pyarrow.acero", "rich.progress"):
        import_module(name)
    for kind in ("reader", "method", "backend"):
        plugins.declared(kind)
    import_module("udict_numpy")
    major_names()
    pa.array([0])  # which looks for pandas
    gc.freeze()  # or a fork's collector would touch, and so copy, every page


if __name__ == "__main__":
    import_everything()
    for line in sys.stdin:
        counter, report = os.pipe()
        child = os.fork()
        if not child:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            try:
                attempt(*json.loads(line), report)
            except SystemExit as end:
                os._exit(end.code)
            except BaseException:
                traceback.print_exc()
                os._exit(99)
        os.close(report)
        with os.fdopen(counter) as marks:
            points = marks.read()
        print(json.dumps([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), points]), flush=True)
