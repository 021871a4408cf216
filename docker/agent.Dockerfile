# From the repository's root: docker build -f docker/agent.Dockerfile -t spotter-agent .
ARG BUILD_IMAGE=rust:1.94-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path agent --root /installed && mkdir /data

FROM ${BASE_IMAGE}
COPY --from=build /installed/bin/spotter-agent /usr/local/bin/
COPY --from=build --chown=65534:65534 /data /data
# The host's D-Bus takes only a user that the host knows, and every host knows this one: nobody.
USER 65534:65534
ENV SPOTTER_DATA_DIR=/data GARMIN_TOKEN_PATH=/data/garmin-tokens
# As in the systemd unit.
ENV MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=65536
VOLUME /data
HEALTHCHECK --interval=15s --timeout=5s CMD ["spotter-agent", "status"]
ENTRYPOINT ["spotter-agent"]
CMD ["run"]
