# From the repository's root: docker build -f docker/relay.Dockerfile -t spotter-relay .
ARG BUILD_IMAGE=rust:1.94-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path relay --root /installed && mkdir /data

FROM ${BASE_IMAGE}
COPY --from=build /installed/bin/spotter-relay /usr/local/bin/
COPY --from=build --chown=65534:65534 /data /data
USER 65534:65534
ENV SPOTTER_DATA_DIR=/data MCP_HOST=0.0.0.0
VOLUME /data
EXPOSE 38097
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["spotter-relay", "health"]
ENTRYPOINT ["spotter-relay"]
CMD ["serve"]
