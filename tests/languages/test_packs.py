import runpy
import sys

import pytest

import naql_en
import naql_fa
import naql_ml
import naql_ur
from naql import conformance
from naql.conformance import Conformance
from naql.errors import UsageError


class TestEnglish(Conformance):
    [pack] = naql_en.naql_languages()


class TestPersian(Conformance):
    [pack] = naql_fa.naql_languages()


class TestMalayalam(Conformance):
    [pack] = naql_ml.naql_languages()


class TestUrdu(Conformance):
    [pack] = naql_ur.naql_languages()


def test_conformance_import_without_pytest_names_test_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytest", None)
    with pytest.raises(UsageError, match="needs the test extra"):
        runpy.run_path(conformance.__file__)
