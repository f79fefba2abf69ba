FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/judgefix \
    && /opt/judgefix/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home judgefix && install -d -m 0700 -o judgefix /data
COPY --from=build /opt/judgefix /opt/judgefix
# With an arena for each of its hundreds of threads, glibc holds on to memory that a worker has freed.
ENV PATH=/opt/judgefix/bin:$PATH JUDGEFIX_HOME=/data MALLOC_ARENA_MAX=2
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["judgefix"]
# Needs JUDGEFIX_API_KEYS: without keys the service listens on loopback only.
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
