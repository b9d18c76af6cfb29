"""Timing one call."""

import resource
import sys
import time

from sympy.core.cache import clear_cache


def forget():
    """Empty every cache, so that the next call reads the rules and derives its formulas again."""
    clear_cache()
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("psafa_symbolic") else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def _processor_time():
    """Of this process and those that it has run, so that other work on the machine counts for little."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work, *inputs):
    start = _processor_time()
    result = work(*inputs)
    return _processor_time() - start, result


def duration(taken):
    return f"{taken * 1e3:.3g} ms" if taken < 0.9995 else f"{taken:.3g} s"


def first_call(work, *inputs):
    forget()
    return seconds(work, *inputs)[0]


def times(ratio):
    return f"{float(f'{ratio:.3g}'):g}x"
