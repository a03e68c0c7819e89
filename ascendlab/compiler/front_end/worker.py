"""The process that loads libclang, and answers `process.ask`."""

import importlib
import os
import pickle
import select
import signal
import sys

_IDLE_SECONDS = 600  # It holds some 100 MB, and a shared server has many open notebooks.


def serve(seconds: int) -> None:
    os.environ["LIBCLANG_DISABLE_CRASH_RECOVERY"] = "1"
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    while select.select([sys.stdin], [], [], _IDLE_SECONDS)[0]:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        signal.alarm(seconds)
        try:
            module, name = function.split(".")
            answer = getattr(importlib.import_module(f"{__package__}.{module}"), name)(*arguments), ""
        except Exception as error:
            answer = None, f"{type(error).__name__}: {error}"
        signal.alarm(0)
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
