import numpy as np
import pytest

from peerlode_disambiguator.identity import hmrf, relations
from peerlode_disambiguator.identity.mentions import Mention, Paper
from peerlode_disambiguator.identity.names import parse


def planted(people=3, papers=8):
    random, truth = np.random.default_rng(0), np.repeat(np.arange(people), papers)
    vectors = random.poisson(np.where(np.arange(people * 10) // 10 == truth[:, None], 1.0, 0.03)).astype(float)
    related = np.triu((truth[:, None] == truth) & (random.random((len(truth),) * 2) < 0.2), 1)
    return hmrf.Field(vectors, 0.7 * (related | related.T), related | related.T), truth


@pytest.mark.parametrize("k", [3, None])
def test_planted_people_are_found_with_k_given_or_estimated(k):
    field, truth = planted()
    labels = hmrf.cluster(field, k)
    assert ((labels[:, None] == labels) == (truth[:, None] == truth)).all()


def test_the_metrics_gradient_is_the_objectives():
    field, truth = planted()
    random = np.random.default_rng(1)
    labels, metric, centres = random.permutation(truth), random.uniform(0.5, 2, 30), random.random((3, 30))

    def value(shift):
        return hmrf.objective(field, labels, metric + shift, centres)

    numeric = [(value(step) - value(-step)) / 2e-6 for step in np.eye(30) * 1e-6]
    assert hmrf.gradient(field, labels, metric, centres) == pytest.approx(numeric, abs=1e-5)


def test_each_relation_has_the_papers_weight():
    others = {0: "Ann Abel", 1: "Ann Abel", 2: "Bo Berg", 3: "Cy Cole", 4: "Di Dahl", 5: "Ed Eng", 6: "Flo Fry"}
    name = parse("Wei Lin")
    chain = [(10, "Ann Abel"), (10, "Bo Berg"), (11, "Bo Berg"), (11, "Cy Cole")]
    graph = relations.CoauthorGraph([(p, parse(n)) for p, n in [*others.items(), *chain]] + [(p, name) for p in others])
    mentions = [Mention(p, Paper(p, 2020, 2, np.zeros(0, np.uint32), (0,) if p == 5 else ()), name) for p in others]
    attributes = {p: relations.Attributes("text", "V" if p in (0, 4) else "") for p in others}
    field = relations.field_of(mentions, attributes, graph, np.array([0, 1, 2, 3, 4, 5, 0]))
    assert field.weights[0] == pytest.approx([0, 0.7, 0.7**2, 0.7**3, 0.2, 0.3, 1.0])
