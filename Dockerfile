# The default image runs any command or service. `--target gpu` adds torch, for the topic model alone.
ARG BASE=python:3.11-slim

FROM ${BASE} AS requirements
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/peerlode PATH=/opt/peerlode/bin:/opt/uv/bin:$PATH
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0 && python -m venv --without-pip /opt/peerlode
WORKDIR /source
COPY requirements/run.txt requirements/
RUN uv pip install --no-deps -r requirements/run.txt
# In the hub's cache and not a plain folder: vectors are stored under the encoder's name, which so stays the same.
ARG ENCODER=Xenova/all-MiniLM-L6-v2
RUN hf download --cache-dir /opt/encoder "$ENCODER" tokenizer.json onnx/model.onnx onnx/model_quantized.onnx \
    && chmod -R a+rX /opt/encoder

# Apart from the requirements, so that a change to the code makes only a small new layer.
FROM requirements AS code
COPY . .
RUN uv pip install --no-deps --prefix /installed .

FROM requirements AS torch
COPY requirements/test.txt requirements/
RUN uv pip install --prefix /installed -c requirements/test.txt torch

FROM ${BASE} AS runtime
ARG ENCODER=Xenova/all-MiniLM-L6-v2
# Elasticsearch's image has the same user id, so under Compose both can read secrets that no one else can.
RUN useradd --uid 1000 --user-group --no-create-home --home-dir /tmp peerlode \
    && install -d -m 700 -o peerlode -g peerlode /data /secrets
COPY --from=requirements /opt/encoder /opt/encoder
COPY --from=requirements /opt/peerlode /opt/peerlode
# Everything is written to /data and /tmp, so the root can be read-only. Numba compiles for the CPU that it finds.
ENV PATH=/opt/peerlode/bin:$PATH \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba \
    HF_HUB_CACHE=/opt/encoder \
    HF_HUB_OFFLINE=1 \
    PYTHONUNBUFFERED=1 \
    PEERLODE_ENCODER=$ENCODER \
    PEERLODE_DATA=/data
WORKDIR /tmp
EXPOSE 8000 9000 9090
ENTRYPOINT ["peerlode"]

FROM runtime AS gpu
# Triton builds its launcher with a C compiler when it first runs. Debian drops old versions, so they are not pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*
COPY --from=torch /installed /opt/peerlode
COPY --from=code /installed /opt/peerlode
USER 1000:1000

FROM runtime
COPY --from=code /installed /opt/peerlode
COPY scripts/make_secrets.sh /usr/local/bin/
USER 1000:1000
