# One image for every process. docker-compose.yml says which each container runs.
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/memconsole
WORKDIR /source
COPY constraints.txt .
# PyPI's build for Linux brings gigabytes of CUDA libraries. Its dependencies come from PyPI, in the next step.
RUN /opt/memconsole/bin/pip install --no-deps -c constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN /opt/memconsole/bin/pip install -c constraints.txt .

FROM python:3.11-slim
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home memconsole \
    && install -d -o memconsole -g memconsole -m 700 /data
COPY --from=build /opt/memconsole /opt/memconsole
ENV PATH=/opt/memconsole/bin:$PATH MEMCONSOLE_HOME=/data PYTHONUNBUFFERED=1
USER 10001:10001
VOLUME /data
EXPOSE 8000
CMD ["memconsole", "serve", "web", "--host", "0.0.0.0"]
