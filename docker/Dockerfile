# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/aq
COPY constraints.txt /src/
# From PyTorch's own index, since PyPI's build brings several gigabytes of CUDA.
RUN /opt/aq/bin/pip install -c /src/constraints.txt torch --index-url https://download.pytorch.org/whl/cpu
COPY . /src
RUN /opt/aq/bin/pip install -c /src/constraints.txt "/src[dask,postgres]"

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 aq && install -d -o aq /workspace /artifacts
COPY --from=build /opt/aq /opt/aq
ENV PATH=/opt/aq/bin:$PATH AQ_HOME=/workspace
USER aq
WORKDIR /home/aq
CMD ["aq", "--help"]
