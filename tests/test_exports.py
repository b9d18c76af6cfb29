import shutil
import subprocess

import numpy as np
import pytest
import sympy as sp
from tex import compile_tex, needs_tex

import psafa_symbolic as ps
from psafa_symbolic import D, d, theta

C = (sp.Rational(1, 5), sp.Rational(3, 5))
P = ps.pessimistic()


def test_scipy():
    assert np.allclose(P.to_scipy(C, 4).toarray(), np.array(P.transition_matrix(C, 4), float), rtol=1e-15)


def test_sympys_own_markov_chain_agrees():
    assert P.to_sympy(C, 2).stationary_distribution() == P.stationary(C, 2)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_the_diagram():
    source = P.to_dot((sp.Symbol('a"b\\'), 0.6), 3)
    drawn = subprocess.run(
        ["dot", "-Tplain"], input=source, text=True, capture_output=True, check=True
    ).stdout
    assert drawn.count("\nedge ") == len(P.transition_matrix(C, 3).todok())


@pytest.mark.parametrize("automaton", [P, ps.krinsky(), ps.star(), ps.pure_chance()], ids=lambda a: a.name)
@pytest.mark.parametrize(
    "c", [C, ps.switching(("1/3", "0.123456789012345"), 0.1)], ids=["stationary", "switching"]
)
def test_storm_agrees_exactly(automaton, c, tmp_path):
    stormpy = pytest.importorskip("stormpy")
    (tmp_path / "chain.pm").write_text(automaton.to_prism(c, 4))
    program = stormpy.parse_prism_program(str(tmp_path / "chain.pm"))
    questions = stormpy.parse_properties('R{"penalty"}=? [S]; R{"action1"}=? [S]', program)
    model = stormpy.build_model[stormpy.Rational](program, questions)
    answers = [
        sp.Rational(str(stormpy.model_checking(model, q).get_value(model.initial_states[0])))
        for q in questions
    ]
    assert answers == [automaton.expected_penalty(c, 4), automaton.action_probabilities(c, 4)[0]]


def test_storm_reads_symbols_as_parameters(tmp_path):
    stormpy = pytest.importorskip("stormpy")
    (tmp_path / "chain.pm").write_text(
        ps.pessimistic(theta[d]).to_prism((sp.Symbol("init"), sp.Symbol("a b;")), 2)
    )
    program = stormpy.parse_prism_program(str(tmp_path / "chain.pm"))
    assert sorted(constant.name for constant in program.constants) == ["a_b", "theta_2", "x_init"]


@pytest.mark.parametrize("automaton", [P, ps.pure_chance()], ids=lambda a: a.name)
def test_storm_tells_every_symbol_apart(automaton, tmp_path):
    stormpy = pytest.importorskip("stormpy")
    names = {
        "α": "x_alpha",
        "alpha": "alpha",
        "λ": "lambda",
        "c₁": "c1",
        "c₂": "c2",
        "ctmdp": "x_ctmdp",
        "中": "u4e2d",
    }
    source = automaton.to_prism(list(map(sp.Symbol, names)), 2)
    values = {name: sp.Rational(k, 10) for k, name in enumerate(names.values(), 1)}
    for name, value in values.items():
        source = source.replace(f"const double {name};", f"const double {name} = {float(value)};")
    (tmp_path / "chain.pm").write_text(source, encoding="ascii")
    program = stormpy.parse_prism_program(str(tmp_path / "chain.pm"))
    (question,) = stormpy.parse_properties('R{"penalty"}=? [S]', program)
    model = stormpy.build_model[stormpy.Rational](program, [question])
    answer = stormpy.model_checking(model, question).get_value(model.initial_states[0])
    assert sp.Rational(str(answer)) == automaton.expected_penalty(list(values.values()), 2)


@needs_tex
@pytest.mark.parametrize("columns", [1, 2])
def test_every_kind_of_result_fits_the_page(columns, tmp_path):
    c, half, switching = ps.penalties(2), ps.pessimistic("1/(2d)"), ps.switching(C, 0.01)
    results = [
        P, P.transition_matrix(c, 10), P.balance_equations(c, 3), P.structure((1, 1), 3), P.diagram(c, 4),
        P.stationary(c, 3), P.stationary(c, D), P.omega(c, D), P.expected_penalty(c, 10), P.omega(C, 500),
        P.omega(C, 10**9, 120), P.minor(c[0]), half.sojourn(c[0], D), ps.pessimistic(theta[d]).omega(c, D),
        ps.pessimistic(theta[d]).omega(c, 12), P.expansion(C, 6), P.expansion(("1/3", "1/2"), 6),
        half.expansion(C, 3), P.regimes(2), P.optimality(C), ps.ambivalent("1/sqrt(d)").optimality(C),
        P.cross_check(C, 3), P.simulate(C, 3, 1000, rng=0), P.switch_times(C, 6), P.sensitivity(C, 4),
        P.learning_curve(C, 3), P.best_depth(switching), ps.compare(switching, automata=[P, ps.tsetlin()]),
        P.min_depth(C), ps.star().diagram(C, 2),
    ]  # fmt: skip
    whole = ps.latex(P.diagram(c, 2), columns=columns, document=True)
    body = "\n\n".join(ps.latex(result, columns=columns) for result in results)
    compile_tex(whole.replace(r"\end{document}", body + "\n" + r"\end{document}"), tmp_path)
