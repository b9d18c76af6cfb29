"""Calls from several threads give what they give from one, and leave the process as it was."""

import inspect
import multiprocessing
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import mpmath
import pytest
import sympy as sp
from flint import ctx

import psafa_symbolic as ps
from psafa_symbolic import D
from psafa_symbolic.threads import Locked, locked

C = (0.2, 0.6)


def settings():
    return ctx.prec, mpmath.mp.prec, sys.getrecursionlimit(), sys.get_int_max_str_digits()


@pytest.fixture
def pool():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as threads:
        yield threads
    sys.setswitchinterval(interval)


def switching_penalty(digits):
    return ps.pessimistic().expected_penalty(ps.switching(C, 0.01), 30, digits)


def calls_for_digits():
    return [partial(switching_penalty, digits) for digits in (120, 5, 15)]


def calls_on_formulas():
    u, v = ps.penalties(2)
    omega = ps.pessimistic().omega((u, v), D)
    exact = omega.subs({u: sp.Rational(1, 5), v: sp.Rational(3, 5), D: 10**6})
    return [
        partial(sp.N, exact, 120),
        partial(omega.subs, {u: 0.2, v: 0.6, D: 200}),
        partial(sp.lambdify((u, v, D), omega.diff(v)), 0.2, 0.6, 10),
    ]


def calls_that_print():
    automaton = ps.ambivalent()
    formula = automaton.sojourn("c", 4)
    return [partial(ps.latex, formula), partial(str, formula), automaton._repr_latex_, automaton.__repr__]


def calls_that_check():
    return [lambda digits=digits: ps.tsetlin().cross_check(C, 3, digits).digits for digits in (60, 5)]


@pytest.mark.parametrize("make", [calls_for_digits, calls_on_formulas, calls_that_print, calls_that_check])
def test_a_pool_agrees_with_one_thread(make, pool):
    calls, before = make(), settings()
    alone = [call() for call in calls]
    assert list(pool.map(lambda call: call(), calls * 6)) == alone * 6
    assert settings() == before


def test_decisions_about_symbols_in_a_pool(pool):
    thresholds = list(pool.map(lambda name: ps.star(name, "t").threshold(), "abef"))
    assert thresholds == [ps.star(name, "t").threshold() for name in "abef"]


def test_digits_ignore_a_thread_that_sets_mpmaths_precision(pool):
    calls, done = calls_for_digits() + calls_on_formulas() + calls_that_check(), threading.Event()
    alone = [call() for call in calls]

    def meddle():
        while not done.wait(1e-4):
            mpmath.mp.prec = 8

    with mpmath.workprec(53):
        meddler = pool.submit(meddle)
        try:
            beside = [call() for call in calls * 3]
        finally:
            done.set()
            meddler.result()
    assert beside == alone * 3


class Result(Locked):
    def method(self):
        return 1

    @property
    def field(self):
        return 1

    @cached_property
    def cached(self):
        return 1

    @classmethod
    def maker(cls):
        return 1


def test_every_kind_of_member_waits_its_turn(pool):
    calls = [Result().method, lambda: Result().field, lambda: Result().cached, Result.maker, ps.tsetlin]

    @locked
    def started_meanwhile(call):
        waiting = pool.submit(call)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
        return waiting

    assert all(started_meanwhile(call).result() for call in calls)


def test_an_interrupted_call_lets_the_next_one_in(pool):
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        locked(interrupted)()
    assert pool.submit(ps.tsetlin).result(10) == ps.tsetlin()


@pytest.mark.skipif(os.name != "posix", reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_call_can_call():
    child = multiprocessing.get_context("fork").Process(target=ps.tsetlin)
    forker = threading.Thread(target=child.start)
    locked(lambda: (forker.start(), forker.join()))()
    child.join(10)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("call", [ps.switching, ps.plot.occupancy, ps.Automaton.omega])
def test_calls_keep_their_help_and_pickle(call):
    assert pickle.loads(pickle.dumps(call)) is call
    assert "c" in inspect.signature(call).parameters
    assert call.__doc__
