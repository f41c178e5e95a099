covey_models_version: 1
timings:
- {implementation: "1", shape: 18446744073709551615, bytes: 8, nanoseconds: 500, samples: 7}
- {implementation: "fast\u00e4", shape: 2, sms: 16, bytes: 0, flops: 9, nanoseconds: 1, samples: 1}
