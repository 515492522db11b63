messaging:
  batch:
    size: 500
    max-wait: 0ms
    timeout: 5m
    transactional: true
    tombstones: dead-letter
  dead-letter:
    max-retries: 3
    backoff: { initial: 1s, multiplier: 4, max: 5m }
    transient-retry-for: 1h
    transient-for: []
    bypass-for: []
    on-bypass: pause
    rules: []
    outage-guard: { enabled: true, threshold: 10, failure-ratio: 0.2, release-after: 1h }
    hold-key: false
    write-retry-delays: 50ms, 250ms, 1s, 2s
    redelivery-delay: 30s
  inbox:
    mode: on-failure
    max-pending: 100000
  jdbc:
    initialize-schema: always
    allow-in-memory: false
    table-prefix: messaging_
  handlers:
    orders: {}
