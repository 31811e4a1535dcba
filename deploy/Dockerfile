# From the repository's root: docker build -f deploy/Dockerfile -t akin .

FROM debian:12 AS build
COPY . /source
RUN /source/run package

FROM debian:12-slim
COPY --from=build /source/build/akin_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/akin_*.deb \
    && rm -rf /tmp/akin_*.deb /var/lib/apt/lists/*
USER akin
ENV AKIN_SERVER_DB=/var/lib/akin/library.db
VOLUME /var/lib/akin
EXPOSE 50551
ENTRYPOINT ["akin-server"]
CMD ["--config", "/var/lib/akin/access/server.conf"]
