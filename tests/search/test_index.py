import shutil

import pytest

from peerlode_core.database import Database
from tests.search.index_contract import Contract


class TestTantivy(Contract):
    @pytest.fixture
    def database(self, tmp_path):
        return Database.at(tmp_path / "store.sqlite")

    @pytest.fixture
    def options(self):
        return {}

    @pytest.fixture
    def stored(self, tmp_path):
        return lambda: set(tmp_path.glob("index*"))

    @pytest.fixture
    def lose(self, stored):
        return lambda: list(map(shutil.rmtree, stored()))
