"""Settings, from `PEERLODE_*` variables. A command-line flag of the same name wins."""

from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

MOST_TOPICS = 2000
MOST_SWEEPS = 100_000


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PEERLODE_", env_ignore_empty=True, frozen=True)

    data: Path = Path("peerlode-data")
    server: str | None = None
    port: int = Field(8000, ge=0, le=65535)
    max_upload_mb: int = Field(20_000, ge=1)
    disambiguation: Literal["default", "hmrf"] = "default"
    name_model: FilePath | None = None
    topics: int | None = Field(None, ge=2, le=MOST_TOPICS)
    max_sweeps: int = Field(500, ge=1, le=MOST_SWEEPS)
    seed: int = Field(0, ge=0, lt=2**63)
    sampler: Literal["auto", "numba", "torch", "triton"] = "auto"
    threads: int | None = Field(None, ge=1, le=1024)
    encoder: str = "Xenova/all-MiniLM-L6-v2"
    result_hours: float = Field(72, gt=0, le=24 * 365)
    contact: str | None = None
    wikipedia_url: str = "https://en.wikipedia.org"
    openalex_url: str = "https://api.openalex.org"
    openalex_key: SecretStr | None = None
    crossref_url: str = "https://api.crossref.org"
