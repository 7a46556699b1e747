"""Runs a test module's function in a child process, without forking the threaded test runner."""

import multiprocessing
import os
import runpy

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["pytest", "support.cli", "support.play"])
create_pipe = _CONTEXT.Pipe


def _run(path, name, environment, arguments):

    os.environ.clear()
    os.environ.update(environment)
    runpy.run_path(path)[name](*arguments)


def start_process(function, *arguments):
    """`function` is defined at module level. The exit code is 0 if it raises nothing."""

    target = (function.__code__.co_filename, function.__name__, dict(os.environ), arguments)
    process = _CONTEXT.Process(target=_run, args=target, daemon=True)
    process.start()
    return process


def wait_for_exit(process):
    process.join()
    exit_code = process.exitcode
    process.close()
    return exit_code
