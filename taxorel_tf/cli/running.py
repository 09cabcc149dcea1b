"""What every entry point does round its `main`: logging, errors and exit status."""

import gc
import io
import logging
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from absl import app, flags
from absl import logging as absl_logging
from absl.flags import argparse_flags

from taxorel_tf.errors import TaxorelError
from taxorel_tf.extras import needs_extra

_BAD_INPUT, _FAULT, _INTERRUPTED, _PIPE_CLOSED = 2, 70, 130, 141
# How ONNX Runtime, TensorFlow, the loader of libraries and threads say it without a MemoryError.
_OUT_OF_MEMORY = re.compile(
    r"bad_alloc|failed to allocate|cannot allocate memory|out of memory|\bOOM\b"
    r"|failed to map segment|can't start new thread|pthread_create failed",
    re.IGNORECASE,
)

_OBJECTS_PER_COLLECTION = 100_000


class Parser(argparse_flags.ArgumentParser):
    """absl's argparse front end, with usage errors of one line."""

    def __init__(self, **options: object) -> None:
        super().__init__(**{"allow_abbrev": False, "inherited_absl_flags": None, **options})

    def error(self, message: str) -> NoReturn:
        raise TaxorelError(f"{message} (see {self.prog} --help)")


@contextmanager
def _holding_summaries(handler: logging.Handler) -> Iterator[None]:
    """Keep how the files were read until the next message, so that a bad one gets one line."""
    held: list[logging.LogRecord] = []

    def release() -> None:
        while held:
            handler.emit(held.pop(0))

    def passes(record: logging.LogRecord) -> bool:
        if record.name == "taxorel_tf.formats.taxonomy":
            held.append(record)
            return False
        release()
        return True

    handler.addFilter(passes)
    try:
        yield
        release()
    finally:
        handler.removeFilter(passes)


def run_main(main: Callable[..., int | None], parser: Parser) -> None:
    """Call `main` with the parsed flags, and exit with its status."""

    def parse(argv: list[str]) -> object:
        flags.FLAGS.mark_as_parsed()
        return parser.parse_args(argv[1:])

    def start(arguments: object) -> int | None:
        absl_logging.get_absl_handler().setFormatter(logging.Formatter("%(message)s"))
        absl_logging.set_verbosity(absl_logging.WARNING)
        logging.getLogger("taxorel_tf").setLevel(logging.INFO)
        logging.getLogger("gensim").setLevel(logging.ERROR)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # results are tables, whatever the locale
        with needs_extra(), _holding_summaries(absl_logging.get_absl_handler()):
            status = main(arguments)
        sys.stdout.flush()
        return status

    # By default, a quarter of a short job goes into searching its own records for garbage.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        app.run(start, flags_parser=parse)
    except TaxorelError as error:
        print(f"{parser.prog}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(_BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # Python flushes standard output again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except OSError as error:  # such as a full disk behind standard output
        print(f"{parser.prog}: {error}", file=sys.stderr)
        os._exit(_BAD_INPUT)  # without the flush that would fail again
    except Exception as error:
        if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
            traceback.clear_frames(error.__traceback__)  # frees what the work held
            problem = "out of memory; give it more, or a smaller input"
        elif str(error).startswith("Symlink loop"):  # pathlib's, before Python 3.13
            problem = str(error)
        else:
            traceback.print_exc()
            sys.exit(_FAULT)  # status 1 means findings, and nothing else
        print(f"{parser.prog}: {problem}", file=sys.stderr)
        sys.exit(_BAD_INPUT)
