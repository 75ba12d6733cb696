import pytest

from demo_texts import generate_filler_text
from file_builders import build_zip

ESSAY = generate_filler_text(1, 100)


def list_coverages(response):
    return [(result["author"], result["coverage"]) for result in response.json()["documents"]]


def test_uploaded_export_is_grouped_by_author(server):
    files = {f"Ali_1_assignsubmission_file/{name}.txt": ESSAY for name in ("draft", "final")}
    files["Sara_2_assignsubmission_file/final.txt"] = generate_filler_text(2, 100)
    fields = [("suspects", ("class.zip", build_zip(files)))]
    response = server.send_request("api/check/files", fields=fields)
    assert list_coverages(response) == [("Ali", 0), ("Ali", 0), ("Sara", 0)]
    response = server.send_request("api/check/files", fields=[*fields, ("group_by", "none")])
    assert list_coverages(response) == [(None, 1), (None, 1), (None, 0)]


def test_pattern_and_filters_are_applied(server):
    suspects = [{"name": name, "text": ESSAY} for name in ("s1_a", "s2_a")]
    options = {"group_by": r"s\d", "kinds": ["edited"], "min_score": 0.8}
    response = server.send_request("api/check", {"suspects": suspects} | options)
    assert list_coverages(response) == [("s1", 0), ("s2", 0)]
    assert response.json()["signature"].endswith(r"|group-by:s\d|kinds:edited|min-score:0.8")


@pytest.mark.parametrize("options", [{"group_by": "("}, {"kinds": ["copy"]}, {"min_score": 2}])
def test_invalid_option_is_rejected(server, options):
    response = server.send_request("api/check", {"suspects": [ESSAY]} | options)
    assert response.status == 422
    assert next(iter(options)) in response.json()["detail"]
