# Build from the repository's root:  docker build -f deploy/Dockerfile -t l1seg .
FROM python:3.12 AS build
COPY constraints.txt pyproject.toml README.md LICENSE /source/
COPY l1seg /source/l1seg
RUN python -m venv /opt/l1seg \
    && MAX_ORDER=8 /opt/l1seg/bin/pip install --no-cache-dir \
        --constraint /source/constraints.txt "/source[s3]"

FROM python:3.12-slim
COPY --from=build /opt/l1seg /opt/l1seg
ENV PATH=/opt/l1seg/bin:$PATH NUMBA_CACHE_DIR=/var/cache/l1seg
# The demo compiles the kernels, so that a new container does not wait for them. numba reads a
# cache only where it may also write, and Compose runs as the owner of the data.
RUN useradd --create-home --uid 1000 l1seg \
    && l1seg demo --out /tmp/demo \
    && rm -r /tmp/demo \
    && chmod -R a+rwX "$NUMBA_CACHE_DIR"
USER 1000
WORKDIR /home/l1seg
CMD ["l1seg", "--help"]
