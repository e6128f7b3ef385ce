# Needs the Dask operator, your build of the image, and:
#   sh ../make-tls.sh tls
#   kubectl create secret generic l1seg-tls --from-file=tls --from-file=../dask-tls.yaml
#   kubectl create secret generic l1seg-s3 --from-literal=AWS_ACCESS_KEY_ID=... (and the rest)
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: l1seg
spec:
  job:
    spec:
      # The operator frees the workers only once this pod has ended, and a restarted pod never
      # does. To go on from the finished parts, delete the DaskJob and create it again.
      restartPolicy: Never
      securityContext: &user {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      volumes: &volumes
        - name: tls
          secret: {secretName: l1seg-tls, defaultMode: 288}
      containers:
        - name: job
          image: l1seg:0.1.0
          args: [l1seg, experiment, "s3://corpora/essays/", --out, "s3://results/study",
                 --scheduler, "tls://l1seg-scheduler:8786"]
          env: &environment
            - {name: DASK_CONFIG, value: /tls/dask-tls.yaml}
          envFrom: &storage
            - secretRef: {name: l1seg-s3}
          volumeMounts: &mounts
            - {name: tls, mountPath: /tls, readOnly: true}
  cluster:
    spec:
      worker:
        replicas: 8
        spec:
          securityContext: *user
          volumes: *volumes
          containers:
            - name: worker
              image: l1seg:0.1.0
              args: [dask, worker, "tls://l1seg-scheduler:8786", --name, $(DASK_WORKER_NAME),
                     --nthreads, "1", --no-dashboard]
              env: *environment
              envFrom: *storage
              volumeMounts: *mounts
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {memory: 4Gi}
      scheduler:
        spec:
          securityContext: *user
          volumes: *volumes
          containers:
            - name: scheduler
              image: l1seg:0.1.0
              args: [dask, scheduler, --protocol, tls, --no-dashboard]
              env: *environment
              volumeMounts: *mounts
              ports:
                - {name: tcp-comm, containerPort: 8786, protocol: TCP}
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: l1seg
            dask.org/component: scheduler
          ports:
            - {name: tcp-comm, protocol: TCP, port: 8786, targetPort: tcp-comm}
