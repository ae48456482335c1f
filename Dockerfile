ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN ./dev package

FROM ${BASE}
COPY --from=build /source/build/signpost_*.deb /tmp/
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends ca-certificates /tmp/signpost_*.deb \
 && rm -rf /tmp/signpost_*.deb /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home --home-dir /data --shell /usr/sbin/nologin signpost \
 && install -d -m 700 -o signpost -g signpost /data
USER 10001:10001
VOLUME /data
# Beyond loopback, the server needs SIGNPOST_ADMIN_TOKEN_FILE, and every call needs a token. Set
# SIGNPOST_QUERY_TOKEN_FILE too, for clients that only read. The health check needs none.
ENV SIGNPOST_DATA=/data SIGNPOST_LISTEN=0.0.0.0:7070 SIGNPOST_HTTP=0.0.0.0:7071 SIGNPOST_LOG_FORMAT=json
EXPOSE 7070 7071
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m CMD ["signpost", "health"]
ENTRYPOINT ["signpost"]
CMD ["serve"]
