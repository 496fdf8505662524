# The daemon with its HTTP front on. See docs/remote.md.
FROM python:3.12-slim

RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source && rm -r /source

RUN useradd --create-home --uid 1000 worldmodel
USER worldmodel
# A new volume starts as a copy of this folder.
RUN mkdir -m 700 ~/.worldmodel && printf '[http]\nenabled = true\nhost = "0.0.0.0"\n' > ~/.worldmodel/config.toml
VOLUME /home/worldmodel/.worldmodel
WORKDIR /project

EXPOSE 7683
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7683/healthz', timeout=5)"]
CMD ["worldmodel", "daemon", "run"]
