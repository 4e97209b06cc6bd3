"""The `morrow` program. A hook is told apart here, before the command line's libraries load."""

import atexit
import gc
import io
import os
import sys

from morrow import search_path


def main() -> None:
    # Only what Python has built in is imported before this.
    search_path.drop_foreign_folders()
    from morrow import timing
    from morrow.config.environment import timing_is_wanted
    from morrow.model.hosts import HOSTS

    _use_utf8()
    # Starting a pool of threads costs a short process more than its few small products gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects come from imports and live to the end, so looking for garbage often finds none.
    gc.set_threshold(50_000)
    timing.enabled = timing_is_wanted()
    words = sys.argv[1:]
    home, command = (words[1], words[2:]) if len(words) > 1 and words[0] == "--home" else (None, words)
    is_hook = len(command) == 2 and command[0] == "hook" and command[1] in HOSTS
    with timing.phase("total"):
        if is_hook:
            gc.disable()
            with timing.phase("load"):
                from morrow.hosts.hook import run_hook
            run_hook(command[1], home)
        else:
            with timing.phase("load"):
                from morrow.cli.main import cli
            # The last collection, at exit, would only free what the system is about to.
            atexit.register(gc.freeze)
            cli(prog_name="morrow")
    if is_hook:
        # The host waits for the process to end, and all is flushed and closed by now.
        os._exit(0)


def _use_utf8() -> None:
    """Arguments, file names and streams are UTF-8 whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        from morrow.processes import morrow_command

        python, *words = morrow_command()
        os.execv(python, [python, "-X", "utf8", *words, *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


if __name__ == "__main__":
    main()
