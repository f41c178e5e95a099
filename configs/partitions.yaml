# Keeps a program that knows nothing of contexts to two partitions of its first GPU and the cores,
# with dmdas choosing among them.
version: 1
node: {context: all}
contexts:
  all:   {policy: dmdas, cpus: all}
  small: {parent: all, gpus: 0, sms: 8}
  large: {parent: all, gpus: 0, sms: 24}
