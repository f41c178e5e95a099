# Rank 0 has the GPU and rank 1 only CPUs. Tasks that suit the GPU find their own way to rank 0.
version: 1

ranks:
  1: {cuda: {devices: none}}
