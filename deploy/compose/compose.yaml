# sh ../make-tls.sh tls && mkdir -p data
# export L1SEG_USER="$(id -u):$(id -g)"
# docker compose up --detach --scale worker=4
# docker compose run --rm client l1seg scan class --out report --scheduler tls://scheduler:8786
name: l1seg

x-l1seg: &l1seg
  image: l1seg
  user: ${L1SEG_USER:-1000:1000}  # the owner of ./tls and ./data
  environment:
    DASK_CONFIG: /etc/l1seg/dask-tls.yaml
    HOME: /tmp
  volumes:
    - ../dask-tls.yaml:/etc/l1seg/dask-tls.yaml:ro
    - ./tls:/tls:ro
  cap_drop: [ALL]

services:
  scheduler:  # no port is published: only the other services can reach it
    <<: *l1seg
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: dask scheduler --protocol tls --no-dashboard
  worker:
    <<: *l1seg
    command: dask worker tls://scheduler:8786 --nthreads 1 --no-dashboard
    depends_on: [scheduler]
    restart: unless-stopped
  client:
    <<: *l1seg
    profiles: [client]
    working_dir: /data
    volumes:
      - ../dask-tls.yaml:/etc/l1seg/dask-tls.yaml:ro
      - ./tls:/tls:ro
      - ./data:/data
