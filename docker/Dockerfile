# From the repository's root: docker build -f docker/Dockerfile -t bowen .
# With --target full, the image also has the extras `rerank` and `browser`, and Chromium.

# Any Debian image whose `python` is 3.11 or later, with venv.
ARG BASE=python:3.11-slim-bookworm
# What `full` adds to: the stage below, or an image already built from it.
ARG PLAIN=plain

FROM $BASE AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/bowen && /opt/bowen/bin/pip install --no-cache-dir --disable-pip-version-check -c constraints.txt .

FROM $BASE AS plain
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin bowen \
    && install -d -o 10001 -g 10001 -m 700 /data
COPY --from=build /opt/bowen /opt/bowen
ENV PATH=/opt/bowen/bin:$PATH BOWEN_HOME=/data ENV=production PYTHONUNBUFFERED=1
# By number, which is the only form that Kubernetes can check for runAsNonRoot.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080 9090
# http.client, since urllib would send this through the providers' proxy.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["bowen"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080", "--metrics-host", "0.0.0.0", "--metrics-port", "9090"]

FROM $PLAIN AS full
USER 0:0
# Playwright's own Node.js needs libatomic1.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium libatomic1 \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt /src/
# The extras are read from the file, since asking pip for bowen[rerank] could fetch another project of that name.
RUN cd /src \
    && python -c "import tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*extras['rerank'], *extras['browser'], sep='\n')" > extras.txt \
    && pip install --no-cache-dir --disable-pip-version-check -c constraints.txt -r extras.txt \
    && rm -r /src
USER 10001:10001

# The last stage is the one that is built without --target.
FROM plain
