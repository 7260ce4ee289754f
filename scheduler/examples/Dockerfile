# From the root of the repository: docker build -f scheduler/examples/Dockerfile -t rbacledger .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/rbacledger ./cmd/rbacledger \
 && mkdir -p /empty/data /empty/tmp

# rbacledger needs neither git nor a shell.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /empty/ /
COPY --from=build /out/rbacledger /usr/local/bin/rbacledger
USER 65532:65532
ENV HOME=/data XDG_CACHE_HOME=/data/cache
WORKDIR /data
ENTRYPOINT ["/usr/local/bin/rbacledger"]
