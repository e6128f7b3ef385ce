# A nightly scan of a volume that holds class/ and readings/.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: l1seg-scan
spec:
  schedule: "0 5 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
          containers:
            - name: scan
              image: l1seg:0.1.0
              args: [l1seg, scan, /data/class, --sources, /data/readings, --out, /data/report]
              resources:
                requests: {cpu: "1", memory: 2Gi}
                limits: {cpu: "2", memory: 4Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: l1seg-data}
