# Keeps a program that knows nothing of contexts to two partitions of its first GPU and two cores,
# with dmdas choosing among them.
version: 1
node: {context: all}
contexts:
  all:   {policy: dmdas, cpus: 0-1}
  small: {parent: all, gpus: 0, sms: 16}
  large: {parent: all, gpus: 0, sms: 64}
