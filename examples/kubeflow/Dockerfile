# From the repository's root: docker build -f examples/kubeflow/Dockerfile -t IMAGE .
FROM python:3.12-slim
COPY pyproject.toml README.md /src/
COPY fluentjobs /src/fluentjobs
RUN pip install --no-cache-dir "/src[google,kubernetes]"
