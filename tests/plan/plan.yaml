covey_plan_version: 1
algorithm: bfs
graph: {vertices: 64, edges: 100, fingerprint: "0123456789abcdef"}
segments: 2
ranks: 1
devices:
- {rank: 0, name: "Small Core", cores: 2}
- {rank: 0, gpu: 0, name: "Big Card", bytes: 600}
predicted_us: 122
assignments:
- {rank: 0, gpu: 0, push: thread, pull: warp}
- {rank: 0, push: cpu, pull: cpu}
