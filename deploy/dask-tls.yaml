# Dask configuration for every process: point DASK_CONFIG at this file.
distributed:
  comm:
    require-encryption: true
    default-scheme: tls
    tls:
      ca-file: /tls/tls.crt
      scheduler: {cert: /tls/tls.crt, key: /tls/tls.key}
      worker: {cert: /tls/tls.crt, key: /tls/tls.key}
      client: {cert: /tls/tls.crt, key: /tls/tls.key}
  scheduler:
    allowed-failures: 0  # l1seg retries, and finds the file that is to blame
    http: {routes: [distributed.http.health]}
  worker:
    http: {routes: [distributed.http.health]}
    memory: {target: false, spill: false, pause: false}  # workers hold nothing to spill
