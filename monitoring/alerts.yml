# Example Prometheus alert rules for the metrics of `reco check --prometheus`. They assume that the check
# runs every five minutes, and use the same thresholds as its defaults. See docs/client.md.
groups:
  - name: reco
    rules:
      - alert: RecoDown
        expr: reco_up == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.server }} does not answer, refuses the login or lacks the module"

      - alert: RecoPrimaryDown
        expr: reco_node_up == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "The primary {{ $labels.node }} does not answer"

      # If the check stops running, the textfile collector goes on serving the last file that it wrote,
      # so the other alerts would not notice.
      - alert: RecoCheckNotRunning
        expr: time() - reco_check_timestamp_seconds > 30 * 60 or absent(reco_check_timestamp_seconds)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "`reco check` has stopped writing metrics"

      - alert: RecoIndexAbsent
        expr: reco_index_present == 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.index }} does not exist; load it"

      - alert: RecoRowKeysWrong
        expr: reco_index_row_keys_ok_ratio < 0.99
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the row keys of {{ $labels.index }} are right; run `reco repair`"

      - alert: RecoIndexInterrupted
        expr: reco_index_interrupted == 1
        labels: { severity: critical }
        annotations:
          summary: "A job left {{ $labels.index }} unfinished; run `reco repair`"

      - alert: RecoLoadFailed
        expr: reco_index_load_failed == 1
        labels: { severity: warning }
        annotations:
          summary: "The last load of {{ $labels.index }} failed; `reco check` gives the cause"

      - alert: RecoShardsInconsistent
        expr: reco_index_shards_inconsistent == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The shards of {{ $labels.index }} do not fit together; load it again"

      - alert: RecoIndexOld
        expr: time() - reco_index_published_timestamp_seconds >= 26 * 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.index }} was last loaded {{ $value | humanizeDuration }} ago"

      - alert: RecoIndexVeryOld
        expr: time() - reco_index_published_timestamp_seconds >= 50 * 3600
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.index }} was last loaded {{ $value | humanizeDuration }} ago"

      - alert: RecoIndexExpiring
        expr: reco_index_expiry_timestamp_seconds - time() < 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.index }} expires in {{ $value | humanizeDuration }}"

      - alert: RecoIndexAboutToExpire
        expr: reco_index_expiry_timestamp_seconds - time() < 6 * 3600
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.index }} expires in {{ $value | humanizeDuration }}"
