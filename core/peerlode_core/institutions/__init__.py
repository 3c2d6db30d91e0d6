"""Whether two printed affiliations or e-mail addresses name the same institution, in any spelling."""

from peerlode_core.institutions.directory import Directory, same
from peerlode_core.institutions.naming import Institution
from peerlode_core.institutions.reading import named_in, names_one

__all__ = ["Directory", "Institution", "named_in", "names_one", "same"]
