foreach(part cores gpus properties probe quota)
  covey_test_program(test-placement-${part} test_${part}.c hosts.c)
  covey_test(placement.${part} COMMAND test-placement-${part})
endforeach()
