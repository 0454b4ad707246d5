# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/speakscore
WORKDIR /source
COPY requirements.lock ./
RUN /opt/speakscore/bin/pip install --no-cache-dir -r requirements.lock
COPY pyproject.toml README.md LICENSE ./
COPY shared shared
COPY services services
RUN /opt/speakscore/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
# Vosk's library needs libatomic.
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home speakscore \
    && install -d -o speakscore -g speakscore /data /models
COPY --from=build /opt/speakscore /opt/speakscore
ENV PATH=/opt/speakscore/bin:$PATH \
    SPEAKSCORE_DATA_DIR=/data \
    SPEAKSCORE_MODEL_DIR=/models \
    HF_HOME=/models/hub \
    MALLOC_ARENA_MAX=2 \
    MALLOC_MMAP_THRESHOLD_=4000000 \
    MALLOC_TRIM_THRESHOLD_=32000000
USER 10001
WORKDIR /home/speakscore
EXPOSE 8000
CMD ["speakscore", "serve", "--host", "0.0.0.0"]
