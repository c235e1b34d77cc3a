# From the repository's root: docker build -f docker/Dockerfile -t bowen .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/bowen && /opt/bowen/bin/pip install --no-cache-dir --disable-pip-version-check -c constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin bowen
RUN install -d -o 10001 -g 10001 -m 700 /data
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
