rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      # It falls a minute further behind in each minute. One of its instances has no value.
      - {series: 'messaging_lag_age_seconds{handler="slow",instance="a"}', values: 0+60x20}
      - {series: 'messaging_lag_age_seconds{handler="slow",instance="b"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
      # It catches up after a burst.
      - {series: 'messaging_lag_age_seconds{handler="busy",instance="a"}', values: 0 200 400 400 200 0x15}
      - {series: 'messaging_read_blocked{handler="busy"}', values: 0 0 1 0x17}
      - {series: 'messaging_read_blocked{handler="blind"}', values: 0 0 1x18}
      - {series: 'messaging_handler_state{handler="blind",state="paused"}', values: 0 0 1x18}
      - {series: 'messaging_handler_state{handler="down",state="stopped"}', values: 1x20}
      - {series: 'messaging_handler_state{handler="out",state="suspended"}', values: 1x20}
      - {series: 'messaging_dead_lettered_total{handler="busy"}', values: 0 0 3x18}
      - {series: 'messaging_requeued_total{handler="busy"}', values: 0 0 1x18}
      - {series: 'messaging_dead_letter_depth{handler="busy"}', values: 2000x70}
    alert_rule_test:
      - {eval_time: 5m, alertname: HandlerSlow}
      - {eval_time: 12m, alertname: HandlerSlow, exp_alerts: [{exp_labels: {handler: slow}}]}
      - {eval_time: 2m, alertname: HandlerCannotRead}
      - {eval_time: 3m, alertname: HandlerCannotRead, exp_alerts: [{exp_labels: {handler: blind}}]}
      - {eval_time: 3m, alertname: HandlerPaused, exp_alerts: [{exp_labels: {handler: blind, state: paused}}]}
      - {eval_time: 2m, alertname: HandlerDown, exp_alerts: [{exp_labels: {handler: down, state: stopped}}]}
      - {eval_time: 11m, alertname: HandlerSuspended, exp_alerts: [{exp_labels: {handler: out}}]}
      - {eval_time: 3m, alertname: NewDeadLetters, exp_alerts: [{exp_labels: {handler: busy}}]}
      - {eval_time: 3m, alertname: DeadLettersCannotBeWritten, exp_alerts: [{exp_labels: {handler: busy}}]}
      - {eval_time: 61m, alertname: DeadLettersPileUp, exp_alerts: [{exp_labels: {handler: busy}}]}
