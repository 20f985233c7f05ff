# 200 signals that change every hour, recorded every minute.
clock: {unit: 1 min, origin: 2026-01-01, until: 30 d}
aggregates:
  meter: {type: table, count: 200, group: meters, params: {points: {0: $index, 60: 0.5}, repeat: 2 h}}
records: {meters: {from: "meter[*].out", every: 1 min}}
