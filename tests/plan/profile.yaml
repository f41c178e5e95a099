covey_profile_version: 1
algorithm: bfs
graph: {vertices: 64, edges: 100, fingerprint: "0123456789abcdef"}
segments: 2
ranks: 1
devices:
- {rank: 0, name: "Small Core", cores: 2}
- {rank: 0, gpu: 0, name: "Big Card", bytes: 1000}
sources: "7"
timings:
- device: "Small Core"
  task_us: 0.5
  groups:
  - step: pull
    size: 2
    rounds: 2
    join_us: 3
    found_bytes: [40, 60]
    cpu_us: [900, 20]
- device: "Big Card"
  task_us: 1
  link: {latency_us: 5, mb_per_s: 10}
  groups:
  - step: pull
    size: 2
    rounds: 2
    join_us: 3
    found_bytes: [40, 60]
    thread_us: [90, 800]
    warp_us: [30, 900]
    block_us: [60, 1000]
segment_bytes: [600, 300]
result_bytes: [500, 700]
