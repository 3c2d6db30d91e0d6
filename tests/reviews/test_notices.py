from peerlode_core.stubs.search.v1.reviews_pb2 import Result
from peerlode_search.reviewing.notices import notices_of


def test_a_manuscript_whose_best_reviewer_is_weak_is_named():
    scores = {"good": [0.6, 0.5], "mixed": [0.6, 0.1], "poor": [0.1, 0.1], "fine": [0.5, 0.5]}
    items = [{"id": name, "matches": [{"score": score} for score in row]} for name, row in scores.items()]
    assert list(notices_of(Result(task="assignments", items=items), [])) == ["Only weak matches are assigned to: poor."]
