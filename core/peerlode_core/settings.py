"""Settings, from `PEERLODE_*` variables, or files of those names in the folder `PEERLODE_SECRETS`. A flag wins."""

import os
from pathlib import Path
from typing import Literal

from pydantic import DirectoryPath, Field, FilePath, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SecretsSettingsSource, SettingsConfigDict

MOST_TOPICS = 2000
MOST_SWEEPS = 100_000


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PEERLODE_", env_ignore_empty=True, frozen=True)

    data: Path = Path("peerlode-data")
    server: str | None = None
    key: SecretStr | None = None
    host: str = "127.0.0.1"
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
    searxng_url: str | None = None
    fetch_private: bool = False
    profile_model: DirectoryPath | None = None

    # Who may use the API.
    first_key: SecretStr | None = None
    oidc_issuer: str | None = None
    oidc_audience: str | None = None
    anonymous_reading: bool = False
    cors_origins: str = ""
    trusted_proxies: str = ""
    rate_limit: int = Field(1000, ge=1)

    # The cluster.
    database_url: SecretStr | None = None
    database_prefix: str = Field("peerlode_", pattern=r"^[a-z_][a-z0-9_]{0,40}$")
    kafka_servers: str | None = None
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_tls: bool | None = None
    kafka_ca_file: FilePath | None = None
    kafka_prefix: str = Field("peerlode.", pattern=r"^[A-Za-z0-9._-]{0,200}$")
    elasticsearch_url: str | None = None
    elasticsearch_username: str | None = None
    elasticsearch_password: SecretStr | None = None
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_ca_file: FilePath | None = None
    elasticsearch_prefix: str = Field("peerlode-", pattern=r"^[a-z0-9][a-z0-9._-]{0,200}$")
    grpc_port: int = Field(9000, ge=0, le=65535)
    metrics_port: int | None = Field(None, ge=1, le=65535)
    service_token: SecretStr | None = None
    extractor_address: str = "extractor:9000"
    disambiguator_address: str = "disambiguator:9000"
    topic_model_address: str = "topic-model:9000"
    wiki_mapper_address: str = "wiki-mapper:9000"
    search_address: str = "search:9000"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, SecretsSettingsSource(cls, os.environ.get("PEERLODE_SECRETS") or None)
