"""The gateway's tables."""

from pathlib import Path

from peerlode_core.storage import service_metadata

MIGRATIONS = Path(__file__).with_name("migrations")
metadata = service_metadata(has_events=False)
