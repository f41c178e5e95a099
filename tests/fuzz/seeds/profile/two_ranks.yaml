covey_profile_version: 1
algorithm: sssp
graph: {vertices: 4, edges: 3, fingerprint: "0"}
segments: 3
ranks: 2
devices: [{rank: 0, name: c, cores: 1}, {rank: 1, gpu: 0, name: g, bytes: 9}]
sources: "1"
network: {latency_us: 1, mb_per_s: 9}
timings:
- {device: c, task_us: 1, groups: [{step: push, size: 0, rounds: 1, join_us: 0, found_bytes: [1, 2, 3], cpu_us: [4, 5, 6]}]}
- device: g
  task_us: 2
  link: {latency_us: 0, mb_per_s: 1}
  groups: [{step: start, size: 1, rounds: 1, join_us: 2, found_bytes: [0, 0, 1], thread_us: [1, 1, 1]}]
segment_bytes: [4, 4, 4]
result_bytes: [1, 1, 1]
