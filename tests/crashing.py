"""Runs a command again and again, each time with a fault at a later point of its work.

A point is a statement or commit sent to the database, or a call that changes the file system. Each try is a fork of
this process, which has imported everything, so hundreds take seconds.

Arguments: FAULT (kill, interrupt, full or disconnect) and the command. For each line "N" on standard input it tries
once with the fault at point N, and prints the exit status and the number of points passed.
"""

import errno
import os
import signal
import sys
import traceback

import psycopg
from sqlalchemy import Engine, event

import udict
from udict.cli import main

FILE_EVENTS = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.utime", "shutil.rmtree"}


def attempt(fault, at, command, report):
    passed = 0

    def point(connection=None, *_):
        nonlocal passed
        if fault == ("full" if connection else "disconnect"):
            return
        passed += 1
        os.write(report, b".")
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


if __name__ == "__main__":
    for name in udict.__all__:
        getattr(udict, name)
    for line in sys.stdin:
        counter, report = os.pipe()
        if not (child := os.fork()):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            try:
                attempt(sys.argv[1], int(line), sys.argv[2:], report)
            except SystemExit as end:
                os._exit(end.code)
            except BaseException:
                traceback.print_exc()
                os._exit(99)
        os.close(report)
        with os.fdopen(counter, "rb") as marks:
            points = len(marks.read())
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), points, flush=True)
