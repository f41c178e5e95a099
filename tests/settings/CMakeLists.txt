# The settings: their values, their sources, the config file, and the reference page.

foreach(part values sources file)
  covey_test_program(test-settings-${part} test_${part}.c resolve.c)
  covey_test(settings.${part} COMMAND test-settings-${part})
endforeach()
target_compile_definitions(test-settings-file PRIVATE
  DEFAULT_CONFIG="${PROJECT_SOURCE_DIR}/configs/default.yaml")

covey_test_program(settings-reference reference.c)
covey_test(settings.reference COMMAND settings-reference --check ${PROJECT_SOURCE_DIR}/docs/settings.md)
add_custom_target(settings-page COMMAND settings-reference --write ${PROJECT_SOURCE_DIR}/docs/settings.md)
