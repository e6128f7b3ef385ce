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
  nanny:
    preload: [l1seg.pipelines.tls]  # or one broken connection can break others
  scheduler:
    preload: [l1seg.pipelines.tls]
    http: {routes: [distributed.http.health]}
  worker:
    preload: [l1seg.pipelines.tls]
    http: {routes: [distributed.http.health]}
    memory: {pause: false}  # most of it is the running task's, so a paused worker would not resume
