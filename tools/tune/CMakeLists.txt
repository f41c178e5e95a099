add_library(tool_tune STATIC child.c command.c config.c keeper.c ranking.c search.c space.c
  statistics.c)
target_link_libraries(tool_tune PUBLIC tool_frame)

add_executable(covey-tune main.c)
target_compile_definitions(covey-tune PRIVATE COVEY_VERSION="${PROJECT_VERSION}")
target_link_libraries(covey-tune PRIVATE tool_tune)
