custom: {depth: 3}
contexts:
  small: {cpus: [0-1, 3], streams: 2}
hosts:
  node0[1-9]*: &few {cpu: {workers: 2}}
ranks:
  0-5: *few
