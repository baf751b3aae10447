# From the root of the checkout: docker build -f deploy/Dockerfile -t sitcast .
FROM python:3.12-slim AS build
RUN pip install --no-cache-dir 'uv>=0.8,<1' && uv venv /opt/sitcast
ENV VIRTUAL_ENV=/opt/sitcast UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /src

# The dependencies first, so that a change of code does not download TensorFlow again.
COPY pyproject.toml constraints.txt ./
# Left out: what only compiles against TensorFlow, what fetches a local broker's Java, and GPU support.
RUN uv pip compile --quiet pyproject.toml --constraints constraints.txt --output-file packages.txt \
        --no-emit-package libclang --no-emit-package py-rattler \
    && if [ "$(uname -m)" = x86_64 ]; then sed -i 's/^tensorflow==/tensorflow-cpu==/' packages.txt; fi \
    && uv pip install --no-deps --requirements packages.txt \
    && rm -r "$VIRTUAL_ENV"/lib/python3*/site-packages/tensorflow/include
COPY README.md ./
COPY models models
COPY sitcast sitcast
COPY stream_app stream_app
RUN uv pip install --no-deps .

FROM python:3.12-slim
COPY --from=build /opt/sitcast /opt/sitcast
# Only /tmp needs to be writable.
ENV PATH=/opt/sitcast/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
USER 10001:10001
ENTRYPOINT ["sitcast"]
CMD ["worker"]
