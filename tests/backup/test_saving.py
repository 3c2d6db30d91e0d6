import io

import pytest

from peerlode import databases
from peerlode.backup import saving
from peerlode_core.errors import NotFoundError
from peerlode_core.settings import Settings


def test_a_folder_that_has_lost_its_imports_is_refused_before_anything_is_written(tmp_path):
    settings, file = Settings(data=tmp_path, database_url=None), io.BytesIO()
    with databases.in_folder(settings, "disambiguator"), pytest.raises(NotFoundError, match="imports are missing"):
        saving.save(settings, file)
    assert not file.getvalue()
